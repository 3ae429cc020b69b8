"""The scripts that go into a page through the browser. The page's own bytes are never edited."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from evalray.core.resources import resource

# In the order in which they build on each other.
_PARTS = (
    "host",
    "chance",
    "clock",
    "watch",
    "workers",
    "pending",
    "ordering",
    "listeners",
    "sample",
    "motion",
    "scrolling",
    "canvas",
    "webgl",
    "pace",
    "retire",
    "outside",
    "screen",
    "media",
    "clipboard",
    "permissions",
    "speech",
    "errors",
    "elements",
    "steps",
    "kits",
    "gestures",
    "controls",
    "reach",
    "fields",
    "faint",
    "covers",
    "signals",
    "uploads",
    "observe",
    "links",
    "inspect",
    "sight/look",
    "sight/view",
    "sight/fields",
    "sight/rules",
    "sight/overlap",
    "sight/cuts",
    "sight/ink",
    "sight/raw",
    "sight/nan",
    "sight/contents",
    "sight/drawings",
    "sight/hidden",
    "sight/styles",
    "sight/growth",
)


@dataclass(frozen=True)
class Script:
    """A JavaScript file that holds one function, `(ray, builtIns) => {...}`, which adds its own to `ray`.

    `path` counts from the folder of `module`: give your `__name__`.
    """

    module: str
    path: str
    needs: tuple["Script", ...] = ()

    @property
    def source(self) -> str:
        return resource(self.module, self.path).rstrip().rstrip(";")


def _expression(name: str) -> str:
    return Script(__name__, f"js/{name}.js").source


def runtime(config: Mapping[str, object]) -> str:
    """The script that runs before the page's first.

    Its first line has V8 compile all of it at once. A tab does that before coverage starts, so that none of it counts.
    """
    parts = ",\n".join(_expression(name) for name in _PARTS)
    return f"//# allFunctionsCalledOnLoad\n({_expression('boot')})({json.dumps(config)}, [{parts}]);"


def for_tests(config: Mapping[str, object]) -> str:
    """Time, chance, drawing and storage alone. Dialogs, windows and downloads are a Playwright test's own to handle."""
    parts = ",\n".join(_expression(name) for name in _PARTS[: _PARTS.index("outside")])
    last = f"({_expression('tested')})(setTimeout.bind(window))"
    return f"({_expression('boot')})({json.dumps({**config, 'stepped': False})}, [{parts}, {last}]);"


def installer(script: Script) -> str:
    return f"if (window.__evalray) ({script.source})(__evalray, __evalray.elements.builtIn);"


def selector_engine(source: str) -> str:
    """Starts the engine, whose `source` is a JavaScript string."""
    return f"({_expression('engine')})({source})"
