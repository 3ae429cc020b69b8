"""A failed build goes back to the model that wrote it, with its log."""

from collections.abc import Awaitable, Callable

from pydantic import Field

from evalray.generating import Answer, Evaluate, ModelCall, Repairer, fence_for, fenced, source_files
from evalray.judging import Task, blockquote, conversation
from evalray.recipes import Attempt, Outcome, SampleContext, Unscorable, prompt
from evalray.recipes.papers.tables import BuildRepairRow

_MAX_LOG = 3000


def answer_of(call: ModelCall) -> Answer:
    return Answer(text=call.text, reasoning=call.reasoning, finish_reason=call.finish_reason)


def was_built(attempt: Attempt) -> bool:
    return attempt.app is not None


class BuildRepair(Repairer):
    tables = (BuildRepairRow,)

    rounds: int = Field(5, ge=0)  # how often a failed build goes back to the model

    async def __call__(self, task: Task, first: Attempt, evaluate: Evaluate, context: SampleContext) -> Attempt:
        return await self.fix_build(first, evaluate, context)

    async def fix_build(
        self,
        attempt: Attempt,
        evaluate: Callable[[Answer], Awaitable[Attempt]],
        context: SampleContext,
        part: int | None = None,
    ) -> Attempt:
        """A reply with no app in it, or one that we cannot run, uses up its round and changes nothing."""
        for number in range(1, self.rounds + 1):
            if attempt.outcome is not Outcome.BUILD_FAILED or not attempt.answer:
                break
            log, source = (attempt.reason or "")[-_MAX_LOG:], _listing(attempt.answer)
            told = f"Round {number} of {self.rounds}. The log:\n{blockquote(log, 3 * _MAX_LOG)}"
            messages = conversation(
                prompt(__name__, "repair", "component") if part else prompt(__name__, "repair"), told, source
            )
            call = await context.models.subject.complete(messages, role="build_repairer", draw=part)
            repaired = await evaluate(answer_of(call))
            before = context.save_file(source.encode())
            context.add_row(BuildRepairRow(block=part, round=number, log=log, before=before, built=was_built(repaired)))
            if was_built(repaired) or repaired.outcome is Outcome.BUILD_FAILED:
                attempt = repaired
        return attempt


def _listing(answer: Answer) -> str:
    """The files that the model wrote, so no longer than its own answer."""
    try:
        files = source_files(answer)
    except Unscorable:
        return answer.text
    texts = {path: body.decode(errors="replace").rstrip() for path, body in files.items()}
    fence = fence_for(*texts.values())[:4]  # a longer one would change requests whose answers are stored
    return "\n\n".join(f"{path}\n{fenced(text, path.rpartition('.')[2], fence=fence)}" for path, text in texts.items())
