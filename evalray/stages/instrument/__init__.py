"""Coverage without touching the page: a parse says what could run, and V8 says what did."""

from evalray.stages.instrument.coverage import measure_coverage

__all__ = ["measure_coverage"]
