"""axe-core's serious and critical violations of WCAG A and AA. It takes a load, so its detector is an activity."""

from evalray.browser.journal import clipped
from evalray.browser.scripts import Script
from evalray.browser.tab import Tab
from evalray.core.findings import FindingKind
from evalray.core.tasks import Task
from evalray.core.traces import Trace
from evalray.models import Models
from evalray.stages.explore.activity import Activity, record

ACCESSIBILITY = FindingKind(
    name="accessibility",
    explanation="One axe-core rule is violated",
    hint="Follow the cited axe-core rule: give controls names, images alt text, and text enough contrast",
    dimension="code_quality",
    cost=0.1,
    breaks=(),
    may_follow_missing_script=False,
    minor=True,
    hint_in_prompt=False,
    rank=90,
)

_AXE = ("axe-core", "4.14.1", "axe.min.js")
_MAX_ELEMENTS = 3000  # axe-core takes about a millisecond for each
_SETTLE_MS = 1200  # so that what fades in has its contrast


class Accessibility(Activity):
    def tools(self) -> tuple[tuple[str, str, str], ...]:
        return (_AXE,)

    def reads(self, task: Task) -> object:
        return None

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await tab.load()
        await tab.advance(_SETTLE_MS)
        step = (await record(tab, "accessibility", "load")).step
        await tab.stop_counting()
        tab.page.console.muted = True
        await tab.call("sample.thin", _MAX_ELEMENTS)
        axe = (await tab.visit.assets.tool(*_AXE)).decode()
        violations = await tab.call_isolated(Script("evalray.browser", "js/accessibility.js"), axe)
        findings = [
            ACCESSIBILITY.finding(
                step,
                f"{rule['id']}: {rule['help']} ({rule['count']} found)",
                element=clipped(rule["element"], 300),
                screenshot=tab.visit.journal.steps[0].screenshot,
            )
            for rule in violations
        ]
        return Trace(findings=tuple(findings))
