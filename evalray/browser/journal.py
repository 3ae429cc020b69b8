"""Everything that happens to one app, across its tabs and loads, filed under the step that was running."""

from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

from evalray.core.keys import digest
from evalray.core.record import well_formed
from evalray.core.traces import LogLine, Request, TraceStep

MAX_LINES_OF_A_KIND = 100
MAX_REQUESTS = 500
MAX_TEXT = 2000
MAX_TROUBLES = 10


def clipped(text: str, limit: int = MAX_TEXT) -> str:
    """A page's text, fit to store."""
    return well_formed(text if len(text) <= limit else text[: limit - 1] + "…")


@dataclass(frozen=True)
class CaughtError:
    """An error that the engine threw in the app's own code, and that the page caught."""

    step: int
    text: str
    file: str  # of the app's source
    line: int
    places: tuple[tuple[str, int, int], ...]  # its stack in the served files: file, line and column
    sure: bool = False  # whether it is already known to be a fault


class Journal:
    def __init__(self) -> None:
        self.steps: list[TraceStep] = []
        self.logs: dict[tuple[str, str, int | None], LogLine] = {}  # a repeated line is kept once
        self.requests: dict[str, Request] = {}
        self.caught: dict[tuple[str, int], CaughtError] = {}
        self.refused_at: int | None = None  # the last step in which the page called a server that it cannot reach
        self.blobs: dict[str, bytes] = {}
        self.real_time: set[str] = set()
        self.typed: set[str] = set()  # into fields
        self.acting_on: str | None = None  # the running step's element, should the step never end
        self.last_typed: str | None = None  # the last text that a probe typed
        self.troubled = False  # whether the running step has met a new error or a missing file
        self._lines: Counter[str] = Counter()
        self._requested: Counter[tuple[str, bool] | None] = Counter()

    @property
    def step(self) -> int:
        """The number of the step that is running. It is added when it ends."""
        return len(self.steps)

    def add(self, **fields: object) -> TraceStep:
        self.steps.append(TraceStep.model_validate({"step": self.step, **fields}))
        self.troubled, self.acting_on = False, None
        return self.steps[-1]

    def was_typed(self, url: str) -> bool:
        """Whether the app took our text for an address. That nothing is there is no fault of its own."""
        texts = {url, url.removesuffix("/"), unquote(url).rpartition("/")[2]} - {""}
        return not self.typed.isdisjoint(texts)

    def keep(self, blob: bytes) -> str:
        name = digest(blob)
        self.blobs[name] = blob
        return name

    def log(self, kind: str, text: str, file: str | None = None, line: int | None = None) -> None:
        key = (kind, clipped(text), line)
        if key not in self.logs and self._lines[kind] < MAX_LINES_OF_A_KIND:
            self._lines[kind] += 1
            self.troubled |= kind in ("exception", "shader", "server", "no_route") and self._lines[kind] <= MAX_TROUBLES
            self.logs[key] = LogLine(step=self.step, kind=kind, text=key[1], file=file, line=line)

    def add_caught(self, error: CaughtError) -> None:
        key = (error.text, error.line)
        known = self.caught.get(key)
        if (error.sure and not known.sure) if known else len(self.caught) < MAX_LINES_OF_A_KIND:
            self.caught[key] = error

    def retract(self, kind: str, text: str, line: int | None) -> None:
        self.logs.pop((kind, clipped(text), line), None)

    def refused(self, url: str, source: str, detail: str) -> None:
        """The browser would not use the answer that it got."""
        if request := self.requests.get(url):
            self.troubled |= source == "not_found" != request.source
            self.requests[url] = request.model_copy(update={"source": source, "detail": clipped(detail)})

    def request(self, url: str, kind: str, status: int | None, source: str, detail: str) -> None:
        # Findings and `degraded` are read from failed requests, so no number of others crowds those out.
        failure = (source, kind == "Script") if source in ("not_found", "unavailable") else None
        if url not in self.requests and self._requested[failure] < MAX_REQUESTS:
            self._requested[failure] += 1
            self.troubled |= source == "not_found"
            self.requests[url] = Request(
                step=self.step,
                url=clipped(url),
                kind=kind,
                status=status,
                source=source,
                detail=clipped(detail),
            )
