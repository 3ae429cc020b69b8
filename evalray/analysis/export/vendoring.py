"""An app with copies of the outside files that it uses, and its addresses rewritten to name the copies."""

import html
import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from evalray.analysis.export.names import safe_name
from evalray.assets import Asset, Assets
from evalray.assets.asset import content_type_of
from evalray.core.keys import digest
from evalray.core.samples import App

FOLDER = "_libraries"
_MOST = 2000
_REDIRECTS = 10
_TEXT = re.compile(r".*\.(html?|css|[cm]?js|svg|json)", re.IGNORECASE | re.DOTALL)
_ADDRESS = re.compile(r"""(?:https?:|(?<=["'`(=]))//[\w.-]+(?:[^\s"'`<>()\\$]|\$(?!\{))*""")
_IMPORT = re.compile(r"""((?:\bfrom|\bimport)[\s(]{0,8}["'])((?:\.{0,2}/|https?:)[^"'\s]{1,2000})(?=["'])""")
_IMPORTING = re.compile(r"""(?:from|import)[\s(]*["'`]\Z""")
_CSS_LINK = re.compile(r"""((?:url\(|@import\s(?!\s*url))\s*["']?)(?!data:|#)([^"'()\s]{1,2000})""")
_TAG = re.compile(rf"<(?:script|link|img|audio|video)\b[^<>]*{FOLDER}/[^<>]*>", re.IGNORECASE)
# A rewritten copy has another digest, and a page that is opened from disk cannot pass a cross-origin check.
_GUARD = re.compile(r"""\s(?:integrity|crossorigin)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))?""", re.IGNORECASE)
_ENDINGS = {
    content_type_of(f"file{each}").partition(";")[0]: each
    for each in (".js", ".css", ".json", ".svg", ".png", ".jpg", ".wasm", ".woff2", ".ttf", ".mp3", ".wav")
}


def _kind(asset: Asset) -> str:
    return asset.content_type.partition(";")[0].replace("application/javascript", "text/javascript")


def _absolute(target: str, base: str = "https://") -> str:
    try:
        return urldefrag(urljoin(base, target)).url
    except ValueError:
        return ""


def _relative(path: str, holder: str) -> str:
    """It starts with a dot, as an import must."""
    way = quote(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{holder}")), safe="/@")
    return (way if way.startswith("../") else f"./{way}") + "/" * path.endswith("/")


def _mirrored(url: str) -> str:
    """Folders are kept, because libraries work out the addresses of the files beside them."""
    address = urlsplit(url)
    parts = [address.netloc, *unquote(address.path).split("/")]
    return "/".join([FOLDER, *(safe_name(each) for each in parts if each)])


@dataclass
class Vendored:
    files: dict[str, bytes] = field(default_factory=dict)
    libraries: dict[str, bytes] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # addresses that are left as they were


class _Copies:
    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self.found: dict[str, tuple[str, Asset]] = {}  # by the address asked for: the last one, and its answer
        self.missing: set[str] = set()
        self._paths: dict[str, str] = {}
        self._folders: set[str] = set()

    async def gather(self, wanted: dict[str, str]) -> None:
        """`wanted` has the kind of each address. Its style sheets' fonts and pictures are added."""
        waiting = list(wanted.items())
        for url, kind in waiting:
            if url in self.found or url in self.missing or len(self.found) >= _MOST:
                continue
            last, asset = url, await self._assets.resolve(url, kind)
            for _ in range(_REDIRECTS):
                if asset.location:
                    last, asset = asset.location, await self._assets.resolve(asset.location, kind)
            if asset.status != 200:
                self.missing.add(url)
                continue
            self.found[url] = last, asset
            if _kind(asset) == "text/css":
                links = (_absolute(each[2], last) for each in _CSS_LINK.finditer(asset.body.decode(errors="replace")))
                waiting += [(each, "Other") for each in links if each.startswith("http")]
        self._folders = {url[: at.end()] for url in self.found for at in re.compile("/").finditer(url, 8)}
        self._paths = {url: self._path(url, asset) for url, (_, asset) in self.found.items()}

    def _path(self, url: str, asset: Asset) -> str:
        path, ending = _mirrored(url), _ENDINGS.get(_kind(asset), "")
        typed = not ending or content_type_of(path).startswith(_kind(asset))
        alone = urlsplit(url).path.strip("/") and f"{url.partition('?')[0].rstrip('/')}/" not in self._folders
        if typed and alone and ("?" not in url or (asset.source == "package" and not asset.built)):
            return path
        return f"{path}-{digest(url.encode())[:8]}{ending}"

    def path(self, url: str) -> str | None:
        """Also of a folder, as in an import map or before a template's variable."""
        return self._paths.get(url) or (f"{_mirrored(url)}/" if url in self._folders else None)

    def library(self, url: str) -> bytes:
        (last, asset), own = self.found[url], self._paths[url]
        if not (pattern := {"text/css": _CSS_LINK, "text/javascript": _IMPORT}.get(_kind(asset))):
            return asset.body

        def local(link: re.Match[str]) -> str:
            path = self._paths.get(_absolute(link[2], last))
            return link[1] + _relative(path, own) + "".join(link[2].partition("#")[1:]) if path else link[0]

        return pattern.sub(local, asset.body.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def own_file(self, name: str, body: bytes, entry: str) -> bytes:
        if not self.found or not _TEXT.fullmatch(name):
            return body
        text = body.decode(errors="surrogateescape")

        def local(link: re.Match[str]) -> str:
            address = link[0].rstrip(".,;")
            path = self.path(_absolute(address)) or self.path(_absolute(html.unescape(address)))
            imported = _IMPORTING.search(text, max(0, link.start() - 20), link.start())
            # A script's other addresses count from the page that runs it.
            holder = entry if name.lower().endswith(("js", "json")) and not imported else name
            # The query stays, since a library such as MathJax reads its settings from its own address.
            return _relative(path, holder) + link[0][len(re.split("[?#]", address)[0]) :] if path else link[0]

        text = _TAG.sub(lambda tag: _GUARD.sub("", tag[0]), _ADDRESS.sub(local, text))
        return text.encode(errors="surrogateescape")


async def vendor(app: App, requested: dict[str, str], assets: Assets) -> Vendored:
    """`requested` is what the app asked for when it was used: the kind of each address."""
    wanted = {url: "Other" for url, asset in await assets.prefetch(app) if asset.source in ("package", "cdn")}
    copies = _Copies(assets)
    await copies.gather(wanted | requested)
    return Vendored(
        {name: copies.own_file(name, body, app.entry) for name, body in app.files.items()},
        {str(copies.path(url)): copies.library(url) for url in copies.found},
        sorted(copies.missing & requested.keys()),
    )
