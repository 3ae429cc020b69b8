"""The viewer's routes: its static files, and the JSON that its pages ask for."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from evalray.analysis.across import open_runs
from evalray.assets.asset import content_type_of
from evalray.browser.serving import HttpRequest, HttpResponse, LoopbackServer
from evalray.core.cells import plain
from evalray.core.outcomes import HarnessFault, UsageError
from evalray.storage.store import Store
from evalray.viewer import gallery, sample, standings, workbench
from evalray.viewer.live import LiveApps, port_of
from evalray.viewer.redrawing import Redrawing
from evalray.viewer.run import RunView, SampleKey, Values
from evalray.viewer.votes import Votes

STATIC = Path(__file__).parent / "static"
_PAGES = ("/", "/samples", "/sample", "/live", "/task", "/vote", "/sql")
_FILES = {f"/static/{path.relative_to(STATIC).as_posix()}": path for path in STATIC.rglob("*.*")}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src http://*.localhost{port}; frame-ancestors 'none'; form-action 'none'; base-uri 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_READS: dict[str, Callable[[RunView, Values], object]] = {
    "/api/overview": standings.overview,
    "/api/leaderboard": standings.standings,
    "/api/causes": standings.causes,
    "/api/facets": gallery.facets,
    "/api/gallery": gallery.gallery,
    "/api/tasks": gallery.task_list,
    "/api/task": gallery.side_by_side,
    "/api/sample": sample.sample,
    "/api/rows": sample.rows,
    "/api/text": sample.text,
    "/api/diff": sample.diff,
    "/api/spec": sample.spec,
}


@contextmanager
def serving(store: Store, votes: Path, port: int = 0) -> Iterator[str]:
    """Serve the viewer, and give its address with the token."""
    with (
        closing(LiveApps()) as live,
        closing(_Viewer(store, live, Votes(votes, live))) as viewer,
        # Pages and static files are the same for every store. All that they show comes from /api.
        LoopbackServer(viewer, port=port, public={*_PAGES, *_FILES}, guests=live) as server,
    ):
        yield server.address


def _warm(run: RunView) -> None:
    with suppress(UsageError):  # the page will ask again, and show it
        standings.standings(run, {})


class _Viewer:
    def __init__(self, store: Store, live: LiveApps, votes: Votes) -> None:
        self._store = store
        self._live = live
        self._votes = votes
        self._redrawing = Redrawing()
        self._runs: dict[tuple[str | None, bool], RunView] = {}
        self._lock = threading.Lock()
        self._idle = threading.Condition()
        self._in_flight = 0  # requests
        self._closing = False
        # The first page is the slowest, so it is worked out while the user opens the address.
        self._warming = threading.Thread(target=_warm, args=[self._run(self._run(None).reader.run_id)])
        self._warming.start()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with self._working():
            answer = self._post(request) if request.method == "POST" else self._get(request)
        return answer if isinstance(answer, HttpResponse) else HttpResponse.json(plain(answer))

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._idle:
            if self._closing:
                raise HarnessFault("The viewer is ending.")
            self._in_flight += 1
        try:
            yield
        finally:
            with self._idle:
                self._in_flight -= 1
                self._idle.notify_all()

    def _streamed(self, first: bytes, rest: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
        """Only the making of a piece is work, so that a long or stalled download does not hold up the viewer's end."""
        piece = first
        with closing(rest):
            while piece:
                yield piece
                with self._working():
                    piece = next(rest, b"")

    def close(self) -> None:
        """A reader cannot be closed during a query, so this waits for those that have begun."""
        with self._idle:
            self._closing = True
            self._redrawing.stop()
            self._idle.wait_for(lambda: not self._in_flight)
        self._warming.join()
        for run in list(self._runs.values()):
            run.reader.close()

    def _get(self, request: HttpRequest) -> object:
        run_id = request.query.get("of") or request.query.get("run")  # `of` is a sample's own run, under run=all
        match path := request.path:
            case _ if path in _PAGES:
                policy = {"Content-Security-Policy": _POLICY.format(port=port_of(request.host))}
                return HttpResponse((STATIC / "index.html").read_bytes(), "text/html; charset=utf-8", headers=policy)
            case _ if path in _FILES:
                return HttpResponse(_FILES[path].read_bytes(), content_type_of(path))
            case _ if path in _READS:
                return _READS[path](self._run(run_id), request.query)
            case "/api/screenshot":
                digest = request.query.get("digest", "")
                return sample.screenshot(
                    self._redrawing.jpeg(digest) or self._run(run_id).reader.evidence(digest), digest
                )
            case "/api/redrawn":
                return self._redrawing.digests(self._run(run_id), SampleKey.named_by(request.query))
            case "/api/examples":
                return workbench.examples()
            case "/api/live":
                return self._live.address(self._run(run_id), SampleKey.named_by(request.query), request.host)
            case "/api/lacking":
                return self._live.lacking(request.query.get("app", ""))
            case "/api/ballot":
                pinned = self._run(self._run(run_id).reader.run_id)
                return self._votes.ballot(pinned, request.query.get("task"), request.host)
        return HttpResponse.refusal(404, "The viewer has no such page.")

    def _post(self, request: HttpRequest) -> object:
        run_id = request.query.get("run")
        match request.path:
            case "/api/sql":
                return workbench.shown(self._run(run_id, confined=True).reader, request.json())
            case "/api/csv":
                pieces = workbench.csv(self._run(run_id, confined=True).reader, request.json())
                first = next(pieces)  # now, so that a wrong query is refused with its reason
                return HttpResponse(self._streamed(first, pieces), "text/csv; charset=utf-8")
            case "/api/vote":
                return self._votes.vote(request.json())
            case "/api/undo":
                return self._votes.undo(request.json())
        return HttpResponse.refusal(404, "The viewer takes no such request.")

    def _run(self, run_id: str | None, *, confined: bool = False) -> RunView:
        key = run_id or None, confined
        with self._lock:
            if key not in self._runs:
                self._runs[key] = RunView(open_runs(self._store, key[0], confined=confined))
            return self._runs[key]
