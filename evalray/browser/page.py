"""One page in a browser context of its own, and the guards around it: a deadline, and crash detection."""

import asyncio
import base64
import contextlib
import json
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from evalray.assets import Assets
from evalray.browser.cdp import Json, ProtocolError, Session, seen
from evalray.browser.console import Console
from evalray.browser.executions import Profiler
from evalray.browser.journal import Journal
from evalray.browser.network import Network
from evalray.browser.process import Browser
from evalray.browser.scripts import Script
from evalray.browser.settings import VIEWPORT
from evalray.browser.watchdog import Watchdog
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable
from evalray.core.samples import App
from evalray.sandbox.exchange import Server

_JPEG = {"format": "jpeg", "quality": 60, "optimizeForSpeed": True}
_SKIP_SECONDS = 2
_BREATH_SECONDS = 0.02  # as BREATH in pace.js
_RESPITE_SECONDS = 0.7  # for a page whose tasks may never pause
_REPORTED = ("dialog", "download", "window", "exit", "device", "nan")


class Page:
    """The protocol's view of a tab. A spinning page answers nothing, so the deadline is kept out here."""

    console: Console
    network: Network
    profiler: Profiler

    def __init__(self, browser: Browser, context_id: str, target_id: str, session: Session, journal: Journal):
        self.session = session
        self.reports: list[tuple[str, str]] = []  # what left the page since the load
        self.documents = 0  # how many the main frame has shown
        self.downloads = 0  # navigations that ended as one
        self.spent = False  # whether the next load needs a new context, as after the app has used a database
        self.pointed = False  # whether the pointer is over the page
        self.scripts: set[Script] = set()  # those that every document gets, beside the runtime
        self._browser = browser
        self._context_id = context_id
        self._frame_id = target_id
        self._journal = journal
        self._world: int | None = None  # the main frame's JavaScript context
        self.watchdog = Watchdog(browser, session)
        self._loading: asyncio.Future[None] | None = None
        self._ahead = 0  # seconds by which the frames lead the real clock
        self._drawing = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        session.listeners |= {
            "Page.frameStartedLoading": self._on_started,
            "Page.frameStoppedLoading": self._on_stopped,
            "Page.frameNavigated": self._on_navigated,
            "Page.downloadWillBegin": self._on_download,
            "Page.javascriptDialogOpening": lambda _: self._accept_dialog(),
            "Runtime.executionContextCreated": self._on_world,
            "Runtime.executionContextsCleared": lambda _: setattr(self, "_world", None),
            "Runtime.bindingCalled": self._on_message,
        }
        browser.connection.browser.listeners["Target.targetCrashed"] = self._on_crash
        self._spawn(self._watch())

    @classmethod
    async def create(cls, browser: Browser, journal: Journal) -> "Page":
        root = browser.connection.browser
        async with asyncio.timeout(60):
            context = (await root.send("Target.createBrowserContext"))["browserContextId"]
            root.send("Browser.setDownloadBehavior", behavior="deny", browserContextId=context)
            root.send("Browser.grantPermissions", permissions=["clipboardSanitizedWrite"], browserContextId=context)
            target = await root.send(
                "Target.createTarget",
                url="about:blank",
                browserContextId=context,
                width=VIEWPORT[0],
                height=VIEWPORT[1],
                enableBeginFrameControl=browser.stepped,
            )
            attached = await root.send("Target.attachToTarget", targetId=target["targetId"], flatten=True)
        return cls(browser, context, target["targetId"], browser.connection.attach(attached["sessionId"]), journal)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._browser.connection.detach(self.session)
        if self._browser.spoilt:
            return  # it is closed next, and may be too busy to answer
        root = self._browser.connection.browser
        if root.listeners.pop("Fetch.requestPaused", None):
            root.send("Fetch.disable")
        with contextlib.suppress(HarnessFault, ProtocolError, TimeoutError):
            await asyncio.wait_for(root.send("Target.disposeBrowserContext", browserContextId=self._context_id), 10)

    def serve_workers(self, app: App, assets: Assets, server: Server | None) -> None:
        """Shared and service workers belong to no page, so the browser itself passes their requests on."""
        root = self._browser.connection.browser
        Network(root, app, assets, self._journal, server)
        root.send("Fetch.enable")

    async def navigate(self, url: str) -> None:
        self._on_started({"frameId": self._frame_id})
        reply = await self.session.send("Page.navigate", url=url)
        if "errorText" in reply:
            raise HarnessFault(f"the page did not open: {reply['errorText']}")
        await self.loaded()

    async def loaded(self) -> None:
        while self._loading:
            await asyncio.shield(self._loading)

    async def let_run(self, seconds: float) -> None:
        """Give work that keeps real time as much of it as it would have on an idle machine."""
        await self.network.quiet()
        await self._browser.let_run(seconds)

    async def draw(self) -> None:
        """Run one real frame without painting it. Only a stepped browser needs telling."""
        if self._browser.stepped:
            async with self._drawing:
                await self._frame(noDisplayUpdates=True)

    async def skip_ahead(self) -> None:
        """Run the browser's own animations to their end: one frame starts them, and the next comes much later."""
        await self.draw()
        self._ahead += _SKIP_SECONDS
        await self.draw()

    def _frame(self, **options: object) -> asyncio.Future[Json]:
        when = {"frameTimeTicks": (time.monotonic() + self._ahead) * 1000} if self._ahead else {}
        return self.session.send("HeadlessExperimental.beginFrame", **when, **options)

    async def capture(self) -> bytes:
        if not self._browser.stepped:
            return base64.b64decode((await self.session.send("Page.captureScreenshot", **_JPEG))["data"])
        async with self._drawing:
            for _ in range(20):  # the first frames after a load or a resize can come back empty
                frame = await self._frame(screenshot=_JPEG)
                if frame.get("screenshotData"):
                    return base64.b64decode(frame["screenshotData"])
        raise HarnessFault("the browser drew no screenshot")

    async def withdraw_pointer(self) -> None:
        """Or the next document would start with something hovered. The release hurries the move along."""
        self.pointed = False
        kinds = ("mouseMoved", "mouseReleased")
        replies = [self.session.send("Input.dispatchMouseEvent", type=kind, x=-1, y=-1) for kind in kinds]
        await self.drawing_until(asyncio.gather(*replies))

    async def drawing_until(self, done: Awaitable[Any], *, needs_a_frame: bool = False) -> None:
        """A pointer move is delivered only with a frame, unless other input follows it.

        The pauses between frames grow, or a busy machine would spend its time on frames that find nothing to deliver.
        """
        waited = asyncio.ensure_future(done)
        waited.add_done_callback(seen)  # a frame may fail first
        if needs_a_frame:
            await self.draw()
        pause = 0.01 if needs_a_frame else 1
        while not (await asyncio.wait([waited], timeout=pause))[0]:
            await self.draw()
            pause = min(2 * pause, 1)
        await waited

    def invoke(self, method: str, *args: object) -> asyncio.Future[Json]:
        """Call a method of our script. The source is always the same, so V8 compiles and tracks it once."""
        options = {"awaitPromise": True, "returnByValue": True}
        if self._world is None:
            return self.session.send(
                "Runtime.evaluate", expression=f"__evalray.{method}(...{json.dumps(args)})", **options
            )
        return self.session.send(
            "Runtime.callFunctionOn",
            functionDeclaration=f"(...args) => __evalray.{method}(...args)",
            executionContextId=self._world,
            arguments=[{"value": each} for each in args],
            **options,
        )

    def _on_world(self, event: Json) -> None:
        about = event["context"].get("auxData", {})
        if about.get("isDefault") and about.get("frameId") == self._frame_id:
            self._world = event["context"]["id"]

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _fail(self, failure: Exception) -> None:
        self.session.fail(failure)
        self._browser.spoilt |= isinstance(failure, Unscorable)
        if self._loading:
            self._loading.set_exception(self.session.failure or failure)
            self._loading.exception()  # marks it as seen, since nobody may be waiting
            self._loading = None

    def _on_crash(self, event: Json) -> None:
        if event["targetId"] != self._frame_id:
            return
        if event["status"] == "killed" and not self._browser.spoilt:
            self._fail(HarnessFault("the machine ended the page's process, perhaps for lack of memory"))
        else:
            limit = self._browser.settings.memory_mb
            self._fail(Unscorable(Outcome.APP_CRASHED, f"the page crashed or passed {limit} MB"))

    def _on_started(self, event: Json) -> None:
        if event["frameId"] == self._frame_id and not self._loading:
            self._loading = asyncio.get_running_loop().create_future()

    def _on_navigated(self, event: Json) -> None:
        self.documents += event["frame"]["id"] == self._frame_id

    def _on_stopped(self, event: Json) -> None:
        if event["frameId"] == self._frame_id and self._loading:
            self._loading.set_result(None)
            self._loading = None

    def _on_download(self, event: Json) -> None:
        self.downloads += 1
        self._report("download", event["suggestedFilename"])

    def _report(self, kind: str, detail: str) -> None:
        self.reports.append((kind, detail))
        if kind in _REPORTED:
            self._journal.log(kind, detail)

    def note_request(self, url: str) -> None:
        """The page called an outside server, which would have answered a person."""
        self._journal.refused_at = self._journal.step
        self._report("request", url)

    def note_call(self, url: str) -> None:
        """The page called its own server, which is an effect even if nothing shows."""
        self._report("request", url)

    def _accept_dialog(self) -> None:
        self.session.send("Page.handleJavaScriptDialog", accept=True)

    def _on_message(self, event: Json) -> None:
        message = json.loads(event["payload"])
        if "want" in message:
            self.watchdog.heard()  # the app's code may run next
            handlers: dict[str, Callable[[], Awaitable[int | None]]] = {
                "frame": self.draw,
                "network": self.network.quiet,
                "blocks": self.profiler.count_blocks,
                "breath": lambda: self.let_run(_BREATH_SECONDS),
                "respite": lambda: self.let_run(_RESPITE_SECONDS),
            }
            self._spawn(self._answer(message["id"], handlers.get(message["want"])))
        elif message["kind"] == "real_time":
            self._journal.real_time.add(message["detail"])
        elif message["kind"] == "limit":
            self._journal.log("limit", message["detail"])
        elif message["kind"] == "caught":
            self.console.note_caught(message["detail"])
        elif message["kind"] == "shader":
            self.console.note_shader(message["detail"])
        elif message["kind"] == "stored":
            self.spent = True
        else:
            self._report(message["kind"], message["detail"])

    async def _answer(self, question: int, handler: Callable[[], Awaitable[int | None]] | None) -> None:
        value = None
        try:
            if handler:
                value = await handler()
        except (HarnessFault, Unscorable):
            return  # the call that waits for this answer has failed in the same way
        except ProtocolError:
            await asyncio.sleep(0.01)  # a frame can be refused during a navigation; the page asks again
        self.watchdog.heard()
        self.invoke("answer", question, value)

    def _awaited(self) -> set[object]:
        """A page that waits for a request of ours owes us nothing."""
        return set() if self.network.busy else {each for each in (*self.session.waiting, self._loading) if each}

    async def _watch(self) -> None:
        failure = await self.watchdog.watch(self._awaited)
        if isinstance(failure, Unscorable) and not self._loading and await self.watchdog.is_responsive():
            failure = HarnessFault("a command went unanswered, although the page is responsive")
        self._fail(failure)
