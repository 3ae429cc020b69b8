"""Walk the app, settle the doubtful moves against twins, and draw the findings."""

from pydantic import Field

from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import Activity
from evalray.stages.explore.citations import with_line
from evalray.stages.explore.detectors import FinishedWalk, detectors
from evalray.stages.explore.probes import counterfactuals
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.controls import histories, used_later, uses
from evalray.stages.explore.probes.walk import Walk


class Probes(Activity):
    steps: int = Field(400, ge=1)  # the most moves in one app
    idle_steps: int = Field(30, ge=1)  # moves in a row that find nothing, after which only untried controls get a move
    # The most replays without a move, which tell its effect from what a page does by itself.
    twin_loads: int = Field(16, ge=0)
    snapshots: bool = False  # whether to keep the page's outline after each move that may have changed it

    def reads(self, task: Task) -> object:
        return [reads(task) for reads in detectors("reads").values()], self._keeps_snapshots(task)

    def _keeps_snapshots(self, task: Task) -> bool:
        """A judge of criteria reads them."""
        return self.snapshots or bool(task.criteria)

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        code, first_step = Code(tab.visit.app), tab.visit.journal.step
        seen = await Walk(tab, code, self.steps, self.idle_steps, snapshots=self._keeps_snapshots(task)).run()
        await counterfactuals.settle_controls(tab, seen, code, self.twin_loads)
        await counterfactuals.settle_gestures(tab, seen)
        walk = FinishedWalk(tab, task, seen, code, first_step)
        kinds = detectors("after_walk")
        findings = [*await walk.found(*kinds), *seen.findings.values()]
        failing = await walk.found(*(kind for kind in kinds if kind.dimension == "interaction"))
        tried = histories(seen)
        measurements = {
            "moves": len(seen.attempts),
            "states": len({survey.state for survey in seen.surveys}),
            "loops": any(survey.looping for survey in seen.surveys),
            "responses": sum(attempt.responded for attempt in seen.attempts),
            "uses": uses(seen),
            "controls_tried": len(tried),
            "controls_working": sum(control.responded or used_later(control, seen, code) for control in tried),
            "controls_failing": len(failing) + sum(control.threw and not control.responded for control in tried),
        }
        cited = tuple(with_line(finding, tab.visit.app) for finding in findings)
        return Trace(findings=cited, measurements=dict(measurements))
