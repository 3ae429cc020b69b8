"""Finds the outside addresses that an app's files, and the modules that they import, will ask for.

This reads text, not syntax, so it also finds addresses in comments. One too many costs a download.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

from evalray.assets import tables
from evalray.assets.asset import CSS, JAVASCRIPT, Asset, content_type_of
from evalray.core.samples import App

MAX_LINKS = 2000  # any others are answered when the page asks for them
_TEXT_FILE = re.compile(r".*\.(html?|svg|css|json|[cm]?[jt]sx?|vue|svelte|astro)", re.IGNORECASE)
_URL = re.compile(r"""(?:https?:|(?<=["'`(=]))//([\w.-]+)[^\s"'`<>()\\]*""")
_TAG = re.compile(r"<(script|link)\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<![\w-])(src|href|rel|type)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""", re.IGNORECASE)
_IMPORT_MAP = re.compile(r"<script\b[^<>]*importmap[^<>]*>([^<]*)", re.IGNORECASE)
_IMPORT = re.compile(r"""(?:from|import)[\s(]{0,8}["']([^"'\s]{1,2000})["']""")
_CSS_LINK = re.compile(r"""(?:url\(|@import\s(?!\s*url))\s*["']?([^"'()\s]{1,2000})""")
_REMOTE = re.compile(r"(https?:)?//", re.IGNORECASE)


class Link(NamedTuple):
    url: str
    kind: str
    module: bool = False


@dataclass
class LinkScanner:
    """The links in one app's own files, and the import map through which its libraries find theirs."""

    links: list[Link] = field(default_factory=list)
    import_map: list[tuple[str, str]] = field(default_factory=list)

    def follow(self, link: Link, asset: Asset) -> list[Link]:
        """What the browser asks for next, once it has this answer."""
        if asset.location:
            return [link._replace(url=asset.location)]
        found = [Link(late.url, "Other") for late in tables.hosts().late_load if late.match.match(asset.detail)]
        if link.module and "javascript" in asset.content_type:
            found += self.imports(asset.body.decode(errors="replace"), link.url)
        elif asset.content_type.startswith("text/css"):
            # What lies beside a file from a package came with that package.
            found += _css_links(asset.body.decode(errors="replace"), link.url if asset.source == "cdn" else "")
        return found

    def imports(self, code: str, base: str) -> Iterator[Link]:
        for match in _IMPORT.finditer(code):
            for target in self._mapped(match[1]):
                if url := _remote(target, base):
                    yield Link(url, "Script", module=True)

    def _mapped(self, specifier: str) -> list[str]:
        """All that a specifier can mean. An app may have several pages and scopes, each with its own map."""
        matches = [
            (key, target + specifier.removeprefix(key))
            for key, target in self.import_map
            if key == specifier or (key.endswith("/") and specifier.startswith(key))
        ]
        if not matches:
            return [specifier] if re.match(r"\.{0,2}/|https?:", specifier) else []
        longest = max(len(key) for key, _ in matches)
        return [target for key, target in matches if len(key) == longest and _REMOTE.match(target)]


def scan_links(app: App) -> LinkScanner:
    texts = [body.decode(errors="replace") for path, body in app.source.items() if _TEXT_FILE.fullmatch(path)]
    found = LinkScanner(import_map=list(islice((entry for text in texts for entry in _import_map(text)), MAX_LINKS)))
    found.links = _first(link for text in texts for link in chain(found.imports(text, ""), _tag_links(text)))
    named = {link.url for link in found.links}
    mentioned = (link for text in texts for link in _cdn_strings(text))
    found.links += _first(link for link in mentioned if not named & {link.url, html.unescape(link.url)})
    return found


def _first(links: Iterable[Link]) -> list[Link]:
    kept: dict[Link, None] = {}
    for link in links:
        kept[link] = None
        if len(kept) == MAX_LINKS:
            break
    return list(kept)


def _import_map(text: str) -> Iterator[tuple[str, str]]:
    for source in _IMPORT_MAP.findall(text):
        try:
            parsed = json.loads(source)
            sections = [parsed.get("imports", {}), *parsed.get("scopes", {}).values()]
            entries = [entry for section in sections for entry in section.items()]
        except (ValueError, AttributeError, RecursionError):
            continue  # the browser rejects such a map too
        yield from ((key, target) for key, target in entries if isinstance(target, str))


def _tag_links(text: str) -> Iterator[Link]:
    for tag, inside in (match.groups() for match in _TAG.finditer(text)):
        attributes = {name.lower(): html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(inside)}
        if tag.lower() == "script" and (url := _remote(attributes.get("src", ""), "")):
            yield Link(url, "Script", module=attributes.get("type") == "module")
        elif "stylesheet" in attributes.get("rel", "") and (url := _remote(attributes.get("href", ""), "")):
            yield Link(url, "Stylesheet")


def _css_links(css: str, base: str) -> Iterator[Link]:
    for target in _CSS_LINK.findall(css):
        if url := _remote(target, base):
            yield Link(url, _kind(url))


def _cdn_strings(text: str) -> Iterator[Link]:
    """Any other mention of a CDN. Of a template, the folder before the first variable fetches the package."""
    for match in _URL.finditer(text):
        fixed, variable, _ = match[0].rstrip(".,;").partition("${")
        url = _remote(fixed[: fixed.rfind("/") + 1] if variable else fixed, "")
        if url and match[1] in tables.hosts().cdns:
            yield Link(url, _kind(url), module=True)  # for all we know, it is passed to import()


def _kind(url: str) -> str:
    content_type = content_type_of(url.partition("?")[0])
    families = {"image": "Image", "font": "Font", "audio": "Media", "video": "Media"}
    exact = {JAVASCRIPT: "Script", CSS: "Stylesheet"}
    return exact.get(content_type) or families.get(content_type.partition("/")[0], "Other")


def _remote(target: str, base: str) -> str | None:
    """The absolute address, unless it is one of the app's own files or is only known at run time."""
    try:
        url = urldefrag(urljoin(base, target.strip())).url
    except ValueError:
        return None
    if "${" in url or not _REMOTE.match(url):
        return None
    return f"https:{url}" if url.startswith("//") else url
