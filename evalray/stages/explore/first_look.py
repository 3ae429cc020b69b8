"""Load the app, leave it alone for a while and look at it."""

from pydantic import Field

from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import AFTER_LOAD_MS, Activity, record


class FirstLook(Activity):
    idle_ms: int = Field(1000, ge=0)  # page time for which the app is watched before any input

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await tab.load()
        await tab.advance(AFTER_LOAD_MS)
        await tab.call("inspect.noteHeights")
        await tab.advance(self.idle_ms)
        await record(tab, "load", "load", screenshot=await tab.screenshot(), with_dom=True, keyframe=True)
        return Trace(measurements=await tab.call("inspect.markup") or {})
