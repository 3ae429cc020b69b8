"""V8's own record of which parts of the app's scripts ran. It needs no change to the page.

V8 knows a script by a number. The debugger tells its text, but only while its document is around.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from itertools import compress

from evalray.browser.cdp import Json, ProtocolError, ReplyTooLarge, Session
from evalray.browser.network import file_at
from evalray.browser.origins import is_library_bundle, mapped_script
from evalray.core.samples import App

Span = tuple[int, int, bool]  # start and end in UTF-16 units, and whether it ran
Reading = tuple[Span, ...]  # an inner span overrides the one around it

_MAX_SPANS = 500_000  # that one tab keeps, and that one app does
_MAX_UNREAD = 20_000  # functions
_UNKNOWN: Reading = ((0, 0, True),)  # stands for code that ran, of which the reading was lost


@dataclass
class Executions:
    """Readings by a script's text or, where its document went too soon, by its file and length."""

    readings: dict[str, set[Reading]] = field(default_factory=lambda: defaultdict(set))
    by_length: dict[tuple[str, int], set[Reading]] = field(default_factory=lambda: defaultdict(set))
    incomplete: bool = False  # whether there were too many to keep
    blocks: int = 0  # how often blocks of code ran, libraries included

    def spans(self) -> int:
        return sum(len(each) for some in (*self.readings.values(), *self.by_length.values()) for each in some)


@dataclass
class _Script:
    file: str
    length: int
    is_handler: bool
    text: str | None = None
    sought: bool = False
    readings: set[Reading] = field(default_factory=set)
    functions: set[Reading] = field(default_factory=set)  # the readings' parts


class Profiler:
    def __init__(self, session: Session, app: App, own_work: Callable[[], AbstractAsyncContextManager[None]]) -> None:
        self.blocks = 0  # since the last report
        self._session = session
        self._own_work = own_work
        self._app = app
        self._scripts: dict[str, _Script] = {}  # by V8's number
        self._texts: dict[str, str] = {}  # by V8's hash
        self._parsed: dict[str, str] | None = None  # hashes by V8's number, while the debugger is on
        self._counting = True
        self._unread: deque[Reading] = deque(maxlen=_MAX_UNREAD)
        self._spans = 0
        self._incomplete = False
        session.listeners["Debugger.paused"] = lambda _: self._resume()

    async def read(self) -> list[Reading]:
        """The spans of each of the app's functions that ran since the last reading, its own first."""
        await self._take()
        ran = list(self._unread)
        self._unread.clear()
        return ran

    async def count_blocks(self) -> int:
        """How often blocks of code have run, since the last report."""
        await self._take()
        return self.blocks

    async def identify_handlers(self) -> None:
        """For a document that is about to go. Inline handlers are often of one length, so they need their text."""
        await self._take()
        async with self._own_work():
            if self._unknown_handlers():
                with suppress(ProtocolError):
                    await self._ask_elements()
            if self._unknown_handlers():
                await self._identify()

    def _unknown_handlers(self) -> dict[str, _Script]:
        return {number: each for number, each in self._scripts.items() if each.is_handler and not each.sought}

    async def _ask_elements(self) -> None:
        """Those still in the page spare us the debugger, after which V8 compiles every script again."""
        unknown, send = self._unknown_handlers(), self._session.send
        lengths = sorted({each.length for each in unknown.values()})
        reply = await send("Runtime.evaluate", expression=f"__evalray.inlineHandlers({lengths})", silent=True)
        if "exceptionDetails" in reply:
            return
        listed = await send("Runtime.getProperties", objectId=reply["result"]["objectId"], ownProperties=True)
        items = [each["value"] for each in listed["result"] if each["name"].isdigit()]
        asked = [send("Runtime.getProperties", objectId=each["objectId"], ownProperties=True) for each in items[1::2]]
        for text, about in zip(items[::2], await asyncio.gather(*asked), strict=True):
            for each in about.get("internalProperties", ()):
                if each["name"] == "[[FunctionLocation]]" and (
                    script := unknown.get(each["value"]["value"]["scriptId"])
                ):
                    script.text, script.sought = text["value"], True

    async def report(self, into: Executions, *, going_on: bool = False) -> None:
        """If the document is `going_on`, the debugger stays on: turning it off ends V8's counting of branches."""
        await self._take()
        into.blocks, self.blocks = into.blocks + self.blocks, 0
        into.incomplete |= self._incomplete or into.spans() > _MAX_SPANS
        if into.incomplete:
            return
        if not all(script.sought for script in self._scripts.values()):
            async with self._own_work():
                await self._identify(stay=going_on)
        for script in self._scripts.values():
            if script.text is None:
                into.by_length[script.file, script.length] |= script.readings
            else:
                into.readings[script.text] |= script.readings

    async def stop(self) -> None:
        self._counting = False
        await self._session.send("Profiler.stopPreciseCoverage")

    async def _take(self) -> None:
        if not self._counting:
            return
        try:
            async with self._own_work():
                reply = await self._session.send("Profiler.takePreciseCoverage")
        except ReplyTooLarge:
            self._incomplete = True
            self._unread.append(_UNKNOWN)
            return
        for found in reply["result"]:
            if url := found["url"]:
                self.blocks += sum(each["count"] for function in found["functions"] for each in function["ranges"])
            # A script can rename itself with a sourceURL comment. Ours have no name.
            if not (file := file_at(self._app, url) if "://" in url else url):
                continue
            if is_library_bundle(self._app, file):
                continue
            # The first reading starts with the whole script, which has a name only if it is a handler.
            outermost = found["functions"][0]
            first = _Script(file, outermost["ranges"][0]["endOffset"], is_handler=bool(outermost["functionName"]))
            script = self._scripts.setdefault(found["scriptId"], first)
            functions = [
                tuple((each["startOffset"], each["endOffset"], each["count"] > 0) for each in function["ranges"])
                for function in self._holding_own_code(file, found["functions"])
            ]
            self._keep(script, functions)
            ran = [spans for spans in functions if any(span[2] for span in spans)]
            self._unread += self._own(file, ran)

    def _holding_own_code(self, file: str, functions: list[Json]) -> list[Json]:
        if not (script := mapped_script(self._app, file)):
            return functions
        own = script.offsets[script.places[:, 0] >= 0]
        starts = own.searchsorted([each["ranges"][0]["startOffset"] for each in functions])
        ends = own.searchsorted([each["ranges"][0]["endOffset"] for each in functions])
        return list(compress(functions, starts < ends))

    def _keep(self, script: _Script, functions: list[Reading]) -> None:
        """A reading in which every function ran as it had before adds nothing."""
        if not self._incomplete and not script.functions.issuperset(functions):
            script.functions.update(functions)
            script.readings.add(reading := tuple(span for spans in functions for span in spans))
            self._spans += len(reading)
            self._incomplete = self._spans > _MAX_SPANS

    def _own(self, file: str, functions: list[Reading]) -> list[Reading]:
        """A bundle also holds the framework, which runs on every event."""
        if script := mapped_script(self._app, file):
            return [spans for spans in functions if script.place(spans[0][1] - 1)]
        return functions

    def _on_parsed(self, event: Json) -> None:
        if self._parsed is not None:
            self._parsed[event["scriptId"]] = event["hash"]

    async def _identify(self, *, stay: bool = False) -> None:
        """The debugger slows a page down, so it is on for this moment alone, unless it is to `stay`."""
        if self._parsed is None:
            self._parsed = {}
            self._session.listeners["Debugger.scriptParsed"] = self._on_parsed
            await self._session.send("Debugger.enable")
        for number, script in self._scripts.items():
            if script.text is None and (hashed := self._parsed.pop(number, None)):
                with suppress(ProtocolError):  # its document has gone
                    if hashed not in self._texts:
                        reply = await self._session.send("Debugger.getScriptSource", scriptId=number)
                        self._texts[hashed] = reply["scriptSource"]
                    script.text = self._texts[hashed]
        if not stay:
            self._parsed = None
            await self._session.send("Debugger.disable")
        for script in self._scripts.values():
            script.sought = True

    def _resume(self) -> None:
        """The app has a `debugger` statement."""
        self._session.send("Debugger.resume")
