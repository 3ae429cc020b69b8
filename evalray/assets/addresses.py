"""Reads what a CDN address asks for. Nothing here touches the disk or the registry."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from evalray.assets import tables
from evalray.assets.asset import BINARY, JAVASCRIPT, NotFound, Unavailable, content_type_of
from evalray.assets.specs import Spec, split_spec, version_order

_CDNJS = "cdnjs.cloudflare.com/ajax/libs/"
_MODULE_HOST_SERVICE = re.compile(
    r"\*?(gh|github\.com|jsr|jsr\.io|@jsr|pr|pkg\.pr\.new|pin|node|embed|-)/|\+|(run|tsx|build)?$"
    r"|.*/(es20\d\d|esnext)/.*\.mjs$|@?[^@]+@\d{4}-\d\d?-\d\d?(/|$)"
)
# For these packages' bare names, esm.sh gives a style sheet.
_STYLE_SHEETS = {
    "@unocss/reset": "tailwind.css",
    "inter-ui": "inter.css",
    "modern-normalize": "modern-normalize.css",
    "normalize.css": "normalize.css",
    "reset-css": "reset.css",
}
_JSX_RUNTIME = re.compile(r"/jsx(-dev)?-runtime$")
_ROLES: dict[str, Literal["import", "code"]] = {"import": "import", "code": "code"}
_MAX_URL_LENGTH = 4096
_MAX_COMBINED = 20


@dataclass(frozen=True)
class AssetAddress:
    host: str
    path: str  # decoded, without its first slash
    query: dict[str, str]

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError as error:
            raise Unavailable(f"not a URL: {error}") from error
        if parts.scheme not in ("http", "https") or not parts.hostname or len(url) > _MAX_URL_LENGTH:
            raise Unavailable(f"not a web address of at most {_MAX_URL_LENGTH} characters")
        host = parts.hostname if port in (None, 80, 443) else f"{parts.hostname}:{port}"
        path = re.sub("/+", "/", unquote(parts.path)).removeprefix("/")
        return cls(host, path, dict(parse_qsl(parts.query, keep_blank_values=True)))


@dataclass(frozen=True)
class NpmFile:
    """A file on a host that serves all of npm. An empty path asks for the package's default file."""

    host: Literal["jsdelivr", "unpkg", "esm.sh"]
    spec: Spec
    path: str
    query: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Combined:
    parts: tuple[NpmFile, ...]


@dataclass(frozen=True)
class HostedFile:
    """A file that a host keeps in its own layout, and the places in npm where the same file may be."""

    places: tuple[tuple[Spec, str], ...]
    complete: bool  # whether the host has nothing but these, so that a miss is a 404


@dataclass(frozen=True)
class EsModule:
    """A package's entry point as an ES module, with esm.sh's options."""

    spec: Spec
    path: str
    deps: tuple[Spec, ...] = ()
    external: tuple[str, ...] = ()  # imports left to the page's import map; "*" means all
    # Set in the addresses that we write ourselves: another module's import, or the code of the file `path`.
    role: Literal["import", "code"] | None = None


@dataclass(frozen=True)
class PlayCdn:
    version: str
    plugins: tuple[str, ...]


Target = NpmFile | Combined | HostedFile | EsModule | PlayCdn


def locate(address: AssetAddress) -> Target:
    """Raises `Missing` when the address alone settles that there is no answer."""
    known = tables.hosts()
    host, path = known.same_as.get(address.host, address.host), address.path
    place = f"{host}/{path}"
    if mirror := next((prefix for prefix in known.cdnjs_mirrors if place.startswith(prefix)), None):
        return _on_mirror(place.removeprefix(mirror))
    if copy := _routed(place):
        return copy
    match host:
        case "cdn.jsdelivr.net":
            return _on_jsdelivr(path)
        case "unpkg.com":
            return _on_unpkg(path, address.query)
        case "cdnjs.cloudflare.com":
            return _on_cdnjs(place)
        case "esm.sh" | "esm.run" | "cdn.skypack.dev":
            return _on_module_host(path, address.query)
        case "raw.esm.sh":
            return _on_module_host(path, {"raw": ""})
        case "cdn.tailwindcss.com":
            return _on_play_cdn(path, address.query)
    raise Unavailable(f"no package stands for this address on {address.host}")


def _routed(place: str) -> HostedFile | None:
    for route in tables.hosts().route:
        if match := route.match.fullmatch(place):
            if route.gone:
                raise NotFound(route.gone)
            files = (file.format_map(match.groupdict("")) for file in route.files)
            return HostedFile(tuple(_guess(file) for file in files), route.complete)
    return None


def _guess(text: str) -> tuple[Spec, str]:
    """Other hosts are not bound by npm's rules for names, so breaking them proves nothing."""
    try:
        return split_spec(text)
    except NotFound as invalid:
        raise Unavailable(str(invalid)) from invalid


def _on_jsdelivr(path: str) -> Target:
    service, _, rest = path.partition("/")
    if service == "npm" and rest.endswith("/+esm"):
        return EsModule(*split_spec(rest.removesuffix("/+esm")))
    if service == "npm":
        return NpmFile("jsdelivr", *split_spec(rest))
    parts = rest.split(",")
    if service == "combine" and len(parts) <= _MAX_COMBINED and all(p.startswith("npm/") for p in parts):
        return Combined(tuple(NpmFile("jsdelivr", *split_spec(part.removeprefix("npm/"))) for part in parts))
    raise Unavailable(f"no package stands for this address under jsDelivr's /{service}")


def _on_unpkg(path: str, query: dict[str, str]) -> Target:
    if "meta" in query or not path or path.startswith("browse/"):
        raise Unavailable("unpkg's own pages and listings are in no package")
    spec, file = split_spec(path)
    spec = Spec(spec.name.lower(), spec.wanted)
    is_module = "module" in query and content_type_of(file) in (JAVASCRIPT, BINARY)
    return EsModule(spec, file) if is_module else NpmFile("unpkg", spec, file, query)


def _on_cdnjs(place: str) -> HostedFile:
    parts = place.removeprefix(_CDNJS).split("/", 2)
    if not place.startswith(_CDNJS) or len(parts) < 3 or not parts[2]:
        raise Unavailable("cdnjs keeps files under /ajax/libs/LIBRARY/VERSION/")
    name, version, file = parts
    catalogue = tables.cdnjs()
    if name in catalogue.absent:
        raise NotFound(f"cdnjs has no library {name}")
    library = catalogue.libraries.get(name)
    if library is None:
        names = dict.fromkeys([name.lower(), name.lower().removesuffix(".js")])
        folders, complete = catalogue.usual_folders, False
    else:
        names, folders = {library.package: None}, library.folders
        complete = library.since is not None and version_order(version) >= version_order(library.since)
    places = tuple(_guess(f"{n}@{version}/{f'{folder}/{file}'.lstrip('/')}") for n in names for folder in folders)
    if not places[0][0].exact:
        raise Unavailable(f"cdnjs has no ranges or tags, and {version} is not a version that npm could have")
    return HostedFile(places, complete)


def _on_mirror(rest: str) -> HostedFile:
    """A mirror may keep more than cdnjs does, so a miss there is never a 404."""
    try:
        return replace(_routed(_CDNJS + rest) or _on_cdnjs(_CDNJS + rest), complete=False)
    except NotFound as absent:
        raise Unavailable(f"{absent}, but its mirrors may differ") from absent


def _on_module_host(path: str, query: dict[str, str]) -> Target:
    path = re.sub(r"^(v\d+|stable)/", "", path)
    # An import map's prefix must end in a slash, so esm.sh also takes `name@1&option/path`.
    if inline := re.fullmatch(r"([^&]*)&([^/]*)(.*)", path):
        path, query = inline[1] + inline[3], query | dict(parse_qsl(inline[2], keep_blank_values=True))
    # A JSX compiler appends its runtime's path to the address that it is given, query and all.
    if query and (runtime := _JSX_RUNTIME.search("=".join(last := [*query.items()][-1]).removesuffix("="))):
        query = dict([*query.items()][:-1]) | {last[0].removesuffix(runtime[0]): last[1].removesuffix(runtime[0])}
        path += runtime[0]
    role = _ROLES.get(query.get("evalray", ""))
    if role is None and _MODULE_HOST_SERVICE.match(path):
        raise Unavailable("this is the host's own build or service, not a package's entry point")
    if unsupported := {"alias", "css", "meta", "worker"} & query.keys():
        raise Unavailable(f"esm.sh's option {min(unsupported)} is not reproduced")
    spec, file = split_spec(path.removeprefix("*"))
    if query.get("path"):
        file = split_spec(f"{spec.name}/{query['path'].lstrip('/')}")[1]
    file = file or _STYLE_SHEETS.get(spec.name, "")
    if role is None and (spec.name, file) == ("react", "jsx-dev-runtime"):
        raise Unavailable("esm.sh builds this for development, which is not reproduced")
    if role is None and ("raw" in query or content_type_of(file) not in (JAVASCRIPT, BINARY)):
        if "module" in query:
            raise Unavailable("esm.sh's option module is not reproduced")
        return NpmFile("esm.sh", spec, file)
    deps = tuple(split_spec(dep)[0] for dep in _listed(query.get("deps", "")))
    external = ("*",) if path.startswith("*") else _listed(query.get("external", ""))
    return EsModule(spec, file.rstrip("/"), deps, external, role)


def _on_play_cdn(path: str, query: dict[str, str]) -> PlayCdn:
    known = tables.tailwind()
    version = path.rstrip("/") or known.version
    if not re.fullmatch(r"3\.\d+\.\d+", version):
        raise Unavailable("only version 3 of Tailwind's Play CDN is reproduced")
    plugins = {plugin.partition("@")[0] for plugin in _listed(query.get("plugins", ""))}
    if unknown := plugins - known.plugins.keys():
        raise Unavailable(f"the Play CDN's plugin {min(unknown)} is not reproduced")
    return PlayCdn(version, tuple(sorted(plugins)))


def _listed(text: str) -> tuple[str, ...]:
    return tuple(sorted({item.strip() for item in text.split(",")} - {""}))
