"""The Reward Auditor: does a form's reward predict its outcome, and would another rubric predict it better?"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from evalray.judging import Model, blockquote, conversation
from evalray.recipes import Job, Record, SampleContext, UsageError, content_key, prompt, resource
from evalray.recipes.genui.ladder import Ladder
from evalray.recipes.genui.recipe import with_forms
from evalray.recipes.genui.rubric import Criteria, as_yaml

THRESHOLD = 0.5
_MISMATCHES, _MATCHES = 6, 2  # shown to the reviser
_SOURCE_LIMIT, _TEXT_LIMIT = 12_000, 2000


class AuditCase(Record):
    model: str
    task_id: str
    sample: int
    brief: str
    source: str | None
    screenshot: str | None
    rung: str
    reward: float
    defect_share: float | None
    ratings: str | None
    submission: str | None
    success: bool
    failure: str | None
    detail: str | None
    goal: str

    @property
    def agrees(self) -> bool:
        return (self.reward >= THRESHOLD) == self.success

    @property
    def rated(self) -> bool:
        """Whether a rubric had a say."""
        return self.rung == "rendered"


class Proposal(BaseModel):
    diagnosis: str
    criteria: Criteria


@dataclass(frozen=True)
class Revision:
    proposal: Proposal
    before: Sequence[AuditCase]  # the forms that were held out
    after: Sequence[AuditCase]  # the same, with their rewards under the proposal

    @property
    def objection(self) -> str | None:
        """Why the proposal is not kept."""
        if agreeing(self.before) == len(self.before):
            return "no held-out form was a mismatch, so it could prove nothing. Give more tasks or samples"
        if agreeing(self.after) <= agreeing(self.before):
            return "agreement did not rise on the held-out forms"
        # Where most forms fail, failing them all would raise agreement.
        if len({case.reward >= THRESHOLD for case in self.after}) < len({case.success for case in self.after}):
            return "it puts all the held-out forms on one side, the sound and the faulty alike"
        return None


@dataclass(frozen=True)
class RewardAudit:
    cases: Sequence[AuditCase]
    revision: Revision | None = None
    why_not: str | None = None  # there is no revision


def agreeing(cases: Sequence[AuditCase]) -> int:
    return sum(case.agrees for case in cases)


def tabulated(cases: Sequence[AuditCase]) -> Counter[tuple[bool, bool]]:
    """By whether the reward is high, and whether the task succeeded."""
    return Counter((case.reward >= THRESHOLD, case.success) for case in cases)


def ladder_of(job: Job) -> Ladder:
    ladder = with_forms(job.recipe).reward
    if not job.judge:
        raise UsageError("The reward needs a model that rates forms: set judge=NAME.")
    return ladder


async def audit_reward(job: Job) -> RewardAudit:
    """The run has taken the forms through the whole task. From here on only the judge is needed."""
    cases = [AuditCase(**row) for row in job.query(resource(__name__, "rewarded_forms.sql"))]
    shown, held_out = split([case for case in cases if case.rated], job.seed)
    if all(case.agrees for case in shown):
        return RewardAudit(cases, why_not="reward and outcome agree on every form that the judge rated")
    if not held_out:
        return RewardAudit(cases, why_not="no form is left to test one on. Give more tasks or samples")
    ladder = ladder_of(job)
    async with job.sample_context(case.screenshot for case in held_out) as context:
        proposal = await _propose(context.models.role("judge"), ladder, shown)
        revised = ladder.model_copy(update={"rubric": proposal.criteria})
        after = await asyncio.gather(*(_rated_again(case, revised, context) for case in held_out))
    return RewardAudit(cases, Revision(proposal, held_out, after))


def split(cases: Sequence[AuditCase], seed: int) -> tuple[list[AuditCase], list[AuditCase]]:
    """The forms that the reviser may see, and those that test it. Each half gets its share of the mismatches.

    A task's forms stay together, unless there is only one task. No held-out form has the code of a shown one.
    """
    by_task = len({case.task_id for case in cases}) > 1
    groups: dict[str | None, list[AuditCase]] = defaultdict(list)
    for case in cases:
        groups[case.task_id if by_task else case.source].append(case)
    order = sorted(groups, key=lambda name: (all(case.agrees for case in groups[name]), content_key(seed, name)))
    shown, rest = ([case for name in order[start::2] for case in groups[name]] for start in (0, 1))
    seen = {case.source for case in shown}
    return shown, [case for case in rest if case.source not in seen]


async def _propose(judge: Model, ladder: Ladder, shown: Sequence[AuditCase]) -> Proposal:
    mixed = sorted(shown, key=lambda case: content_key(case.model, case.task_id, case.sample))
    mismatches, matches = ([case for case in mixed if case.agrees == agrees] for agrees in (False, True))
    messages = conversation(
        prompt(__name__, "auditor"),
        f"The rubric:\n{blockquote(as_yaml(ladder.rubric), _SOURCE_LIMIT)}",
        f"Reward and outcome agree on {agreeing(shown)} of {len(shown)} forms.",
        *map(_described, mismatches[:_MISMATCHES] + matches[:_MATCHES]),
    )
    return await judge.ask(messages, Proposal, role="auditor")


def _described(case: AuditCase) -> str:
    parts = {
        "The user wanted": case.goal,
        "It submitted": case.submission,
        "What went wrong": case.detail,
        "The judge's ratings": case.ratings,
    }
    outcome = "the task succeeded" if case.success else f"the task failed ({case.failure})"
    return "\n".join(
        [
            f"# {'A match' if case.agrees else 'A mismatch'}: reward {case.reward:.2f}, and {outcome}",
            *(f"{title}:\n{blockquote(text, _TEXT_LIMIT)}" for title, text in parts.items() if text),
            f"Its code:\n{blockquote(case.source or '', _SOURCE_LIMIT)}",
        ]
    )


async def _rated_again(case: AuditCase, ladder: Ladder, context: SampleContext) -> AuditCase:
    reward = await ladder.rated(case.brief, case.source or "", case.screenshot, case.defect_share or 0, context)
    return case.model_copy(update={"reward": reward.value})
