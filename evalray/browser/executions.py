"""V8's own record of which parts of the app's scripts ran. It needs no change to the page."""

from collections import defaultdict
from dataclasses import dataclass, field

from evalray.browser.cdp import Json, Session
from evalray.browser.network import file_at
from evalray.core.samples import App

Span = tuple[int, int, bool]  # start and end in UTF-16 units, and whether it ran


@dataclass
class Executions:
    """Readings by a script's text. In one reading, an inner span overrides the one around it."""

    readings: dict[str, set[tuple[Span, ...]]] = field(default_factory=lambda: defaultdict(set))


class Profiler:
    def __init__(self, session: Session, app: App) -> None:
        self._session = session
        self._app = app
        self._readings: dict[str, set[tuple[Span, ...]]] = defaultdict(set)  # by V8's script id

    async def read(self) -> list[tuple[Span, ...]]:
        """The spans of each of the app's functions that ran since the last reading, its own first."""
        ran = []
        for script in (await self._session.send("Profiler.takePreciseCoverage"))["result"]:
            if file_at(self._app, script["url"]):
                functions = [
                    tuple((each["startOffset"], each["endOffset"], each["count"] > 0) for each in function["ranges"])
                    for function in script["functions"]
                ]
                self._readings[script["scriptId"]].add(tuple(span for spans in functions for span in spans))
                ran += [spans for spans in functions if any(span[2] for span in spans)]
        return ran

    async def report(self, into: Executions) -> None:
        """The debugger tells a script's text. It slows a page down, so it is on for this moment alone."""
        await self.read()
        if not self._readings:
            return
        parsed: list[Json] = []
        self._session.listeners["Debugger.scriptParsed"] = parsed.append
        await self._session.send("Debugger.enable")
        texts: dict[str, str] = {}
        for script in parsed:
            if readings := self._readings.pop(script["scriptId"], None):
                if script["hash"] not in texts:
                    reply = await self._session.send("Debugger.getScriptSource", scriptId=script["scriptId"])
                    texts[script["hash"]] = reply["scriptSource"]
                into.readings[texts[script["hash"]]] |= readings
        await self._session.send("Debugger.disable")
