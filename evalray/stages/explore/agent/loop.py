"""The one agent loop: plan, act, observe."""

from typing import ClassVar, Literal

from pydantic import Field

from evalray.browser.journal import clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.stages import Stage
from evalray.core.traces import Episode, TraceStep
from evalray.interaction.acting import ActionResult, act
from evalray.interaction.actions.base import Action, Choice
from evalray.interaction.actions.form import Fill
from evalray.interaction.observation import Observation
from evalray.interaction.observer import PageObserver
from evalray.models import Model
from evalray.stages.explore.activity import record
from evalray.stages.explore.agent.dialogue import LEAST_CONTEXT, Dialogue, DialogueTurn
from evalray.stages.explore.agent.mission import Finish, Hint, Mission, MissionEnd, StopRule

_KEYFRAMES = 14  # of a whole trace
_DIFFERENT = 0.03


class Agent(Stage):
    """The loop's settings. The activity that holds it says which model plays."""

    least_context: ClassVar[int] = LEAST_CONTEXT

    steps: int = Field(30, ge=1)  # the most actions in one episode
    # When the model gets pictures: `always`, `canvas` (if the page has one, or an SVG drawing) or `never`.
    screenshots: Literal["always", "canvas", "never"] = "canvas"
    context: int = Field(48_000, ge=LEAST_CONTEXT)  # characters of conversation in one request, besides instructions

    async def run(self, tab: Tab, model: Model, mission: Mission, rule: StopRule | None = None) -> Episode:
        """Play one episode, from the page as it is."""
        return await AgentRun(self, tab, model, mission).run(rule)


class AgentRun:
    """One episode. The agent counts its steps from 0, which is its first look."""

    def __init__(self, agent: Agent, tab: Tab, model: Model, mission: Mission) -> None:
        self.observations: list[Observation] = []  # one for each step
        self.results: list[ActionResult] = []  # one for each but the first
        self.steps: list[TraceStep] = []
        self._reports: list[str] = []  # of the steps since the model's last turn
        self._turns = 0
        self._agent = agent
        self._tab = tab
        self._mission = mission
        self._observer = PageObserver(tab)
        self._dialogue = Dialogue(model, mission, context=agent.context, screenshots=agent.screenshots)
        journal = tab.visit.journal
        shown = (step.screenshot for step in journal.steps if step.keyframe)
        self._keyframes = [Screenshot(journal.blobs[name]) for name in shown if name]

    async def run(self, rule: StopRule | None = None) -> Episode:
        await self._observe(None)
        self._show()
        while (left := self._agent.steps - self._turns) or self._mission.must_finish:
            choice = await self._dialogue.choose(left, self._check)
            if isinstance(choice, Finish):
                return self._episode("finished" if left else "out of steps", **self._report(choice))
            if not isinstance(choice, Action | Fill):
                return self._episode("kept failing", flagged=True, reason=self._dialogue.mistake)
            await self._carry_out(choice)
            match await rule(self.steps[-1]) if rule else None:
                case MissionEnd(why):
                    return self._episode(why)
                case Hint(text) as hint:
                    self._dialogue.hint(hint)
                    await record(self._tab, self._mission.episode, "hint", detail=text)
        return self._episode("out of steps")

    async def _carry_out(self, choice: Action | Fill) -> None:
        """Each field of a form is a step of its own, and all are one turn."""
        for action in choice.actions(self.observations[-1]) if isinstance(choice, Fill) else [choice]:
            try:
                action.target(self.observations[-1])
            except ValueError as error:
                self._reports.append(f"The other fields were not filled: {error}.")
                break
            await self._observe(await act(self._tab, action, self.observations[-1]))
        self._turns += 1
        self._show()

    def _show(self) -> None:
        observation, screenshots = self.observations[-1], self._agent.screenshots
        wanted = screenshots == "always" or (screenshots == "canvas" and observation.drawn)
        picture = self._tab.visit.journal.blobs[self.steps[-1].screenshot or ""] if wanted else None
        self._dialogue.show(DialogueTurn("\n".join(self._reports), observation, picture))
        self._reports = []

    def _check(self, choice: Choice) -> None:
        if isinstance(choice, Action):
            choice.target(self.observations[-1])
        elif isinstance(choice, Fill):
            choice.actions(self.observations[-1])
        elif isinstance(choice, Finish):
            self._report(choice)

    def _report(self, finish: Finish) -> dict[str, object]:
        return finish.report([step.step for step in self.steps])

    def _episode(self, ended: str, **fields: object) -> Episode:
        span = {"first_step": self.steps[0].step, "last_step": self._tab.visit.journal.step - 1}
        reason = {"reason": clipped(str(fields["reason"]))} if fields.get("reason") else {}
        return Episode.model_validate({"episode": self._mission.episode, "ended": ended, **span, **fields, **reason})

    async def _observe(self, result: ActionResult | None) -> None:
        tab = self._tab
        observation, screenshot = await self._observer.look(), await tab.screenshot()
        self._reports.append(f"Step {len(self.steps)}: {result.report if result else 'the page as you find it.'}")
        step = await record(
            tab,
            self._mission.episode,
            result.action.do if result else "load",
            target=result.line.name if result and result.line else None,
            detail=result.detail if result else None,
            effect=result.effect if result else None,
            screenshot=screenshot,
            keyframe=self._is_keyframe(screenshot),
            state=observation.state,
            previous_state=self.observations[-1].state if result else None,
            outline="\n".join([observation.whole(), *(result.notices if result else ())]),
        )
        self.observations.append(observation)
        self.steps.append(step)
        if result:
            self.results.append(result)

    def _is_keyframe(self, screenshot: Screenshot) -> bool:
        """Whether it looks unlike every earlier one."""
        if len(self._keyframes) >= _KEYFRAMES:
            return False
        if any(screenshot.difference(earlier) < _DIFFERENT for earlier in reversed(self._keyframes)):
            return False
        self._keyframes.append(screenshot)
        return True
