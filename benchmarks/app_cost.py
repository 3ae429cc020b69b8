"""What each app of an ordinary run costs. A browser serves one app at a time, so its CPU time is that app's."""

from weakref import WeakKeyDictionary

from benchmarks.meter import tree_cpu
from evalray.browser.process import Browser
from evalray.browser.tab import Tab
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore import Activity

OVERRIDE = "+recipe.explore.cost._target_=benchmarks.app_cost.AppCost"
QUERY = "SELECT task_id, value AS seconds FROM measurements WHERE name = 'browser_cpu' ORDER BY value"

_counted: WeakKeyDictionary[Browser, float] = WeakKeyDictionary()


class AppCost(Activity):
    """The last activity. A browser's first app also pays for its start, and an app that hangs gets no figure."""

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        browser = tab.visit.browser
        processes = (await browser.connection.browser.send("SystemInfo.getProcessInfo"))["processInfo"]
        before = _counted.get(browser, 0)
        _counted[browser] = tree_cpu(next(each["id"] for each in processes if each["type"] == "browser"))
        return Trace(measurements={"browser_cpu": _counted[browser] - before})
