"""The simulated user, who knows the goal. It works a form in the browser, or answers in text."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from evalray.exploring import Activity, Agent, Episode, Finish, Mission, MissionEnd, Tab, Trace, TraceStep
from evalray.judging import Message, Models, Task, blockquote, conversation
from evalray.recipes import Role, prompt
from evalray.recipes.genui.compiler import MAX_SOURCE, SOURCE
from evalray.recipes.genui.look import open_form, told
from evalray.recipes.genui.scenarios import ScenarioTask

SUBMITTED, CRASHED = "submitted", "crashed"  # as the page tells it
BLOCKED = "blocked"  # as the user tells it
_LATE_MS = 10_000
_LIMIT = 20_000


class GiveUp(Finish):
    """Give up. `blocked` is true only if the form itself offers no way to get it sent: say what you tried."""

    blocked: bool

    def report(self, steps: Sequence[int]) -> dict[str, object]:
        if self.blocked and len(steps) < 2:
            raise ValueError("you have tried nothing yet, so you cannot know that the form is blocked")
        return super().report(steps) | {"answer": BLOCKED if self.blocked else None}


class _Line(BaseModel):
    say: str = Field(min_length=1)


def situation(task: Task) -> str:
    assert isinstance(task, ScenarioTask)
    request, goal = blockquote(task.prompt or "", _LIMIT), blockquote(task.scenario.goal, _LIMIT)
    return f"Your request:\n{request}\n\nWhat you want:\n{goal}"


class SimulatedUser(Activity):
    """Its episode's answer is the submission."""

    agent: Agent = Agent(steps=40, screenshots="never")
    sees_source: bool = False  # show the user the form's code, as the paper does
    advice: str = ""  # what the user is told of an earlier mistake. The recipe sets it

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("agent",)

    def reads(self, task: Task) -> object:
        return situation(task), prompt(__name__, "user")

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        async def rule(_: TraceStep) -> MissionEnd | None:
            return MissionEnd(SUBMITTED) if await told(tab, "submission") else None

        source = f"The form's code:\n{blockquote(tab.visit.app.files[SOURCE].decode(), 2 * MAX_SOURCE)}"
        brief = "\n\n".join(filter(None, [situation(task), source if self.sees_source else "", self.advice]))
        mission = Mission("user", prompt(__name__, "user"), brief, GiveUp, must_finish=True)
        await open_form(tab)
        episode = await self.agent.run(tab, models.role("agent"), mission, rule)
        if episode.ended != SUBMITTED:
            await tab.advance(_LATE_MS)  # a form may wait before it sends
        return Trace(episodes=(await _concluded(episode, tab),))


async def _concluded(episode: Episode, tab: Tab) -> Episode:
    if submission := await told(tab, "submission"):
        return episode.model_copy(update={"ended": SUBMITTED, "flagged": False, "answer": submission})
    if failure := await told(tab, "failure"):
        return episode.model_copy(update={"ended": CRASHED, "flagged": False, "answer": None, "reason": failure})
    return episode.model_copy(update={"ended": BLOCKED, "answer": None}) if episode.answer else episode


class ChattingUser:
    def __init__(self, task: Task, models: Models) -> None:
        self._model = models.role("agent")
        self._messages = conversation(f"{prompt(__name__, 'user_by_text')}\n\n{situation(task)}")[:1]

    async def answer(self, question: str, advice: str) -> str:
        said = f"The agent says:\n{blockquote(question, _LIMIT)}"
        self._messages.append(Message(role="user", text=f"{said}\n\n{advice}" if advice else said))
        line = await self._model.ask(self._messages, _Line, role="agent")
        self._messages.append(Message(role="assistant", text=line.model_dump_json()))
        return line.say
