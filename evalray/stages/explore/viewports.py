"""The app on a desktop, a tablet and a phone."""

from collections.abc import Mapping

from evalray.browser.network import home_of
from evalray.browser.tab import Tab
from evalray.core.findings import Finding, FindingKind
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import AFTER_LOAD_MS, Activity, ensure_loaded, record
from evalray.stages.explore.citations import with_line
from evalray.stages.explore.detectors import detect_on_page, detectors
from evalray.stages.explore.findings.growing_layout import GROWING_LAYOUT
from evalray.stages.explore.sight import LASTING_MS, Check, as_seen, sight_of

_SETTLE_MS = 500
_MAX_WAITS, _MAX_WAITS_FOR_GROWTH = 2, 4


class Viewports(Activity):
    # The widths and heights at which the layout is checked.
    sizes: tuple[tuple[int, int], ...] = ((768, 1024), (375, 667))

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await ensure_loaded(tab)
        journal, checks = tab.visit.journal, detectors("in_sight")
        wide = await detect_on_page("in_viewport", tab, journal.step - 1)
        seen = await _look(tab, journal.step - 1, checks)
        for size in self.sizes:
            await tab.resize(*size)
            seen += await _settle(tab)
            overflows = not wide and await detect_on_page("in_viewport", tab, journal.step)
            # What is amiss at any size has shown by now. What a narrow screen adds shows on the narrowest.
            suspect = not wide and size == min(self.sizes) and (overflows or await sight_of(tab).suspects(tab, checks))
            if overflows or suspect:
                # A visitor's screen has its size from the start, and many apps measure it only once.
                await tab.page.navigate(home_of(tab.visit.app))
                await tab.react()
                await tab.advance(AFTER_LOAD_MS + _SETTLE_MS)
            wide += await detect_on_page("in_viewport", tab, journal.step)
            if suspect and not wide:
                seen += await _look(tab, journal.step, checks)
            detail = "x".join(map(str, size))
            await record(tab, "viewports", "resize", detail=detail, screenshot=await tab.screenshot(), keyframe=True)
        return Trace(findings=tuple(with_line(finding, tab.visit.app) for finding in (*wide, *seen)))


async def _settle(tab: Tab) -> list[Finding]:
    """Let the page fit itself to the screen. That can set off a growth that never ends."""
    await tab.advance(_SETTLE_MS / 2)
    await tab.call("inspect.noteHeights")
    await tab.advance(_SETTLE_MS / 2)
    return await _look(tab, tab.visit.journal.step, {GROWING_LAYOUT: as_seen})


async def _look(tab: Tab, step: int, checks: Mapping[FindingKind, Check]) -> list[Finding]:
    """Look at the whole page, and wait for as long as it takes to tell a fault from a movement."""
    sight = sight_of(tab)
    findings = await sight.examine(tab, step, checks, may_scroll=True)
    for waits in range(_MAX_WAITS_FOR_GROWTH):
        if not sight.pending or (waits >= _MAX_WAITS and GROWING_LAYOUT.name not in sight.pending):
            break
        await tab.advance(LASTING_MS)
        findings += await sight.examine(tab, step, checks, may_scroll=True)
    sight.pending.clear()
    return findings
