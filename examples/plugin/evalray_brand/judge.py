"""A strict judge: an app must both work and keep to the palette, and every finding counts in full."""

from math import prod

from evalray.judging import Evidence, Judge, Models, Probes, Task, Trace, Verdict
from evalray_brand.explorer import ColorSurvey
from evalray_brand.findings import OFF_BRAND_COLOR
from evalray_brand.palette import palette_of


class BrandJudge(Judge):
    needs = "a palette"
    requires = (Probes, ColorSurvey)

    def rubric(self, task: Task, *, has_model: bool) -> str | None:
        """Scores with and without checks must not be averaged, so their scales have different names."""
        if not palette_of(task):
            return None
        return "brand+checks" if task.checks else "brand"

    async def __call__(self, task: Task, trace: Trace, evidence: Evidence, models: Models) -> Verdict:
        off_brand = trace.found(OFF_BRAND_COLOR)
        faults = [trace.kind_of(finding) for finding in trace.findings if finding not in off_brand]
        passed = sum(check.passed for check in trace.checks)
        brand = (1 - OFF_BRAND_COLOR.cost) ** len(off_brand)
        works = prod((1 - kind.cost) * kind.usable for kind in faults)
        if trace.checks:
            works *= passed / len(trace.checks)
        notes = {
            "brand": "; ".join(finding.detail for finding in off_brand),
            "works": ", ".join([f"{passed} of {len(trace.checks)} checks pass", *(kind.name for kind in faults)]),
        }
        return Verdict(score=100 * brand * works, dimensions={"brand": brand, "works": works}, notes=notes)
