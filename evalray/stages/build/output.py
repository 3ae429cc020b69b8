"""The app that a finished build left behind. The project's own code wrote it, so none of it is trusted."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pydantic import ValidationError

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.record import Record, well_formed
from evalray.core.samples import App, Backend, CodeMap
from evalray.sandbox.sandbox import Sandbox
from evalray.stages.build.plan import BuildPlan
from evalray.stages.build.routes import client_routes, exact_routes, page_routes
from evalray.stages.build.source_maps import code_map
from evalray.stages.extract.listing import SCRIPT_ENDINGS

MAX_OUTPUT_MB = 128
_MAX_MAP_BYTES = 128 * 2**20
_NOT_SHIPPED = re.compile(r"\.(test|spec|stories|config|d)\.\w+$|(^|/)(__\w+__|tests?)/|(^|/)setup(Tests|Proxy)\.")
_PATH_REWRITE = re.compile(r"""pathRewrite["']?: *+\{\s*+["']\^(/[\w/-]*+)["']: *+["']([\w/-]*+)["']""")
_OF_THE_SERVER = re.compile(r"(^|[/.+])server[./]")
_USE_CLIENT = re.compile(rb"""^\s*["']use client["']""", re.MULTILINE)


class _BuildReport(Record):
    base: str
    served: bool = False
    routes: tuple[re.Pattern[str], ...] = ()
    paths: tuple[str, ...] = ()  # routes as a router declares them
    proxies: dict[str, str] = {}


def built_app(box: Sandbox, plan: BuildPlan) -> App:
    """Raises `Unscorable` if there is no site to visit."""
    written = dict(box.files("out"))
    report = _report(written.get("report.json"))
    if report.served and plan.tool == "astro":
        raise Unscorable(Outcome.UNSUPPORTED, "an Astro project with a server adapter needs its own runtime")
    base = f"{unquote(report.base).strip('/')}/".lstrip("/")
    site = {base + name.removeprefix("site/"): path for name, path in written.items() if name.startswith("site/")}
    files = _read({name: path for name, path in site.items() if not name.endswith(".map")})
    if not report.served and f"{base}index.html" not in files:
        raise Unscorable(Outcome.BUILD_FAILED, "the build made no index.html, so the site has no home page")
    maps = {}
    for name in files:
        path = site.get(f"{name}.map") if name.endswith((".js", ".mjs")) else None
        if path and path.stat().st_size <= _MAX_MAP_BYTES and (found := code_map(path.read_bytes(), plan)):
            maps[name] = found
    folder = _server_files(box, plan) if report.served else None
    listed = (*(route.pattern for route in report.routes), *exact_routes(base, report.paths))
    routes = listed if report.served else client_routes(plan.sources)
    return App(
        files=files,
        entry=base,
        sources=plan.sources,
        client_sources=_client_sources(plan, maps),
        maps=maps,
        routes=(*routes, *page_routes(files)),
        backend=Backend(files=folder, packages=plan.packages, sandbox=box.confined) if folder else None,
    )


def dev_proxies(box: Sandbox, plan: BuildPlan) -> dict[str, str]:
    """The path prefixes that the dev server would pass to a back end, each with what it is rewritten to."""
    settings = (data for path, data in plan.files.items() if re.search(r"setupProxy\.|proxy\.conf", path))
    rewrites = (found for data in settings for found in _PATH_REWRITE.findall(data.decode(errors="replace")))
    return dict(rewrites) | _report(dict(box.files("out")).get("report.json")).proxies


def _server_files(box: Sandbox, plan: BuildPlan) -> dict[str, bytes]:
    """Next.js's source maps are large, and its errors are not traced through them."""
    paths = {name: path for name, path in box.files("app") if plan.tool != "next" or not name.endswith(".map")}
    return _read(paths) | plan.manifests


def _report(path: Path | None) -> _BuildReport:
    with suppress(ValidationError):
        if path and path.stat().st_size < 2**20:
            return _BuildReport.model_validate_json(path.read_bytes())
    raise Unscorable(Outcome.BUILD_FAILED, "the build ended before it had made the site")


def _read(paths: Mapping[str, Path]) -> dict[str, bytes]:
    kept = {well_formed(name): path for name, path in sorted(paths.items())}
    if sum(path.stat().st_size for path in kept.values()) > MAX_OUTPUT_MB * 2**20:
        raise Unscorable(Outcome.UNSUPPORTED, f"the built site is larger than {MAX_OUTPUT_MB} MiB")
    return {name: path.read_bytes() for name, path in kept.items()}


def _client_sources(plan: BuildPlan, maps: Mapping[str, CodeMap]) -> tuple[str, ...]:
    """What is in a bundle, and what was written for the browser though nothing imports it."""
    bundled = {source for each in maps.values() for source in each.sources}
    folders = {each.removeprefix(plan.root).partition("/")[0] for each in bundled} | {"src"}

    def counts(path: str) -> bool:
        own = path.removeprefix(plan.root)
        if not path.startswith(plan.root) or _NOT_SHIPPED.search(own):
            return False
        if own.startswith("public/") or own.endswith(".html"):
            return own.endswith((".js", ".mjs", ".html"))
        if plan.tool == "next":
            return own.endswith(SCRIPT_ENDINGS) and bool(_USE_CLIENT.search(plan.sources[path]))
        if _OF_THE_SERVER.search(own) and plan.tool in ("nuxt", "sveltekit", "angular"):
            return False
        if plan.tool == "astro":
            return own.endswith(".astro")
        return own.endswith(SCRIPT_ENDINGS) and own.partition("/")[0] in folders

    return tuple(path for path in plan.sources if path in bundled or counts(path))
