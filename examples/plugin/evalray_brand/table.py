"""A table with a row for each colour of each app, and the recipe that fills it."""

from evalray.generating import Sample
from evalray.recipes import Attempt, Recipe, SampleContext, TableRow
from evalray_brand.palette import is_on_brand


class ColorRow(TableRow):
    """The columns run_id, model, task_id and sample are added."""

    table = "colors"

    color: str
    elements: int
    on_brand: bool


class BrandRecipe(Recipe):
    tables = (ColorRow,)

    async def __call__(self, sample: Sample, context: SampleContext) -> Attempt:
        attempt = await super().__call__(sample, context)
        measurements = attempt.trace.measurements if attempt.trace else {}
        for name, count in measurements.items():
            kind, _, color = name.partition(":")
            if kind == "color":
                context.add_row(ColorRow(color=color, elements=int(count), on_brand=is_on_brand(color, sample.task)))
        return attempt
