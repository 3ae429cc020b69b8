"""An activity that reads the colours of the app's first screen."""

from evalray.exploring import Activity, Script, Tab, Trace, record
from evalray.judging import Models, Task
from evalray_brand.findings import OFF_BRAND_COLOR
from evalray_brand.palette import is_on_brand, palette_of


class ColorSurvey(Activity):
    finding_kinds = (OFF_BRAND_COLOR,)

    settle_ms: int = 1000  # for what fades in

    def reads(self, task: Task) -> object:
        """All of the task that the result depends on. A stored trace is reused while this is the same."""
        return palette_of(task)

    async def __call__(self, tab: Tab, task: Task, models: Models) -> Trace:
        await tab.load()
        await tab.advance(self.settle_ms)
        step = await record(tab, "colors", "load", screenshot=await tab.screenshot())
        counts: dict[str, int] = await tab.call("colors", script=Script(__name__, "colors.js")) or {}
        findings = [
            OFF_BRAND_COLOR.finding(step.step, f"{color} is not in the palette")
            for color in counts
            if not is_on_brand(color, task)
        ]
        measurements = {f"color:{color}": count for color, count in counts.items()}
        return Trace(findings=tuple(findings), measurements=measurements)
