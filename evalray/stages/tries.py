"""Tries are stored like any other work. A resumed run must get past them, or it would end as it did before."""

from evalray.core.record import Record
from evalray.stages.context import SampleContext


class _Tried(Record):
    """Marks a try that came to nothing."""


async def is_new_try(context: SampleContext, *inputs: object) -> bool:
    """Whether this is the first time that the sample's try with these inputs has failed."""
    new = False

    async def mark() -> _Tried:
        nonlocal new
        new = True
        return _Tried()

    await context.cached("try", (context.models.sample, inputs), _Tried, mark)
    return new
