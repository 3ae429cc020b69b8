"""The one agent loop: plan, act, observe."""

from typing import Literal

from pydantic import Field

from evalray.browser.journal import clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.stages import Stage
from evalray.core.traces import Episode, TraceStep
from evalray.models import Model
from evalray.stages.explore.activity import record
from evalray.stages.explore.agent.action import Action, Choice
from evalray.stages.explore.agent.deeds import ActionResult, carry_out
from evalray.stages.explore.agent.dialogue import LEAST_CONTEXT, Dialogue, DialogueTurn
from evalray.stages.explore.agent.mission import Finish, Hint, Mission, MissionEnd, StopRule
from evalray.stages.explore.eyes import PageObserver
from evalray.stages.explore.sight import Observation

_KEYFRAMES = 14  # of a whole trace
_DIFFERENT = 0.03


class Agent(Stage):
    """The loop's settings. The activity that holds it says which model plays."""

    steps: int = Field(30, ge=1)
    screenshots: Literal["always", "canvas", "never"] = "canvas"  # when the model gets one; all are stored
    context: int = Field(48_000, ge=LEAST_CONTEXT)  # characters

    async def run(self, tab: Tab, model: Model, mission: Mission, rule: StopRule | None = None) -> Episode:
        """Play one episode, from the page as it is."""
        return await Play(self, tab, model, mission).run(rule)


class Play:
    """One episode. The agent counts its steps from 0, which is its first look."""

    def __init__(self, agent: Agent, tab: Tab, model: Model, mission: Mission) -> None:
        self.sights: list[Observation] = []  # one for each step
        self.deeds: list[ActionResult] = []  # one for each but the first
        self.steps: list[TraceStep] = []
        self._agent = agent
        self._tab = tab
        self._mission = mission
        self._eyes = PageObserver(tab)
        self._dialogue = Dialogue(model, mission, context=agent.context, screenshots=agent.screenshots)
        journal = tab.visit.journal
        shown = (step.screenshot for step in journal.steps if step.keyframe)
        self._keyframes = [Screenshot(journal.blobs[name]) for name in shown if name]

    async def run(self, rule: StopRule | None = None) -> Episode:
        await self._observe(None)
        while (left := self._agent.steps - len(self.deeds)) or self._mission.must_finish:
            choice = await self._dialogue.choose(left, self._check)
            if isinstance(choice, Finish):
                return self._episode("finished" if left else "out of steps", **self._report(choice))
            if not isinstance(choice, Action):
                return self._episode("kept failing", flagged=True, reason=self._dialogue.mistake)
            step = await self._observe(await carry_out(self._tab, choice, self.sights[-1]))
            match await rule(step) if rule else None:
                case MissionEnd(why):
                    return self._episode(why)
                case Hint(text) as hint:
                    self._dialogue.hint(hint)
                    await record(self._tab, self._mission.episode, "hint", detail=text)
        return self._episode("out of steps")

    def _check(self, choice: Choice) -> None:
        if isinstance(choice, Action):
            choice.target(self.sights[-1])
        elif isinstance(choice, Finish):
            self._report(choice)

    def _report(self, finish: Finish) -> dict[str, object]:
        return finish.report([each.step for each in self.steps])

    def _episode(self, ended: str, **fields: object) -> Episode:
        span = {"first_step": self.steps[0].step, "last_step": self._tab.visit.journal.step - 1}
        reason = {"reason": clipped(str(fields["reason"]))} if fields.get("reason") else {}
        return Episode.model_validate({"episode": self._mission.episode, "ended": ended, **span, **fields, **reason})

    async def _observe(self, deed: ActionResult | None) -> TraceStep:
        tab = self._tab
        sight, screenshot = await self._eyes.look(), await tab.screenshot()
        wanted = self._agent.screenshots == "always" or (self._agent.screenshots == "canvas" and sight.drawn)
        report = f"Step {len(self.steps)}: {deed.report if deed else 'the page as you find it.'}"
        self._dialogue.show(DialogueTurn(report, sight, screenshot.jpeg if wanted else None))
        await record(
            tab,
            self._mission.episode,
            deed.action.do if deed else "load",
            target=deed.line.name if deed and deed.line else None,
            detail=deed.detail if deed else None,
            effect=deed.effect if deed else None,
            screenshot=screenshot,
            keyframe=self._is_keyframe(screenshot),
            state=sight.state,
            previous_state=self.sights[-1].state if deed else None,
        )
        step = self._eyes.keep(sight, deed.notices if deed else ())
        self.sights.append(sight)
        self.steps.append(step)
        self.deeds += [deed] if deed else []
        return step

    def _is_keyframe(self, screenshot: Screenshot) -> bool:
        """Whether it looks unlike every earlier one."""
        if len(self._keyframes) >= _KEYFRAMES:
            return False
        if any(screenshot.difference(each) < _DIFFERENT for each in reversed(self._keyframes)):
            return False
        self._keyframes.append(screenshot)
        return True
