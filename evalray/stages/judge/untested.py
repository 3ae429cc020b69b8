"""What nobody tried is neither met nor failed."""

from collections.abc import Sequence

from pydantic import Field

from evalray.core.criteria import Criterion, Ruling
from evalray.stages.judge.messages import quote_line

_LONGEST = 4000


class Untested(Ruling):
    """It has no value. The recipe sends a tester after it, and asks the judge again."""

    test: str = Field(exclude=True)  # what the tester is told


def untested(criterion: Criterion, reason: str, steps: Sequence[int] = (), test: str | None = None) -> Untested:
    ruling = criterion.ruled(None, f"Not tested, which is not held against the app. {reason}", steps)
    return Untested(**dict(ruling), test=test or f"The requirement: {quote_line(criterion.text, _LONGEST)}")
