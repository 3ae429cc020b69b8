"""What a node must have before its results count: the driver's store, code, fonts and browser, and WebGL."""

import asyncio
import logging
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from evalray.assets import Assets
from evalray.browser.cdp import ProtocolError
from evalray.browser.executable import find_executable
from evalray.browser.fonts import installed_fonts
from evalray.browser.pool import BrowserPool
from evalray.browser.tab import Tab, Visit
from evalray.core.code import plugin_digest, rules_version
from evalray.core.outcomes import HarnessFault, Unscorable, UsageError
from evalray.core.samples import App
from evalray.pipeline.config import Config

if TYPE_CHECKING:  # `evalray check` needs no store
    from evalray.storage.store import Store

log = logging.getLogger(__name__)

NO_WEBGL = "draws nothing. Use a Chromium with SwiftShader, such as Debian's or Playwright's."
_ATTEMPTS = 3


class UnfitNode(UsageError):
    """This node's results could differ from another's, or would never reach the store."""


@dataclass(frozen=True)
class NodeRequirements:
    """What the driver has. `shared` is false where every worker runs on the driver's own machine."""

    run_id: str
    browser: str
    version: str
    fonts: frozenset[str]
    shared: bool


def check_node(config: Config, store: "Store", expected: NodeRequirements) -> None:
    if rules_version() != expected.version:
        raise UnfitNode(
            f"its evalray differs from the driver's: {rules_version()} against {expected.version}. "
            "Install the same build, with the same libraries, on every node."
        )
    if not expected.shared:
        return
    for stage in config.recipe.parts():
        if type(stage).__module__ != "__main__" and plugin_digest(type(stage)) != stage.code:  # that one is sent whole
            raise UnfitNode(
                f"its {type(stage).__module__} differs from the driver's. Install the same one on every node."
            )
    if differing := sorted(installed_fonts() ^ expected.fonts):
        raise UnfitNode(
            f"its fonts differ from the driver's, so its pages would too: {', '.join(differing[:3])}. Install the same "
            "fonts, or set FONTCONFIG_FILE everywhere to a configuration that lists only those that all nodes have."
        )
    try:
        browser = find_executable(config.browser.executable, visible=config.browser.visible).identity
        if browser != expected.browser:
            raise UnfitNode(f"its browser is {browser}, and the driver's is {expected.browser}. Install the same one.")
        store.check()
        if expected.run_id not in store.run_ids():
            raise UnfitNode(f"its {store.root} is not the driver's. Several nodes need a shared disk or S3.")
    except UsageError as error:
        raise UnfitNode(str(error)) from None


async def examine_browser(pool: BrowserPool, assets: Assets) -> dict[str, Any]:
    """What health.html finds, and whether the sandbox is on."""
    app = App(files={"index.html": (files("evalray.pipeline") / "health.html").read_bytes()})
    async with pool.lease() as browser, Tab(Visit(browser, assets, app)) as tab:
        await tab.load()
        await tab.screenshot()
        report: dict[str, Any] = (await tab.call("steps.evaluate", "examine()", 1000))["value"]
    return report | {"sandboxed": browser.sandboxed}


class WebGLCheck:
    """Made when the first app needs a browser, so that work which needs none starts none."""

    def __init__(self) -> None:
        self.failure: UnfitNode | None = None
        self._passed = False
        self._lock = asyncio.Lock()

    async def __call__(self, pool: BrowserPool, assets: Assets) -> None:
        async with self._lock:
            if not self._passed and not self.failure:
                self.failure = await self._try(pool, assets)
                self._passed = not self.failure
        if self.failure:
            raise self.failure

    async def _try(self, pool: BrowserPool, assets: Assets) -> UnfitNode | None:
        for _ in range(_ATTEMPTS):
            try:
                report = await examine_browser(pool, assets)
            except (HarnessFault, Unscorable, ProtocolError, TimeoutError) as error:
                problem = f"its browser does not work: {error}"
                continue
            if not report["webgl"]:
                problem = f"its browser's WebGL {NO_WEBGL}"
                continue
            if missing := [name for name, drawn in report["fonts"].items() if not drawn]:
                log.warning(
                    "A node has no font for %s. `evalray doctor` there says what to install.", ", ".join(missing)
                )
            return None
        return UnfitNode(problem)
