"""One way of using an app, and the means of writing down its steps."""

from typing import ClassVar

from evalray.browser.journal import clipped
from evalray.browser.pictures import Screenshot
from evalray.browser.tab import Tab
from evalray.core.findings import FindingKind
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.core.traces import FileCoverage, Trace, TraceStep
from evalray.models import Models
from evalray.stages.instrument import measure_coverage

AFTER_LOAD_MS = 200


class Activity(Stage):
    finding_kinds: ClassVar[tuple[FindingKind, ...]] = ()  # those that it reports, beyond the built-in ones

    def reads(self, task: Task) -> object:
        """All of the task that the result depends on. Tasks that agree on it share one trace."""
        return task

    def tools(self) -> tuple[tuple[str, str, str], ...]:
        """The package, version and path of each script of ours that comes from the registry."""
        return ()

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        """Return checks, findings and measurements. Steps go to the tab's journal, through `record`."""
        raise NotImplementedError


async def record(
    tab: Tab,
    episode: str,
    action: str,
    *,
    target: str | None = None,
    detail: str | None = None,
    screenshot: Screenshot | None = None,
    with_dom: bool = False,
    outline: str | None = None,
    **more: object,
) -> TraceStep:
    """End a step. One in which something went wrong always gets a screenshot, for the finding to cite.

    Its stored DOM is the page's HTML if `with_dom`, or else `outline`: the text of an observation, for judges to read.
    """
    journal = tab.visit.journal
    if not screenshot and journal.troubled:
        screenshot = await tab.screenshot()
    dom = clipped(await tab.dom(), 1 << 21) if with_dom else outline
    return journal.add(
        episode=episode,
        action=action,
        target=clipped(target, 300) if target else None,
        detail=clipped(detail, 300) if detail else None,
        time_ms=round(tab.now, 1),
        screenshot=journal.keep(screenshot.jpeg) if screenshot else None,
        dom=None if dom is None else journal.keep(dom.encode()),
        **more,
    )


async def coverage_so_far(tab: Tab) -> tuple[FileCoverage, ...]:
    await tab.page.profiler.report(tab.visit.executions, going_on=True)
    return measure_coverage(tab.visit.app, tab.visit.executions)


async def ensure_loaded(tab: Tab) -> None:
    """For activities that look at the page as the one before them left it."""
    if not tab.visit.journal.steps:
        await tab.load()
        await tab.advance(AFTER_LOAD_MS)
        await record(tab, "load", "load", screenshot=await tab.screenshot())
