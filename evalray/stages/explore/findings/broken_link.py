"""A link leads to something that the app does not have."""

import re
from urllib.parse import unquote

from evalray.browser.network import ORIGIN
from evalray.core.findings import Finding, FindingKind
from evalray.stages.explore.detectors import FinishedWalk
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.controls import ControlHistory, could_do_nothing, histories

BROKEN_LINK = FindingKind(
    name="broken_link",
    explanation="A link or a form leads to a file or an id that the app lacks",
    hint="Add the page or the id that it leads to, or point it at one that exists",
    dimension="interaction",
    cost=0.3,
    breaks=("controls",),
    may_follow_missing_script=False,
    element_is="control",
    hint_in_prompt=False,
    rank=80,
)

_ROUTES = re.compile(r"hashchange|popstate|location\.hash|HashRouter|WebHashHistory")
_SCROLLS = ("scrollIntoView", "scrollTo", "offsetTop")


async def after_walk(walk: FinishedWalk) -> list[Finding]:
    return [
        history.finding(BROKEN_LINK, reason)
        for history in histories(walk.seen)
        if history.measured
        and not walk.tab.visit.journal.was_typed(history.missing_page or "")
        and (reason := why_broken(history, walk.code))
    ]


def why_broken(history: ControlHistory, code: Code) -> str | None:
    """Should the link prove to have no effect."""
    last = history.attempts[-1]
    if history.missing_page:
        return f"leads to {unquote(history.missing_page).removeprefix(ORIGIN)}, which the app does not have"
    if not history.silent or not last.notes.get("dangling"):
        return None
    # A route that is already showing has no id and no effect. A link that its handler scrolls to needs the id.
    routed = (_ROUTES.search(code.text) or not could_do_nothing(last, code)) and not code.mention(last.ran, _SCROLLS)
    return None if routed else f"leads to {history.control.href}, which is no id on the page"
