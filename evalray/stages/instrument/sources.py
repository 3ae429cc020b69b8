"""The app's own JavaScript: script elements, inline handlers and script files, less any library."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser

from evalray.browser.origins import is_library_bundle, mapped_script
from evalray.core.samples import App

MAX_PARSED = 1_000_000  # characters of an app's code. A syntax tree takes up to 300 bytes for each.
_RUNS_AS_IS = re.compile(r"|module|(text|application)/(x-)?(java|ecma)script")
_NEEDS_COMPILING = re.compile(r"text/(babel|jsx|typescript)")
_HANDLER = re.compile(r"on(?!(line|off|boarding)$)[a-z]{3,}")  # less the words that are no event
_LIBRARY_PATH = re.compile(r"\.min\.m?js$|(^|/)(node_modules|vendor|bower_components)/")
_LIBRARY_BANNER = re.compile(r"\s*/\*(!|[^/]{0,300}@license)")
_FRAMEWORK_DATA = ("self.__next_f", "(self.__next_f")


@dataclass(frozen=True)
class ScriptSource:
    file: str
    line: int  # where its text starts
    text: str
    handler: str | None = None  # the attribute's name


class CompiledInPage(Exception):
    """The app's code is compiled in the browser, so what runs cannot be traced to its source."""


class _Scripts(HTMLParser):
    def __init__(self, file: str) -> None:
        super().__init__()
        self.found: list[ScriptSource] = []
        self._file = file
        self._script: list[str] | None = None
        self._line = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line = self.getpos()[0]
        named = dict(reversed(attrs))  # of two equal attributes, the first counts
        for name, value in named.items():
            if _HANDLER.fullmatch(name) and value and value.strip():
                self.found.append(ScriptSource(self._file, line, value, name))
        if tag == "script":
            kind = (named.get("type") or "").strip().lower()
            if _NEEDS_COMPILING.fullmatch(kind):
                raise CompiledInPage
            if "src" not in named and _RUNS_AS_IS.fullmatch(kind):
                self._script = []
                self._line = line + (self.get_starttag_text() or "").count("\n")

    def handle_data(self, data: str) -> None:
        if self._script is not None:
            self._script.append(data)

    def handle_endtag(self, tag: str) -> None:
        if self._script is not None:
            self.found.append(ScriptSource(self._file, self._line, "".join(self._script)))
            self._script = None

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """A browser reads "<![" as a comment up to the next ">". The inherited method raises on most."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1

    def finish(self) -> None:
        """A script that was cut off never runs, but it is still the app's code."""
        self.handle_data(self.rawdata)
        self.handle_endtag("script")


def parsing_cost(text: str) -> int:
    """Spaces are free, and a bundle's libraries have been turned into them."""
    return len(text) - text.count(" ")


def _is_library(path: str, text: str) -> bool:
    minified = len(text) > 20_000 and len(text) > 500 * (text.count("\n") + 1)
    return bool(_LIBRARY_PATH.search(path)) or (minified and bool(_LIBRARY_BANNER.match(text)))


def sources_in(path: str, body: bytes) -> list[ScriptSource]:
    """What a browser runs of a file that is served as it is."""
    found = []
    if path.endswith((".js", ".mjs")):
        found = [ScriptSource(path, 1, body.decode("utf-8-sig", "replace"))]
    elif path.endswith((".html", ".htm")):
        parser = _Scripts(path)
        parser.feed(re.sub(r"\r\n?", "\n", body.decode(errors="replace")))
        parser.finish()
        found = parser.found
    return [each for each in found if not _is_library(path, each.text)]


def own_sources(app: App) -> Iterator[ScriptSource]:
    """As they are served. In a bundle, the libraries are blanked out."""
    for path, body in app.files.items():
        if script := mapped_script(app, path):
            yield ScriptSource(path, 1, script.own_text())
        elif not is_library_bundle(app, path):
            yield from (each for each in sources_in(path, body) if not each.text.startswith(_FRAMEWORK_DATA))
