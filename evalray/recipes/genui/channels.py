"""The two ways in which a question reaches the simulated user: as a form, or as text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from evalray.exploring import UNCAUGHT_ERROR, Trace
from evalray.generating import Answer, Sample
from evalray.judging import Message, Model, blockquote
from evalray.recipes import Attempt, HarnessFault, Outcome, SampleContext, TableRow, is_new_try
from evalray.recipes.genui.coder import Coder, brief_for, write_form
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.ladder import Form, Ladder
from evalray.recipes.genui.replies import visible_text
from evalray.recipes.genui.review import Mistake, form_record, text_record
from evalray.recipes.genui.tables import FormRow, as_json, conversation_row
from evalray.recipes.genui.tool_agent import Question
from evalray.recipes.genui.user import BLOCKED, CRASHED, SUBMITTED, ChattingUser, SimulatedUser

_AGAIN = "This is try number {}. So far, you stopped although nothing had been sent."
_CORRECTED = "You have been here before, and went wrong. Do better this time:\n{}"
TRIES = 2  # new ones, each time that the sample is run
_COMPLAINTS = 2  # one could be the user's mistake
_LONGEST_CORRECTION = 1000


@dataclass(kw_only=True)
class Channel:
    mistakes: Sequence[Mistake] = ()  # the user's, in earlier tries at the episode
    attempt: Attempt = field(default_factory=lambda: Attempt(outcome=Outcome.SCORED))  # the one to show
    failure: str | None = None  # why the last question got no answer
    round: int = 0
    records: dict[int, str] = field(default_factory=dict)  # by round, where the user's conduct may have mattered
    entries: list[TableRow] = field(default_factory=list)

    @property
    def corrections(self) -> str:
        """For this round alone, so that the earlier ones, and the model's replies in them, stay as they were."""
        told = [
            blockquote(mistake.reason, _LONGEST_CORRECTION) for mistake in self.mistakes if mistake.round == self.round
        ]
        return _CORRECTED.format("\n".join(told)) if told else ""

    async def __call__(self, question: Question) -> str | None:
        raise NotImplementedError


@dataclass
class TextChannel(Channel):
    user: ChattingUser

    async def __call__(self, question: Question) -> str | None:
        if not question.text:
            self.failure = "the agent used up its turns without asking anything"
            return None
        self.round += 1
        answer = await self.user.answer(question.text, self.corrections)
        self.records[self.round] = text_record(question.text, answer)
        return answer


@dataclass
class FormChannel(Channel):
    sample: Sample
    context: SampleContext
    domain: Domain
    coder: Coder
    model: Model
    ladder: Ladder
    user: SimulatedUser

    async def __call__(self, question: Question) -> str | None:
        self.round += 1
        brief = brief_for(question, self.domain)
        form = await self.ladder(brief, await self._answer(brief), self.context)
        attempt, submission, self.failure = form.attempt, None, form.reward.detail
        if form.usable and "submitData" not in (form.source or ""):
            self.failure = "the form never calls submitData"
        elif form.usable:
            attempt, submission, self.failure = await self._use(form)
        if submission or not question.answers:
            self.attempt = attempt
        reward, steps = form.reward, form.attempt.trace.steps if form.attempt.trace else ()
        self.entries.append(
            FormRow(
                **reward.model_dump(include={"rung", "quality", "defect_share"}),
                round=self.round,
                brief=brief,
                source=form.source,
                screenshot=steps[0].screenshot if steps else None,
                reward=reward.value,
                ratings=as_json(reward.ratings) if reward.ratings else None,
                detail=self.failure or reward.detail,
                submission=submission,
            )
        )
        return submission

    async def _answer(self, brief: str) -> Answer:
        if self.sample.answer and self.round == 1:
            return self.sample.answer
        messages = self.coder.opening(brief)
        answer = await write_form(self.model, messages)
        said = Message(role="assistant", text=visible_text(answer.text))
        self.entries.append(conversation_row("coder", self.model.name, [*messages, said], self.round))
        return answer

    async def _use(self, form: Form) -> tuple[Attempt, str | None, str | None]:
        """The attempt with the user's trace, and the submission or else why there is none."""
        assert form.attempt.app
        errors = complaints = new_tries = 0
        for number in count(1):
            advice = "\n\n".join(filter(None, [self.corrections, _AGAIN.format(number) if number > 1 else ""]))
            user = self.user.model_copy(update={"advice": advice}) if advice else self.user
            used = await self.context.explore(form.attempt.app, self.sample.task, [user])
            attempt = form.attempt.model_copy(update={"trace": used.trace})
            if used.failure:
                return attempt.model_copy(update={"outcome": used.failure, "reason": used.reason}), None, used.reason
            episode = used.trace.episodes[0]
            if episode.ended == SUBMITTED:
                self.records[self.round] = form_record(used.trace, self.context.evidence)
                return attempt, episode.answer, None
            if episode.ended == CRASHED:
                return attempt, None, f"the form crashed: {episode.reason}"
            error = _error_set_off(used.trace)
            errors += bool(error)
            complaints += bool(error) or episode.ended == BLOCKED
            if complaints == _COMPLAINTS:
                if not errors:  # nothing but the user's word speaks against the form
                    self.records[self.round] = form_record(used.trace, self.context.evidence)
                complaint = error or episode.reason or "no reason was given"
                return attempt, None, f"the user could not submit the form: {complaint}"
            new_tries += await is_new_try(self.context, self.round, number, advice, used.trace)
            if new_tries == TRIES:
                break
        self.context.partial = attempt.model_copy(update={"outcome": Outcome.HARNESS_FAULT})
        raise HarnessFault(
            f"in {number} tries, the simulated user neither submitted the form nor twice found it at fault "
            f"({episode.ended}: {episode.reason or 'no reason was given'}). Repeat the command for more tries, "
            "choose a stronger agent=, or raise recipe.user.agent.steps."
        )


def _error_set_off(trace: Trace) -> str | None:
    errors = trace.found(UNCAUGHT_ERROR)
    return next((error.detail for error in errors if error.step > trace.episodes[0].first_step), None)
