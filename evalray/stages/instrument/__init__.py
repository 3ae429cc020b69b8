"""Coverage without touching the page: a parse says what could run, and V8 says what did.

Libraries and code made at run time do not count. Statement coverage can run a little high, because V8 counts by block
and does not see an exception leave one.
"""

from evalray.stages.instrument.coverage import measure_coverage

__all__ = ["measure_coverage"]
