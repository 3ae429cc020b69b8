"""The page asked its server for a route that the server does not have."""

import re

from evalray.browser.journal import Journal
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.stages.explore.findings.server_error import explains, once_for_each_route

__all__ = ["MISSING_ROUTE", "explains", "in_journal"]

MISSING_ROUTE = FindingKind(
    name="missing_route",
    explanation="A script, a form or a link asks the app's server for a path or a method that it has no route for",
    hint="Add the route, or call one that exists",
    cost=0.4,
    shows_moves=True,
    element_is="target",
    may_follow_missing_script=False,
    rank=14,
)

_PATH = re.compile(r" (/.*), and the server")
_FROM_AN_ID = re.compile(r"/[^/]*\d.*")


def in_journal(journal: Journal, app: App) -> list[Finding]:
    return [_with_call(finding, app) for finding in once_for_each_route(journal, "no_route", MISSING_ROUTE)]


def _with_call(finding: Finding, app: App) -> Finding:
    """Cite the first line of the page's code that has the whole path, or else its part before an id."""
    path = found[1].rstrip("/") if (found := _PATH.search(finding.detail)) else ""
    stem = _FROM_AN_ID.sub("", path)
    ways = [(path, r"""/?["'`?]"""), (stem, r"""/["'`${<#]"""), (stem, r"(?![\w-])")]
    for pattern in (re.compile(f"(?<![a-z]){re.escape(start)}{end}".encode()) for start, end in ways if start):
        for file in app.client_sources or app.source:
            if call := pattern.search(app.source[file]):
                line = app.source[file].count(b"\n", 0, call.start()) + 1
                return finding.model_copy(update={"file": file, "line": line})
    return finding
