"""Walk the app, settle the doubtful moves against twins, and draw the findings."""

import re

from pydantic import Field

from evalray.browser.journal import clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Finding, Trace
from evalray.models import Models
from evalray.stages.explore.activity import Activity
from evalray.stages.explore.probes import control_verdicts as controls
from evalray.stages.explore.probes import counterfactuals
from evalray.stages.explore.probes import page_verdicts as page
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.hands import open_app
from evalray.stages.explore.probes.walk import Walk, WalkRecord
from evalray.stages.explore.symptoms import mention


class Probes(Activity):
    steps: int = Field(100, ge=1)
    twin_loads: int = Field(16, ge=0)
    snapshots: bool = False  # whether to keep the page's outline after each move that may have changed it

    def reads(self, task: Task) -> object:
        uses = [page.asks_for_use(task, styles_hover=each) for each in (False, True)]
        return page.asks_for_sign_in(task), page.asks_for_keys(task), uses, self._keeps_snapshots(task)

    def _keeps_snapshots(self, task: Task) -> bool:
        """A judge of criteria reads them."""
        return self.snapshots or bool(task.criteria)

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        code, first_step = Code(tab.visit.app), tab.visit.journal.step
        seen = await Walk(tab, code, self.steps, snapshots=self._keeps_snapshots(task)).run()
        await counterfactuals.settle_controls(tab, seen, code, self.twin_loads)
        await counterfactuals.settle_gestures(tab, seen)
        cases = controls.cases(seen)
        responses, uses = sum(map(controls.responded, seen.attempts)), controls.uses(seen)
        blank = await _blank(tab, seen, first_step)
        wall = await _login_wall(tab, seen, task, first_step)
        faults = [
            *(finding for case in cases if (finding := controls.accusation(case, seen, code))),
            *(() if wall else controls.blocked(seen, anything_responds=uses > 0)),
            *(await counterfactuals.dead_keys(tab, seen) if page.asks_for_keys(task) and uses else ()),
        ]
        inert = not (responses or faults or wall or blank or _may_respond(tab, seen, code))
        if inert and page.asks_for_use(task, styles_hover=":hover" in code.page):
            detail = "the task asks for interaction, and nothing on the page responds to a pointer or a key"
            faults.append(Finding(kind="dead_control", step=first_step, detail=detail, element="body"))
        whole = (wall, blank, page.frozen(seen, code, first_step))
        findings = [*faults, *page.bad_values(seen, code, first_step), *filter(None, whole)]
        measurements = {
            "moves": len(seen.attempts),
            "states": len({each.state for each in seen.surveys}),
            "loops": any(each.looping for each in seen.surveys),
            "responses": responses,
            "uses": uses,
            "controls_tried": len(cases),
            "controls_working": sum(each.responded or controls.used_later(each, seen, code) for each in cases),
            "controls_failing": len(faults) + sum(case.threw and not case.responded for case in cases),
        }
        return Trace(findings=tuple(_located(each, tab) for each in findings), measurements=dict(measurements))


def _may_respond(tab: Tab, seen: WalkRecord, code: Code) -> bool:
    """The app may be in a frame that we cannot enter, or its canvas may listen at a spot that we missed."""
    clicks = [each for each in seen.attempts if each.move.is_gesture and each.move.kind == "click"]
    return "frame" in tab.visit.journal.real_time or not all(code.inert(each.ran) for each in clicks)


async def _login_wall(tab: Tab, seen: WalkRecord, task: Task, step: int) -> Finding | None:
    if not seen.surveys[0].gated:
        return None
    await open_app(tab)
    return page.login_wall(seen, await tab.call("inspect.access"), task, step)


async def _blank(tab: Tab, seen: WalkRecord, step: int) -> Finding | None:
    """The app has had all the time that it asked for, and every move that it listened for."""
    if not any(each.content for each in seen.surveys):
        return Finding(kind="blank_page", step=step, detail="the page has no text, picture or control")
    if any("canvas" in (each.channels or ()) for each in seen.attempts):
        return None  # an empty sheet to draw on
    journal = tab.visit.journal
    earlier = (Screenshot(journal.blobs[each.screenshot]) for each in journal.steps if each.screenshot)
    if all(each.flat for each in earlier) and (await tab.screenshot()).flat:
        return Finding(kind="blank_page", step=step, detail="the screen is one flat colour")
    return None


def _located(finding: Finding, tab: Tab) -> Finding:
    """Point at the line that has the element's id or its words."""
    named = re.match(r'[\w-]+(?:#([^ ]+)|\.[^ ]+)?(?: "(.*)")?', finding.element or "")
    clues = (
        [f'id="{named[1]}"', f"id='{named[1]}'", f">{named[2]}<", named[2] or ""] if named and not finding.line else []
    )
    file, line = next(
        (place for clue in clues if (place := mention(tab.visit.app, clue))[0]), (finding.file, finding.line)
    )
    element = finding.element and clipped(finding.element, 300)
    return finding.model_copy(
        update={"file": file, "line": line, "element": element, "detail": clipped(finding.detail)}
    )
