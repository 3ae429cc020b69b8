"""The app threw, and nothing caught it."""

from evalray.browser.journal import Journal
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App

UNCAUGHT_ERROR = FindingKind(
    name="uncaught_error",
    explanation="An exception or a rejection that nothing handled",
    hint="Fix the cause on the cited line. Catching the error only hides it",
    cost=0.4,
    shows_moves=True,
    element_is="target",
    hint_in_prompt=False,
    rank=10,
)


def in_journal(journal: Journal, app: App) -> list[Finding]:
    exceptions = (log for log in journal.logs.values() if log.kind == "exception")
    return [UNCAUGHT_ERROR.finding(log.step, log.text, file=log.file, line=log.line) for log in exceptions]
