"""An app in a tab: load it afresh, let time pass, call into it and look at it."""

import asyncio
import json
import re
from dataclasses import dataclass, field
from typing import Any

from evalray.browser import scripts
from evalray.browser.assets import Assets
from evalray.browser.cdp import Json, ProtocolError
from evalray.browser.console import Console
from evalray.browser.executions import Executions, Profiler
from evalray.browser.journal import Journal
from evalray.browser.network import ORIGIN, Network, address_of
from evalray.browser.page import Page
from evalray.browser.pictures import Screenshot
from evalray.browser.process import Browser
from evalray.browser.settings import VIEWPORT
from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.samples import App

EPOCH_MS = 1_749_983_445_000  # 2025-06-15 10:30:45 UTC
MAX_DOM = 1_000_000
_MAX_NAVIGATIONS = 20  # in one step
_LATE_IMPORT_SECONDS = 0.03
_GONE = re.compile(r"context was destroyed|navigated or closed|find (default execution )?context|was collected")


class ScriptError(Exception):
    """A call into the page threw."""


@dataclass(frozen=True)
class Visit:
    """One attempt at one app: what its tabs need, and what they record."""

    browser: Browser
    assets: Assets
    app: App
    journal: Journal = field(default_factory=Journal)
    executions: Executions = field(default_factory=Executions)


class Tab:
    page: Page

    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self.now = 0.0  # page time since `load`, in milliseconds
        self.viewport = VIEWPORT
        self._virtual = visit.browser.settings.clock == "virtual"
        self._imports_late = self._source_has(rb"\bimport\s*\(")
        self._used = False
        self._document = 0

    async def __aenter__(self) -> "Tab":
        await self._open()
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if not error:
                await self.page.profiler.report(self.visit.executions)
        finally:
            await self.page.close()

    def _source_has(self, pattern: bytes) -> bool:
        return any(re.search(pattern, body) for body in self.visit.app.files.values())

    async def _open(self) -> None:
        visit, settings = self.visit, self.visit.browser.settings
        page = self.page = await Page.create(visit.browser, visit.journal)
        page.network = Network(page.session, visit.app, visit.assets, visit.journal)
        page.console = Console(page.session, visit.app, visit.journal)
        page.profiler = Profiler(page.session, visit.app)
        config = {
            "virtual": self._virtual,
            "stepped": visit.browser.stepped,
            "seed": settings.seed,
            "epoch": EPOCH_MS,
            "origin": ORIGIN,
            "inlineMotionHandlers": self._source_has(rb"(?i)on(animation|transition)(end|start|iteration)"),
        }
        send = page.session.send
        try:
            await asyncio.gather(
                send("Page.enable"),
                send("Runtime.enable"),
                send("Runtime.addBinding", name="__evalraySend"),
                send("Fetch.enable"),
                send("Profiler.enable"),
                send("Profiler.startPreciseCoverage", callCount=True, detailed=True),
                send("Emulation.setFocusEmulationEnabled", enabled=True),
                send("Emulation.setTimezoneOverride", timezoneId=settings.timezone),
                send("Emulation.setLocaleOverride", locale=settings.locale),
                send("Animation.setPlaybackRate", playbackRate=0 if self._virtual else 1),
                send("Page.setInterceptFileChooserDialog", enabled=True),
                send("Page.addScriptToEvaluateOnNewDocument", source=scripts.runtime(config)),
                self._set_viewport(VIEWPORT),
            )
        except BaseException:
            await page.close()
            raise

    async def load(self) -> None:
        """Start the app as a first-time visitor would: no storage, no history, the standard viewport."""
        if self._used and (not await self.call("retire") or ("stored", "") in self.page.reports):
            await self.page.profiler.report(self.visit.executions)
            await self.page.close()
            await self._open()
        elif self.viewport != VIEWPORT:
            await self._set_viewport(VIEWPORT)
        self._used = True
        self.now = 0.0
        self.page.reports.clear()
        self.page.console.errors.clear()
        await self.page.navigate(address_of(self.visit.app.entry))
        self.page.session.send("Page.resetNavigationHistory")
        await self.react()

    async def call(self, function: str, *args: object) -> Any:
        """Call a function of our script in the page. Returns None if the page went to another document."""
        expression = f"__evalray.call({json.dumps(function)}, {json.dumps(args)})"
        try:
            await self.page.loaded()
            self._document = self.page.documents
            reply = await self._evaluate(expression, awaitPromise=True)
        except ProtocolError as error:
            if not _GONE.search(str(error)):
                raise
            reply = {"leaving": True, "elapsed": 0}
        except ScriptError as error:
            if "the selector engine is needed" not in str(error):
                raise
            await self._evaluate(scripts.selector_engine())
            return await self.call(function, *args)
        self.now += reply["elapsed"]
        if reply["leaving"]:
            await self._follow()
        return reply.get("value")

    async def _follow(self) -> None:
        """The page is on its way to another document, unless the navigation comes to nothing."""
        for _ in range(400):
            await self.page.loaded()
            if self.page.documents != self._document:
                return
            await asyncio.sleep(0.005)

    async def _call_until_settled(self, function: str, until: float | None = None) -> None:
        for _ in range(_MAX_NAVIGATIONS):
            await self.call(function, *(() if until is None else (max(0, until - self.now),)))
            if self.page.documents == self._document:
                return
        raise Unscorable(Outcome.APP_HUNG, f"the page reloaded itself {_MAX_NAVIGATIONS} times in one step")

    async def react(self) -> None:
        """Let the page deal with a load or an input, with no time passing."""
        await self._call_until_settled("react")
        while self._imports_late:
            # Nothing in the page tells us that a module is on its way, so it gets a moment of real time.
            self.visit.journal.real_time.add("import")
            requests = self.page.network.requests
            await self.page.network.quiet()
            await asyncio.sleep(_LATE_IMPORT_SECONDS)
            if requests == self.page.network.requests:
                break

    async def advance(self, ms: float) -> None:
        await self._call_until_settled("advance", self.now + ms)

    async def _evaluate(self, expression: str, **options: object) -> Any:
        reply = await self.page.session.send("Runtime.evaluate", expression=expression, returnByValue=True, **options)
        if details := reply.get("exceptionDetails"):
            raise ScriptError(details.get("exception", {}).get("description", details["text"]))
        return reply["result"].get("value")

    async def peek(self, expression: str) -> Json | None:
        """The expression's primitive value, if V8 can prove that evaluating it changes nothing."""
        reply = await self.page.session.send("Runtime.evaluate", expression=expression, throwOnSideEffect=True)
        result = reply["result"]
        return {"value": result["value"]} if "exceptionDetails" not in reply and "value" in result else None

    async def _set_viewport(self, size: tuple[int, int]) -> None:
        self.viewport = size
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        await self.page.session.send("Emulation.setDeviceMetricsOverride", **metrics)

    async def resize(self, width: int, height: int) -> None:
        await self._set_viewport((width, height))
        await self.react()

    async def screenshot(self) -> Screenshot:
        await self.call("webgl.flush")
        await self.page.network.quiet()
        return Screenshot(await self.page.capture())

    async def dom(self) -> str:
        return str(await self._evaluate(f"document.documentElement?.outerHTML.slice(0, {MAX_DOM}) ?? ''"))
