"""The app on a desktop, a tablet and a phone."""

from evalray.browser.network import address_of
from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import AFTER_LOAD_MS, Activity, ensure_loaded, record
from evalray.stages.explore.detectors import detect_on_page

_SETTLE_MS = 500


class Viewports(Activity):
    sizes: tuple[tuple[int, int], ...] = ((768, 1024), (375, 667))

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await ensure_loaded(tab)
        findings = await detect_on_page("in_viewport", tab, tab.visit.journal.step - 1)
        for width, height in self.sizes:
            await tab.resize(width, height)
            await tab.advance(_SETTLE_MS)
            if not findings and await detect_on_page("in_viewport", tab, tab.visit.journal.step):
                # A visitor's screen has its size from the start, and many apps measure it only once.
                await tab.page.navigate(address_of(tab.visit.app.entry))
                await tab.react()
                await tab.advance(AFTER_LOAD_MS + _SETTLE_MS)
            findings += await detect_on_page("in_viewport", tab, tab.visit.journal.step)
            await record(
                tab, "viewports", "resize", detail=f"{width}x{height}", screenshot=await tab.screenshot(), keyframe=True
            )
        return Trace(findings=tuple(findings))
