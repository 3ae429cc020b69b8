"""The scripts that go into a page through the browser. The page's own bytes are never edited."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from evalray.core.outcomes import HarnessFault
from evalray.core.resources import resource

# In the order in which they build on each other.
_PARTS = (
    "host",
    "chance",
    "clock",
    "watch",
    "pending",
    "ordering",
    "listeners",
    "sample",
    "motion",
    "scrolling",
    "canvas",
    "webgl",
    "pace",
    "outside",
    "elements",
    "steps",
    "controls",
    "reach",
    "fields",
    "observe",
    "inspect",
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


def installer(script: Script) -> str:
    return f"if (window.__evalray) ({script.source})(__evalray, __evalray.elements.builtIn);"


@cache
def selector_engine() -> str:
    """Playwright's own engine, read from the installed package, so that its selectors mean the same here.

    It is 300 KB, and goes into a page only when a selector is more than CSS.
    """
    spec = find_spec("playwright")
    if spec and spec.origin:
        bundle = Path(spec.origin).parent / "driver/package/lib/coreBundle.js"
        for line in bundle.read_text("utf-8").splitlines():
            if "var InjectedScript = class" in line:
                literal = line.partition("=")[2].rstrip(";")
                return f"({_expression('engine')})({literal})"
    raise HarnessFault("Playwright's selector engine was not found: install the version that evalray pins")
