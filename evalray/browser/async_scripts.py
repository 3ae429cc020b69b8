"""Chooses when an app's async scripts run. js/ordering.js carries the choice out."""

import html
import re
from dataclasses import replace

from evalray.browser.executions import Executions
from evalray.browser.journal import Journal
from evalray.browser.tab import Tab, Visit
from evalray.core.samples import App

_TAG = re.compile(rb"<(script|link)\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


async def with_async_order(visit: Visit) -> Visit:
    """Async scripts wait for the parser, unless the page then throws and is better off with them in place."""
    if not (early := _may_arrive_early(visit.app)) or not (errors := await _errors_at_load(visit)):
        return visit
    in_place = replace(visit, async_in_place=early)
    others = await _errors_at_load(in_place)
    # With as many errors but other ones, the page has got further and met a fault of its own.
    return in_place if len(others) <= len(errors) and others != errors else visit


def _may_arrive_early(app: App) -> tuple[str, ...]:
    """The async scripts after which a browser's parser waits for another file, which gives them time to run."""
    early: list[str] = []
    for body in (body for path, body in app.files.items() if path.endswith((".html", ".htm")) and not app.sources):
        loading = []
        for tag in _TAG.finditer(body):
            found = _ATTRIBUTE.findall(tag[2].decode(errors="replace"))
            attributes = {name.lower(): html.unescape("".join(value)) for name, *value in found}
            classic = "src" in attributes and attributes.get("type") != "module"
            if classic and "async" in attributes:
                loading.append(attributes["src"])
            elif (classic and "defer" not in attributes) or attributes.get("rel") == "stylesheet":
                early, loading = early + loading, []
    return tuple(early)


async def _errors_at_load(visit: Visit) -> set[str]:
    async with Tab(replace(visit, journal=Journal(), executions=Executions())) as tab:
        await tab.load()
        return set(tab.page.console.errors)
