"""The app's server failed on a request that its page made."""

import re

from evalray.browser.journal import Journal
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.core.traces import Trace

SERVER_ERROR = FindingKind(
    name="server_error",
    explanation="The app's server answers a request of its page with a 5xx, crashes on it, or never answers",
    hint="Fix the cause on the cited line of the server",
    cost=0.4,
    shows_moves=True,
    element_is="target",
    may_follow_missing_script=False,
    rank=12,
)

_ID = re.compile(r"(?<=/)[^/ ]*\d[^/ ]*")
_FOLLOWERS = ("uncaught_error", "blank_page", "bad_value", "dead_control", "stuck_screen")


def in_journal(journal: Journal, app: App) -> list[Finding]:
    return once_for_each_route(journal, "server", SERVER_ERROR)


def once_for_each_route(journal: Journal, logged_as: str, kind: FindingKind) -> list[Finding]:
    """Whichever record it was asked for."""
    first: dict[object, Finding] = {}
    for log in (log for log in journal.logs.values() if log.kind == logged_as):
        detail = log.text.partition("\n")[0]
        route = _ID.sub("", detail.partition(": ")[0])
        first.setdefault((route, log.file, log.line), kind.finding(log.step, detail, file=log.file, line=log.line))
    return list(first.values())


def explains(cause: Finding, other: Finding, trace: Trace, app: App) -> bool:
    at_load = all(trace.steps[finding.step].action == "load" for finding in (cause, other))
    return other.kind in _FOLLOWERS and (other.step == cause.step or at_load)
