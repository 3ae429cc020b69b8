"""The limit on an app's work. It is counted and not timed, so an app reaches it at the same step on every run."""

from evalray.browser.tab import Tab

# Work is in the units of canvas.js: one is about 10 microseconds of CPU time.
_BUDGET = 1_200_000
_BLOCKS_IN_A_UNIT = 1000  # of JavaScript, as V8's coverage counts them
FOR_THE_WALK = 0.5  # the rest is for the twins that tell what its moves did


def work_done(tab: Tab) -> float:
    """Drawing, callbacks and loads as the page counts them, and the code that ran in the app and its libraries."""
    blocks = tab.visit.executions.blocks + tab.page.profiler.blocks
    return tab.work + blocks / _BLOCKS_IN_A_UNIT


def over_budget(tab: Tab, skipped: str, share: float = 1) -> bool:
    """Whether the app has used this share of its budget. If so, the trace says what was `skipped` for that."""
    over = work_done(tab) > _BUDGET * share
    if over:
        tab.visit.journal.log("limit", f"the app used up its budget of work, so {skipped}")
    return over
