"""Prepares a back end, starts it once, and finds its page."""

import posixpath
import re
import shlex
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from evalray.assets.pip import PYTHON
from evalray.browser.network import address_of
from evalray.core.origins import ORIGIN, origin_of
from evalray.core.outcomes import Outcome, Unscorable, UsageError
from evalray.core.samples import Address, App, Backend, Launch
from evalray.core.traces import Trace
from evalray.sandbox.back_end import BackEnd, NeverListened
from evalray.sandbox.container import HOME, KILLED, LimitPassed, run_to_files
from evalray.sandbox.exchange import ServerReply
from evalray.sandbox.installed import Installed
from evalray.sandbox.running_app import RunningApp
from evalray.sandbox.server_faults import needed_outside, without_marks
from evalray.stages.build.log import tidy
from evalray.stages.build.output import MAX_OUTPUT_MB
from evalray.stages.build.run import Build
from evalray.stages.build.servers.crawl import crawl, visit
from evalray.stages.build.servers.plan import PAGES, ServerPlan
from evalray.stages.extract.projects import as_served

_EVERY_ROUTE = ("",)  # the routes of an app whose server sends its pages
_MAX_GUESSES = 8
_SETUP_FACTOR = 3  # times the time that it has to listen
_NAMES_ITS_PORT = re.compile(rb"//(?:localhost|127\.0\.0\.1):\d")
_FOR_THE_BROWSER = re.compile(r"(^|/)(static|public|client|frontend|assets|www|templates|views)/")
_VENDORED = re.compile(r"\.min\.js$|(^|/)(vendor|lib|libs|admin)/")
_OLD_PYTHON = re.compile(
    r"(?:from|module) '(?:collections|inspect|asyncio|cgi)'|No module named '(?:distutils|imp|cgi|pkg_resources)'"
)
_NOT_INSTALLED = re.compile(r"Could not locate the bindings|Missing binding|\.node['\"]|NODE_MODULE_VERSION|EROFS")
_WRITES_OUTSIDE = re.compile(r"\b(?:ENOENT|EACCES): .*, mkdir '/(?!sandbox/|tmp/)|Read-only file system")
_NEW_NODE = re.compile(r"ERR_UNKNOWN_BUILTIN_MODULE|No such built-in module")
_NEEDS_A_SECRET = re.compile(
    r"^.*(?:Error|Exception).*(?:api[ _]?key|client[ _]?(?:id|secret))", re.IGNORECASE | re.MULTILINE
)
_LACKS_A_MODULE = re.compile(r"\b(?:ImportError|SyntaxError|ModuleNotFoundError|AttributeError: module)\b")
_LIBRARY_FRAME = re.compile(r'^ *File "(?!/sandbox/app/).*\n(?: {4}.*\n)*', re.MULTILINE)


async def host(plan: ServerPlan, launch: Launch, installed: Installed, front_end: App | None) -> Build:
    return await _hosted(plan, launch, installed, front_end, partial(_site, plan, front_end))


async def host_built(plan: ServerPlan, launch: Launch, installed: Installed, client: App) -> Build:
    """A framework's own server makes the pages, and `client` has their scripts."""

    async def site(server: BackEnd) -> App:
        url, home = await visit(server, address_of(client.entry))
        _require_home(home)
        pages = await crawl(server, url, home, links=False, known=client.files) or {f"{client.entry}index.html": b""}
        return client.model_copy(update={"files": client.files | pages, "backend": Backend(relayed=tuple(pages))})

    return await _hosted(plan, launch, installed, None, site)


async def _hosted(
    plan: ServerPlan,
    launch: Launch,
    installed: Installed,
    front_end: App | None,
    site: Callable[[BackEnd], Awaitable[App]],
) -> Build:
    try:
        files = await _prepared(plan, launch, installed, _with_built_site(plan.files, front_end))
        with tempfile.TemporaryDirectory(prefix="evalray-") as folder:
            server = BackEnd(launch, files, installed, Path(folder))
            try:
                app = await site(server)
            finally:
                await server.close()
    except NeverListened as end:
        return _failure(end.reason, end.output, launch)
    except Unscorable as end:
        return Build(outcome=end.outcome, log=end.reason)
    relayed = app.backend.relayed if app.backend else ()
    routes = (*app.routes, *(f"^{re.escape(prefix)}" for prefix in launch.proxies if not relayed))
    backend = Backend(files=files, launch=launch, relayed=relayed)
    return Build(app=app.model_copy(update={"backend": backend, "routes": routes}))


def _with_built_site(files: Mapping[str, bytes], front_end: App | None) -> dict[str, bytes]:
    """A server may insist on the folder that it serves in production."""
    if not front_end:
        return dict(files)
    manifests = [path for path, data in files.items() if path.endswith("package.json") and b'"build"' in data]
    folders = [
        path.removesuffix("package.json") + ("build" if b"react-scripts" in files[path] else "dist")
        for path in manifests
    ]
    built = {
        f"{folder}/{name}": data for folder in folders if folder not in files for name, data in front_end.files.items()
    }
    return dict(files) | built


async def _prepared(
    plan: ServerPlan, launch: Launch, installed: Installed, files: dict[str, bytes]
) -> dict[str, bytes]:
    """The files that every start begins with, such as a database with its tables."""
    limits = _SETUP_FACTOR * launch.seconds, MAX_OUTPUT_MB << 20
    for step in plan.setup:
        line = f"sh -c {shlex.quote(step)} || [ $? -ne {KILLED} ] || exit {KILLED}"  # it may fail
        with suppress(LimitPassed):  # a seed script that never closes its database
            files = (await run_to_files(installed.layout(launch, files), launch.root, line, *limits))[2] or files
    if not plan.install:
        return files
    try:
        status, output, left = await run_to_files(installed.layout(launch, files), "", plan.install, *limits)
    except LimitPassed as passed:
        raise NeverListened(f"was not installed: the command {passed}", "") from None
    if status:
        raise NeverListened(f"was not installed: `{plan.install[:200]}` ended with status {status}", output)
    return left


async def _site(plan: ServerPlan, front_end: App | None, server: BackEnd) -> App:
    url, home = await visit(server, f"{ORIGIN}/")
    if front_end:
        return front_end
    sources, entry = plan.files, ""
    if not _is_page(home) and home.status < 500:
        if any(_NAMES_ITS_PORT.search(data) for path, data in sources.items() if path.endswith((".html", ".js"))):
            with suppress(Unscorable):  # a page that is opened by itself, and calls the server
                page = as_served({path: data for path, data in sources.items() if not path.endswith(".py")})
                return page.model_copy(
                    update={"sources": sources, "client_sources": _client_sources(sources, page.files)}
                )
        for guess in _guesses(plan):
            if _is_page((found := await visit(server, address_of(guess)))[1]):
                (url, home), entry = found, guess
                break
        else:
            if not any(path.endswith(PAGES) for path in sources) and not (home.is_html and home.status == 200):
                raise Unscorable(Outcome.NO_APP, "the server shows no page, and none of the answer's files is one")
    _require_home(home)
    files = await crawl(server, url, home, links=True) or {"index.html": b""}
    own, backend = _client_sources(sources, files), Backend(relayed=tuple(files))
    return App(files=files, entry=entry, sources=sources, client_sources=own, routes=_EVERY_ROUTE, backend=backend)


def _require_home(home: ServerReply) -> None:
    if home.fault and home.fault.kind == "refused":
        raise Unscorable(Outcome.UNSUPPORTED, f"the server needs the network for its home page: {home.fault.detail}")
    if 300 <= home.status < 400:
        raise Unscorable(Outcome.UNSUPPORTED, f"the home page redirects to {home.header('location')[:200]}")


def _is_page(reply: ServerReply) -> bool:
    return reply.status == 200 and reply.is_html and b"<" in reply.body


def _guesses(plan: ServerPlan) -> list[str]:
    pages = sorted((path for path in plan.files if path.endswith(".html")), key=lambda path: "index" not in path)
    static = (
        name
        for path in pages
        if "templates/" not in path
        for name in (posixpath.basename(path), "/".join(path.split("/")[-2:]))
    )
    return list(dict.fromkeys([*plan.pages, *static]))[:_MAX_GUESSES]


def _client_sources(sources: Mapping[str, bytes], served: Mapping[str, bytes]) -> tuple[str, ...]:
    bodies = set(served.values())

    def counts(path: str) -> bool:
        if path.endswith((".html", ".htm")):
            return True
        is_script = path.endswith((".js", ".mjs")) and not _VENDORED.search(path) and b"require(" not in sources[path]
        return is_script and (sources[path] in bodies or bool(_FOR_THE_BROWSER.search(path)))

    return tuple(filter(counts, sources))


def _failure(reason: str, output: str, launch: Launch) -> Build:
    """It is the app's, unless the server met something of ours."""
    log = tidy(_LIBRARY_FRAME.sub("", without_marks(output)).encode(), HOME)
    causes = {
        "it needs the network, or another server": needed_outside(output),
        "it needs a key for an outside service": _NEEDS_A_SECRET.search(log),
        "it needs a package's install script, or to write among its packages": _NOT_INSTALLED.search(log),
        "it writes outside its own folder": _WRITES_OUTSIDE.search(output),
        "it needs a newer Node.js": _NEW_NODE.search(log),
        f"its packages are too old for {PYTHON}": _OLD_PYTHON.search(log),
        _substituted(launch): launch.substitutes,
    }
    if cause := next((cause for cause, holds in causes.items() if holds), None):
        return Build(outcome=Outcome.UNSUPPORTED, log=f"{reason}; {cause}:\n{log}".strip())
    return Build(log=f"{reason}:\n{log}" if log else reason)


def _substituted(launch: Launch) -> str:
    return f"for lack of what it asks for, the server was given {', '.join(launch.substitutes)}"


def note_on_substitutes(app: App, trace: Trace) -> str | None:
    """What a reader of the score must know. Raises `Unscorable` if the server may have failed for that reason."""
    if not (app.backend and (launch := app.backend.launch) and launch.substitutes):
        return None
    if failed := next(
        (log.text for log in trace.logs if log.kind == "server" and _LACKS_A_MODULE.search(log.text)), None
    ):
        raise Unscorable(Outcome.UNSUPPORTED, f"{_substituted(launch)}, and then {failed}")
    return _substituted(launch)


async def app_at(address: Address) -> App:
    """Raises `UsageError` if the address shows no page."""
    server, parts = RunningApp(address), urlsplit(address.url)
    url, home = await visit(server, ORIGIN + (parts.path or "/") + f"?{parts.query}" * bool(parts.query))
    if 300 <= home.status < 400:
        target = home.header("location")[:200]
        advice = "Give that address instead." if origin_of(target) not in ("", ORIGIN) else "It never arrives."
        raise UsageError(f"{address.url} redirects to {target}. {advice}")
    if home.status < 500 and not (home.status < 300 and home.is_html):
        raise UsageError(f"{address.url} shows no page: it answers {home.status} {home.header('content-type')[:50]}.")
    files = await crawl(server, url, home, links=False) or {"index.html": b""}
    backend = Backend(address=address, relayed=tuple(files))
    return App(files=files, entry=unquote(parts.path).removeprefix("/"), routes=_EVERY_ROUTE, backend=backend)
