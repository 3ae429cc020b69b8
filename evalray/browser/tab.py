"""An app in a tab: load it afresh, let time pass, call into it and look at it."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from evalray.assets import Assets
from evalray.browser import scripts, selector_engine
from evalray.browser.cdp import Json, ProtocolError
from evalray.browser.console import Console
from evalray.browser.executions import Executions, Profiler
from evalray.browser.journal import Journal
from evalray.browser.network import ORIGIN, Network, home_of
from evalray.browser.page import Page
from evalray.browser.pictures import Screenshot
from evalray.browser.process import Browser
from evalray.browser.scripts import Script
from evalray.browser.settings import VIEWPORT
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.samples import App
from evalray.sandbox.exchange import Server

EPOCH_MS = 1_749_983_445_000  # 2025-06-15 10:30:45 UTC
MAX_DOM = 1_000_000
_MAX_NAVIGATIONS = 20  # in one step
_LATE_IMPORT_SECONDS = 0.03
_MAX_IMPORT_DEPTH = 20
_WATCHING_SECONDS = 0.4
_GONE = re.compile(r"context was destroyed|navigated or closed|find (default execution )?context|was collected")
# Our functions that only read the page, so that their time is never the app's.
_READING = re.compile(
    r"(controls|inspect|outline|sample)\.|observe\.(?!linger)|reach\.(one|first|dropPoint)|handling\.(reach|selector)"
    r"|steps\.(texts|count|read|box|ticked|fileInput|basicLapses)"
)
# What an app must mention for us to pay for supporting it.
_FEATURES = {
    "animationHandlers": re.compile(rb"(?i)onanimation(end|start|iteration)"),
    # React lists the names of all its handlers in quotes.
    "transitionHandlers": re.compile(
        rb"""on(transition(?i:end|start)|Transition(?i:end|start|run|cancel)(Capture)?\b(?!["'`]\s*[,)\]]))"""
    ),
    "handlers": re.compile(rb"""\son[A-Za-z]+=["']"""),
    "declaredRoots": re.compile(rb"shadowrootmode"),
    "temporal": re.compile(rb"Temporal\.Now"),
    "lateImports": re.compile(rb"import\s*\("),
    "focusStyles": re.compile(rb":focus(-within)?\s*[\s>+~]\s*[.#\w]"),
    "integrity": re.compile(rb"integrity"),
    "detachedWorkers": re.compile(rb"SharedWorker|serviceWorker"),
    "asyncScripts": re.compile(rb"(?i)<script\s[^<>]*\basync"),
    "microphone": re.compile(rb"UserMedia|getDisplayMedia|AudioIn\b"),
    "speech": re.compile(rb"[Ss]peech(Synthesis|Recognition|Rec\b)|p5\.Speech"),
    "pickers": re.compile(rb"show(OpenFile|SaveFile|Directory)Picker|EyeDropper"),
    "refresh": re.compile(rb"http-equiv=.?[Rr]efresh"),
}


class ScriptError(Exception):
    """A call into the page threw."""


async def _reply(sent: Awaitable[Json]) -> Json | None:
    """None if the document went away."""
    try:
        return await sent
    except ProtocolError as error:
        if _GONE.search(str(error)):
            return None
        raise


async def _value(sent: Awaitable[Json]) -> Any:
    if not (reply := await _reply(sent)):
        return None
    if details := reply.get("exceptionDetails"):
        raise ScriptError(details.get("exception", {}).get("description", details["text"]))
    return reply["result"].get("value")


@dataclass(frozen=True)
class Visit:
    """One attempt at one app: what its tabs need, and what they record."""

    browser: Browser
    assets: Assets
    app: App
    journal: Journal = field(default_factory=Journal)
    executions: Executions = field(default_factory=Executions)
    server: Server | None = None
    async_in_place: tuple[str, ...] = ()  # the `src` of async scripts that do not wait for the parser
    second_try: bool = False  # whether a hang would be final


class Tab:
    page: Page

    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self.now = 0.0  # page time since `load`, in milliseconds
        self.work = 0.0  # what the page has counted over all loads
        self.viewport = VIEWPORT
        self._virtual = visit.browser.settings.clock == "virtual"
        texts = [*visit.app.files.values()]
        if visit.app.backend and visit.app.backend.relayed:  # its server may send pages that we have not seen
            texts += [visit.app.sources[path] for path in visit.app.client_sources]
        self._uses = {name: any(map(sign.search, texts)) for name, sign in _FEATURES.items()}
        self._used = False
        self._debugging = False
        self._document = 0
        self._reply: Json = {}  # to the last call

    async def __aenter__(self) -> "Tab":
        await self._open()
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if not error:
                await self.page.profiler.report(self.visit.executions)
        finally:
            await self.page.close()

    @property
    def moved_on(self) -> bool:
        """Whether the last call ended in another document."""
        return self.page.documents != self._document

    @property
    def disturbed(self) -> bool:
        """Whether the page could tell that the last wait ended, from the frame that was run for a reader."""
        return bool(self._reply.get("disturbed"))

    @property
    def runtime_config(self) -> Json:
        visit, settings = self.visit, self.visit.browser.settings
        return {
            "virtual": self._virtual,
            "stepped": visit.browser.stepped,
            "seed": settings.seed,
            "epoch": EPOCH_MS,
            "origin": ORIGIN,
            "built": bool(visit.app.sources),
            "server": visit.server is not None,
            "routes": list(visit.app.routes),
            "asyncInPlace": visit.async_in_place,
            **self._uses,
        }

    async def _open(self) -> None:
        visit, settings = self.visit, self.visit.browser.settings
        page = self.page = await Page.create(visit.browser, visit.journal)
        page.network = Network(page.session, visit.app, visit.assets, visit.journal, visit.server)
        page.network.on_refusal = page.note_request
        page.console = Console(page.session, visit.app, visit.journal)
        if relay := page.network.relay:
            relay.on_call, relay.on_error = page.note_call, page.console.errors.append
        page.profiler = Profiler(page.session, visit.app, page.watchdog.own_work)
        page.watchdog.strict = visit.second_try
        send = page.session.send
        if self._uses["refresh"]:
            visit.journal.real_time.add("refresh")
        if self._uses["integrity"]:
            send("Log.enable")
        if self._uses["detachedWorkers"]:
            page.serve_workers(visit.app, visit.assets, visit.server)
        try:
            await asyncio.gather(
                send("Page.enable"),
                send("Runtime.enable"),
                send("Runtime.addBinding", name="__evalraySend"),
                send("Fetch.enable"),
                send("Profiler.enable"),
                send("Emulation.setFocusEmulationEnabled", enabled=True),
                send("Emulation.setTimezoneOverride", timezoneId=settings.timezone),
                send("Emulation.setLocaleOverride", locale=settings.locale),
                send("Animation.setPlaybackRate", playbackRate=0 if self._virtual else 1),
                send("Page.setInterceptFileChooserDialog", enabled=True),
                send(
                    "Page.addScriptToEvaluateOnNewDocument",
                    source=scripts.runtime(self.runtime_config),
                    runImmediately=True,
                ),
                send("Profiler.startPreciseCoverage", callCount=True, detailed=True),
                self._set_viewport(VIEWPORT),
            )
            if self._debugging:
                await page.profiler.stop()
                await page.console.watch_throws()
        except BaseException:
            await page.close()
            raise

    async def load(self) -> None:
        """Start the app as a first-time visitor would: no storage, no history, the standard viewport."""
        if self.visit.server and await self.visit.server.reset():
            self.page.spent = True
        if self._used and (self.page.spent or not await self.call("retire")):
            await self.page.profiler.report(self.visit.executions)
            await self.page.close()
            if self.visit.server:  # the old page may have called it since
                await self.visit.server.reset()
            await self._open()
        elif self._used and self._uses["handlers"]:
            await self.page.profiler.identify_handlers()
        if self.page.pointed:
            await self.page.withdraw_pointer()
        if self.viewport != VIEWPORT:
            await self._set_viewport(VIEWPORT)
        self._used = True
        self.now = 0.0
        self.page.reports.clear()
        self.page.console.forget_errors()
        await self.page.navigate(home_of(self.visit.app))
        self.page.session.send("Page.resetNavigationHistory")
        await self.react()

    async def _install(self, script: Script) -> None:
        if script not in self.page.scripts:
            for needed in script.needs:
                await self._install(needed)
            self.page.scripts.add(script)
            source = scripts.installer(script)
            await self.page.session.send("Page.addScriptToEvaluateOnNewDocument", source=source, runImmediately=True)

    async def call(self, function: str, *args: object, script: Script | None = None) -> Any:
        """Call a function of the runtime, or of `script`. Returns None if the page went to another document.

        A script goes into this document and every later one at its first call, so other tabs never pay for it.
        """
        await self.page.loaded()
        if script:
            await self._install(script)
        self._document, downloads = self.page.documents, self.page.downloads
        try:
            async with self.page.watchdog.own_work() if _READING.match(function) else nullcontext():
                reply = await _value(self.page.invoke("call", function, args)) or {"leaving": True, "elapsed": 0}
        except ScriptError as error:
            if "the selector engine is needed" not in str(error):
                raise
            await self._evaluate(scripts.selector_engine(await selector_engine.source(self.visit.assets)))
            return await self.call(function, *args)
        self._reply = reply
        self.now += reply["elapsed"]
        self.work += reply.get("work", 0)
        if reply["leaving"]:
            await self._follow(downloads)
        return reply.get("value")

    async def _follow(self, downloads: int) -> None:
        """The page is on its way to another document, unless the navigation comes to nothing."""
        for _ in range(400):
            await self.page.loaded()
            if self.moved_on:
                return
            if self.page.downloads != downloads or await self._evaluate("window.__evalray?.leaving") is False:
                break
            await asyncio.sleep(0.005)
        await self._evaluate("if (window.__evalray) __evalray.leaving = false")
        await self.page.loaded()

    async def _call_until_settled(self, function: str, until: float | None = None) -> None:
        for _ in range(_MAX_NAVIGATIONS):
            await self.call(function, *(() if until is None else (max(0, until - self.now),)))
            if not self.moved_on and not self._reply["leaving"]:
                return await self._late_imports()
        raise Unscorable(Outcome.APP_HUNG, f"the page reloaded itself {_MAX_NAVIGATIONS} times in one step")

    async def _late_imports(self) -> None:
        """Nothing in the page tells us that a module is on its way, so it gets a moment of real time."""
        for _ in range(_MAX_IMPORT_DEPTH if self._uses["lateImports"] else 0):
            self.visit.journal.real_time.add("import")
            requests = self.page.network.requests
            await self.page.let_run(_LATE_IMPORT_SECONDS)
            if requests == self.page.network.requests:
                break

    async def call_isolated(self, script: Script, library: str) -> Any:
        """Run a library and then the script's function, with the real clock and none of the app's globals."""
        send = self.page.session.send
        frame = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        world = (await send("Page.createIsolatedWorld", frameId=frame))["executionContextId"]
        options = {"contextId": world, "awaitPromise": True, "returnByValue": True}
        async with self.page.watchdog.own_work():
            reply = await send("Runtime.evaluate", expression=f"{library}\n;({script.source})()", **options)
        if "exceptionDetails" in reply:
            raise HarnessFault(f"{script.path} failed: {reply['result'].get('description', '')[:300]}")
        return reply["result"]["value"]

    async def stop_counting(self) -> None:
        """Close this document's coverage, before running a large script of our own in it."""
        await self.page.profiler.report(self.visit.executions)
        await self.page.profiler.stop()
        self.page.spent = True

    @asynccontextmanager
    async def debugging(self) -> AsyncIterator[None]:
        """Loads in here feed `page.console.take_thrown`. They have a context of their own, which counts no coverage."""
        self._debugging = self.page.spent = True
        try:
            yield
        finally:
            self._debugging, self.page.spent, self.page.console.muted = False, True, False

    async def react(self) -> None:
        """Let the page deal with a load or an input, with no time passing."""
        await self._call_until_settled("react")

    async def advance(self, ms: float) -> None:
        await self._call_until_settled("advance", self.now + ms)
        if self.visit.browser.settings.visible:
            await self.call("webgl.flush")
            await asyncio.sleep(_WATCHING_SECONDS)

    async def _evaluate(self, expression: str) -> Any:
        return await _value(self.page.session.send("Runtime.evaluate", expression=expression, returnByValue=True))

    async def peek(self, expression: str) -> Json | None:
        """The expression's primitive value, if V8 can prove that evaluating it changes nothing."""
        reply = await _reply(self.page.session.send("Runtime.evaluate", expression=expression, throwOnSideEffect=True))
        if reply and "exceptionDetails" not in reply and "value" in reply["result"]:
            return {"value": reply["result"]["value"]}
        return None

    async def _set_viewport(self, size: tuple[int, int]) -> None:
        self.viewport = size
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        await self.page.session.send("Emulation.setDeviceMetricsOverride", **metrics)

    async def resize(self, width: int, height: int) -> None:
        await self._set_viewport((width, height))
        await self.react()

    async def screenshot(self) -> Screenshot:
        if await self.call("pose"):
            await self.page.skip_ahead()
        await self.page.network.quiet()
        async with self.page.watchdog.own_work():
            return Screenshot(await self.page.capture())

    async def screenshot_was_noticed(self) -> bool:
        """A screenshot takes a real frame. Ask right after one whether that frame told the page anything."""
        return bool(await self._evaluate("__evalray.deliveries") != self._reply.get("deliveries"))

    async def dom(self) -> str:
        async with self.page.watchdog.own_work():
            return str(await self._evaluate(f"document.documentElement?.outerHTML?.slice(0, {MAX_DOM})") or "")
