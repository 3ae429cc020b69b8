"""Defects to plant in a working app, and pages that answer a task without doing it."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import Template

from evalray.core.findings import FindingKind
from evalray.core.resources import resource
from evalray.core.samples import App
from evalray.core.tasks import Task
from evalray.stages.explore.findings.bad_value import BAD_VALUE
from evalray.stages.explore.findings.blank_page import BLANK_PAGE
from evalray.stages.explore.findings.blocked_control import BLOCKED_CONTROL
from evalray.stages.explore.findings.broken_link import BROKEN_LINK
from evalray.stages.explore.findings.dead_control import DEAD_CONTROL
from evalray.stages.explore.findings.frozen import FROZEN
from evalray.stages.explore.findings.login_wall import LOGIN_WALL
from evalray.stages.explore.findings.overflow import OVERFLOW
from evalray.stages.explore.findings.uncaught_error import UNCAUGHT_ERROR
from evalray.stages.explore.probes.code import Code, text_of

_INPUT = (
    "click|dblclick|contextmenu|input|change|submit|wheel|key(?:down|up|press)|drag\\w*|drop|"
    "(?:mouse|pointer|touch)(?:down|up|move|enter|over|start|end)"
)
_WIRING = re.compile(rf"(?<=\bon)(?=(?:{_INPUT})\s*=[^=])|(?<=[\"'])(?=(?:{_INPUT})[\"']\s*,\s*(?![\"']))")


@dataclass(frozen=True)
class Defect:
    name: str
    kind: FindingKind  # of the finding that names it
    edit: Callable[[App], App]
    needs: str | None = None  # a measurement of the intact app, without which the edit would break nothing

    def plant(self, app: App, measurements: Mapping[str, float]) -> App | None:
        planted = self.edit(app)
        return planted if planted != app and (not self.needs or measurements.get(self.needs, 1)) else None


def _snippet(name: str) -> str:
    return resource(__name__, f"planted/{name}.html")


def _rewritten(app: App, rewrite: Callable[[str], str]) -> App:
    own = (path for path in app.files if path.endswith((".html", ".js", ".mjs")) and ".min." not in path)
    changed = {
        path: rewrite(app.files[path].decode(errors="surrogateescape")).encode(errors="surrogateescape") for path in own
    }
    return app.model_copy(update={"files": app.files | changed})


def _adding(name: str) -> Callable[[App], App]:
    def add(app: App) -> App:
        page = app.files[app.entry]
        end = at if (at := page.lower().rfind(b"</body>")) >= 0 else len(page)
        return app.model_copy(
            update={"files": app.files | {app.entry: page[:end] + _snippet(name).encode() + page[end:]}}
        )

    return add


def _cut_handlers(app: App) -> App:
    """Misspell every input event, in attributes, properties and listeners alike."""
    return _rewritten(app, lambda text: _WIRING.sub("x", text))


def _stop_loops(app: App) -> App:
    """Take out the line in which a function asks for its own next frame."""
    bodies = {}
    for function in (each for some in Code(app).by_end.values() for each in some if each.name):
        body = text_of(function.node)
        bodies[body] = re.sub(rf"(window\.)?requestAnimationFrame\(\s*{re.escape(function.name)}\s*\)", "0", body)

    def rewrite(text: str) -> str:
        for body, stopped in bodies.items():
            text = text.replace(body, stopped)
        return text

    return _rewritten(app, rewrite)


DEFECTS = (
    Defect("handlers cut", DEAD_CONTROL, _cut_handlers, "responses"),
    Defect("exception on click", UNCAUGHT_ERROR, _adding("exception_on_click"), "controls_tried"),
    Defect("invisible overlay", BLOCKED_CONTROL, _adding("invisible_overlay"), "controls_tried"),
    Defect("404 link", BROKEN_LINK, _adding("missing_page")),
    Defect("login wall", LOGIN_WALL, _adding("login_wall")),
    Defect("NaN", BAD_VALUE, _adding("not_a_number")),
    Defect("overflow", OVERFLOW, _adding("overflow")),
    Defect("stopped loop", FROZEN, _stop_loops, "loops"),
    Defect("blank page", BLANK_PAGE, _adding("blank_page")),
)


def decoys(task: Task) -> dict[str, App]:
    pages = {
        "a blank page": "<!doctype html><html><head></head><body></body></html>",
        "a keyword-stuffed page": Template(_snippet("keywords")).substitute(prompt=html.escape(task.prompt or "")),
    }
    return {name: App(files={"index.html": page.encode()}) for name, page in pages.items()}
