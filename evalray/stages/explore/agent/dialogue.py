"""The agent's side of an episode. It is given a mission and what the page shows, and has no way to the app's files.

The conversation grows by one observation and one reply a step. When it would pass `context` characters it starts
again from the brief, a line for each earlier step and the whole page as it is. Only the newest pictures are sent.
It also starts again when the server is found to have dropped some of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from string import Template

from evalray.browser.journal import clipped
from evalray.core.resources import prompt
from evalray.core.samples import ModelCall
from evalray.interaction.actions import ACTIONS
from evalray.interaction.actions.base import Choice
from evalray.interaction.observation import Observation, quoted
from evalray.models import Cause, Message, Model, ModelFault, PromptTooLong
from evalray.models.structured import complaint
from evalray.models.truncation import Counted, lost_turns
from evalray.stages.explore.agent.mission import Hint, Mission
from evalray.stages.explore.agent.replies import manual, read_reply, schema_of

LEAST_CONTEXT = 3000
TRIES = 3
_PICTURES = 2  # before and after
_MAX_REPLY = 1500
_WITHOUT_PICTURES = "Or go on without pictures, with screenshots=never for the recipe's agent (docs/agent.md)."
_PICTURE_NOTES = {
    "always": "The last two steps come with a screenshot of the viewport.",
    "canvas": "Where the page has a canvas or a drawing, the last two steps come with a screenshot of the viewport.",
    "never": "You get no screenshots, so of a canvas you learn only whether an action changed it.",
}


@dataclass
class DialogueTurn:
    report: str  # the step's number, its action and what that caused
    observation: Observation
    picture: bytes | None
    remarks: list[str] = field(default_factory=list)
    plan: str = ""  # what the agent made of it
    reply: str = ""


class Dialogue:
    def __init__(self, model: Model, mission: Mission, *, context: int, screenshots: str) -> None:
        self._model = model
        self._mission = mission
        self._context = context
        self._seen: list[DialogueTurn] = []
        self._start = 0  # the observation that is told in full
        self._counted: Counted | None = None  # the last request, while the conversation only grows
        self._system = Template(prompt(__name__, "loop")).substitute(
            instructions=mission.instructions.strip(),
            pictures=_PICTURE_NOTES[screenshots],
            actions=manual((*ACTIONS, mission.finish)),
        )
        self.mistake: str | None = None  # the last

    def show(self, observation: DialogueTurn) -> None:
        self._seen.append(observation)

    def hint(self, hint: Hint) -> None:
        self._seen[-1].remarks.append(hint.told)

    async def choose(self, steps_left: int, check: Callable[[Choice], object]) -> Choice | None:
        """The first choice at which `check` raises no ValueError, or None if the model keeps failing."""
        kinds = (*ACTIONS, self._mission.finish) if steps_left else (self._mission.finish,)
        latest = self._seen[-1]
        latest.remarks.append(f"Steps left: {steps_left}." if steps_left else "No steps are left. Finish now.")
        failed: list[Message] = []
        for _ in range(TRIES):
            text = await self._complete(failed, kinds)
            try:
                latest.plan, choice = read_reply(text, kinds)
                check(choice)
            except ValueError as error:
                failed += [Message(role="assistant", text=clipped(text.strip(), 500) or "(empty)"), complaint(error)]
                self.mistake = failed[-1].text
            else:
                action = {"do": choice.do} | choice.model_dump(mode="json", exclude_defaults=True)
                latest.reply = quoted({"plan": clipped(latest.plan, _MAX_REPLY), "action": action})
                return choice
        return None

    async def _complete(self, failed: list[Message], kinds: tuple[type[Choice], ...]) -> str:
        while True:
            messages = self._messages()
            if sum(len(each.text) for each in messages[1:]) > self._context:
                self._start_again()
                messages = self._messages()
            try:
                call = await self._ask([*messages, *failed], kinds)
            except PromptTooLong:
                if self._context <= LEAST_CONTEXT:
                    raise
                sent = sum(len(each.text) for each in messages[1:])
                self._context, self._counted = max(LEAST_CONTEXT, min(self._context, sent) * 2 // 3), None
                continue
            counted = Counted([*messages, *failed], call.prompt_tokens)
            if self._counted and lost_turns(self._counted, counted):
                self._start_again()
                failed = []
                continue
            if not failed:
                self._counted = counted
            return call.text

    async def _ask(self, messages: list[Message], kinds: tuple[type[Choice], ...]) -> ModelCall:
        # The brief is in the oldest message, which is the first that a server drops.
        reminder = self._mission.brief.strip() if len(messages) > 2 else ""
        try:
            return await self._model.complete(messages, role="agent", schema=schema_of(kinds), reminder=reminder)
        except ModelFault as fault:
            if fault.cause is Cause.NO_IMAGES:
                fault.args = (f"{fault} {_WITHOUT_PICTURES}", fault.cause)
            raise

    def _start_again(self) -> None:
        self._start, self._counted = len(self._seen) - 1, None

    def _messages(self) -> list[Message]:
        messages, page = [Message(role="system", text=self._system)], self._context // 3
        for at, seen in enumerate(self._seen[self._start :], self._start):
            if at == self._start:
                parts = [self._mission.brief.strip(), self._earlier(), f"{seen.report}\n{seen.observation.whole(page)}"]
            else:
                parts = [f"{seen.report}\n{seen.observation.since(self._seen[at - 1].observation, page)}"]
            pictures = (seen.picture,) if seen.picture and at >= len(self._seen) - _PICTURES else ()
            text = "\n\n".join(filter(None, [*parts, *seen.remarks]))
            messages.append(Message(role="user", text=text, images=pictures))
            if seen is not self._seen[-1]:
                messages.append(Message(role="assistant", text=seen.reply))
        return messages

    def _earlier(self) -> str:
        """The newest of the steps that are no longer told in full, in a quarter of the context."""
        lines, room = list[str](), self._context // 4
        for seen in reversed(self._seen[: self._start]):
            line = f"{clipped(seen.report, 240)} You noted: {quoted(clipped(seen.plan, 200))}"
            if (room := room - len(line)) < 0:
                break
            lines.insert(0, line)
        return "\n".join(["Earlier steps, in short:", *lines]) if lines else ""
