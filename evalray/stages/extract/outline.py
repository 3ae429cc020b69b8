"""What a page loads and holds, and where a tag can be added to it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from evalray.stages.extract.blocks import safe_path
from evalray.stages.extract.markup import CLOSES, TAG

_TOKEN = re.compile(rf"<!--|{TAG}", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_REMOTE = re.compile(r"[a-z][\w+.-]*+:|//", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|^[ \t]*+//[^\n]*+", re.DOTALL | re.MULTILINE)
_SKELETON = ("html", "head", "body", "meta", "title")


@dataclass
class PageOutline:
    files: dict[str, list[str]] = field(default_factory=lambda: {"css": [], "js": []})  # local ones
    inline_size: dict[str, int] = field(default_factory=lambda: {"css": 0, "js": 0})  # less comments
    remote_scripts: list[str] = field(default_factory=list)
    links: set[str] = field(default_factory=set)  # every local address in a tag
    elements: set[str] = field(default_factory=set)  # less the skeleton
    end_tags: dict[str, int] = field(default_factory=dict)  # where the last of each name starts

    @property
    def compiles_jsx(self) -> bool:
        return any("babel" in address.lower() for address in (*self.remote_scripts, *self.files["js"]))


def outline(page: str) -> PageOutline:
    found = PageOutline()
    position = 0
    while token := _TOKEN.search(page, position):
        name, position = (token["tag"] or "!--").lower(), token.end()
        if token["slash"]:
            found.end_tags[name] = token.start()
            continue
        if token["tag"] and name not in _SKELETON:
            found.elements.add(name)
            _note_address(found, name, token["attributes"])
        if name in CLOSES and name != "pre" and not token[0].endswith("/>"):
            close = CLOSES[name].search(page, position)
            if name in ("script", "style"):
                content = page[position : close.start() if close else None]
                found.inline_size["js" if name == "script" else "css"] += code_size(content)
            position = close.end() if close else len(page)
    return found


def code_size(code: str) -> int:
    """Characters other than comments and white space, so that a placeholder counts for nothing."""
    return sum(map(len, _COMMENT.sub("", code).split()))


def _note_address(found: PageOutline, element: str, written: str) -> None:
    attributes = {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(written)}
    address = (attributes.get("src") or attributes.get("href") or "").strip()
    if _REMOTE.match(address):
        if element == "script":
            found.remote_scripts.append(address)
    elif path := safe_path(unquote(re.split("[?#]", address)[0])):
        found.links.add(path)
        if element == "script":
            found.files["js"].append(path)
        elif element == "link" and "stylesheet" in attributes.get("rel", "").lower():
            found.files["css"].append(path)
