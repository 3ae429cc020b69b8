"""Where HTML ends in a longer text. Fences and tags inside scripts, comments and attributes do not end it."""

import re
from dataclasses import dataclass
from enum import IntEnum

TAG = r"""<(?P<slash>/?)(?P<tag>[a-z][\w:-]*+)(?P<attributes>(?:[^<>"'`]++|"[^"`]*+"|'[^'`]*+')*+)>"""
# A tag must follow, which tells a page from prose that mentions a doctype.
DOCUMENT = (
    r"(?:<!doctype\s++html[^<>]*+>\s*+(?:<html\b[^<>]*+>\s*+)?|<html\b[^<>]*+>\s*+)"
    r"<(?!html)[a-z!/]"
)

_TOKEN = re.compile(
    rf"(?P<comment><!--)|(?P<doctype><!doctype\s++html)|{TAG}|(?P<fence>`{{3,}}+|~{{3,}}+)(?P<label>\w*+)",
    re.IGNORECASE,
)
_TOKEN_START = re.compile("[<`~]")  # far quicker to search for
_OPAQUE = ("script", "style", "textarea", "pre")
_OPENS = {name: re.compile(rf"<{name}\b", re.IGNORECASE) for name in _OPAQUE} | {"!--": re.compile("<!--")}
CLOSES = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in _OPAQUE} | {"!--": re.compile("-->")}
_ESCAPED_CLOSE = re.compile(r"<\\/script", re.IGNORECASE)
_FENCED_DRAFT = re.compile(rf"```html\s*+{DOCUMENT}", re.IGNORECASE)
_ANY_DRAFT = re.compile(rf"(?:```html\s*+|^){DOCUMENT}", re.IGNORECASE | re.MULTILINE)
_LINE_END = re.compile(r"[ \t]*+(?:\r?\n|\Z)")
_SPACE = re.compile(r"\s*+")
_CONTAINERS = ("div", "svg", "main", "section", "form", "table", "ul", "button")


class Ending(IntEnum):
    """From worst to best."""

    CUT_OFF = 0
    CLOSED = 1  # the model ended it, though not with </html>
    COMPLETE = 2


@dataclass(frozen=True)
class Extent:
    end: int
    resume: int  # where prose goes on
    ending: Ending
    is_document: bool


class SearchableText:
    """A text that remembers its searches, so that looking far ahead from many places costs one pass."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._searches: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    def find(self, pattern: re.Pattern[str], start: int, before: int | None = None) -> re.Match[str] | None:
        searched_from, match = self._searches.get(pattern, (start + 1, None))
        if start < searched_from or (match and match.start() < start):
            match = pattern.search(self.text, start)
            self._searches[pattern] = (start, match)
        return match if match and (before is None or match.start() < before) else None

    def indent_before(self, position: int) -> int | None:
        """The start of the line, if only indentation lies between it and `position`."""
        while position and self.text[position - 1] in " \t\ufeff":
            position -= 1
        return position if not position or self.text[position - 1] == "\n" else None

    def ends_line(self, position: int) -> bool:
        return bool(_LINE_END.match(self.text, position))

    def after_space(self, position: int) -> int:
        space = _SPACE.match(self.text, position)
        assert space
        return space.end()


def measure_markup(source: SearchableText, start: int, fence: str = "") -> Extent:
    """The extent of the HTML at `start`, which `fence` opened if there is one."""
    return _Scan(source, start, fence).run()


class _Scan:
    def __init__(self, source: SearchableText, start: int, fence: str) -> None:
        self._source = source
        self._start = self._position = self._last_tag_end = start
        self._fence = fence
        self._is_document = False
        self._has_html_tag = False
        self._body_end: int | None = None
        self._html_end: int | None = None
        self._open_containers = 0
        self._in_unclosed_element = False
        self._in_inner_fence = False

    def run(self) -> Extent:
        while start := _TOKEN_START.search(self._source.text, self._position):
            token = _TOKEN.match(self._source.text, start.start())
            self._position = (token or start).end()
            if token and (extent := self._on_fence(token) if token["fence"] else self._on_markup(token)):
                return extent
        return self._stop_at(len(self._source.text))

    def _on_fence(self, token: re.Match[str]) -> Extent | None:
        line_start = self._source.indent_before(token.start())
        label = token["label"].lower()
        if self._html_end is None:
            follows_tag = self._source.text[token.start() - 1] == ">"
            if label == "html" and self._source.ends_line(token.end()) and len(token["fence"]) >= len(self._fence):
                return self._stop_at(token.start())
            if (line_start is None and not follows_tag) or not token["fence"].startswith(self._fence or "```"):
                return None
            if self._in_inner_fence or (label and self._is_document and self._body_end is None):
                self._in_inner_fence = not self._in_inner_fence  # Markdown that the page displays
                return None
        if label or not self._fence:
            return self._stop_at(token.start())
        end = token.start() if line_start is None else max(line_start, self._start)
        return Extent(end, token.end(), self._ending(is_closed=True), self._is_document)

    def _on_markup(self, token: re.Match[str]) -> Extent | None:
        if self._in_unclosed_element:
            return None
        name = "!--" if token["comment"] else (token["tag"] or "!doctype").lower()
        if self._html_end is not None:
            # A browser also runs what directly follows </html>.
            trails = self._source.after_space(self._html_end) == token.start()
            if name in ("!doctype", "html") or not (self._fence or (trails and name in CLOSES)):
                return self._stop_at(token.start())
        if token["slash"]:
            self._on_end_tag(name)
        elif name in CLOSES and not token[0].endswith("/>"):
            return self._skip_content(name, token)
        elif name in ("!doctype", "html"):
            is_second = self._has_html_tag if name == "html" else self._is_document
            follows_fragment = not (self._fence or self._is_document) and token.start() > self._start
            if (is_second or follows_fragment) and self._source.indent_before(token.start()) is not None:
                return self._stop_at(token.start())
            self._is_document = True
            self._has_html_tag |= name == "html"
        else:
            self._open_containers += name in _CONTAINERS and not token[0].endswith("/>")
            if self._source.ends_line(token.end()):
                self._last_tag_end = token.end()
        return None

    def _on_end_tag(self, name: str) -> None:
        self._last_tag_end = self._position
        self._open_containers -= name in _CONTAINERS
        if name == "body":
            self._body_end = self._position
        elif name == "html":
            self._html_end = self._position

    def _skip_content(self, name: str, token: re.Match[str]) -> Extent | None:
        source = self._source
        close = source.find(CLOSES[name], self._position)
        if close is None:
            self._in_unclosed_element = name != "pre" and self._html_end is None
            return None
        # The end tag may belong to a later draft, begun after this one was abandoned.
        is_page = self._is_document and source.indent_before(self._start) is not None
        draft = source.find(_FENCED_DRAFT if is_page else _ANY_DRAFT, self._position, close.start())
        if (
            draft
            and source.find(_OPENS[name], draft.start(), close.start())
            and not source.find(_ESCAPED_CLOSE, draft.start(), close.start())
        ):
            self._in_unclosed_element = True
            return self._stop_at(draft.start())
        self._position = self._last_tag_end = close.end()
        if self._html_end is not None and source.after_space(self._html_end) == token.start():
            self._html_end = close.end()
        return None

    def _stop_at(self, limit: int) -> Extent:
        """End the markup where no fence of its own does, leaving out any prose after it."""
        text = self._source.text
        if self._html_end is not None or self._body_end is not None:
            is_closed = limit < len(text) or not self._has_html_tag or bool(text[self._last_tag_end :].strip())
        else:
            is_closed = not self._has_html_tag and self._open_containers <= 0
            is_closed &= limit < len(text) or not (self._fence or _ends_in_tag(text))
        ending = self._ending(is_closed)
        end = limit if ending is Ending.CUT_OFF else self._html_end or self._last_tag_end
        rest = self._source.after_space(end)
        omits_end_tags = self._is_document and not (self._html_end or self._body_end)
        if rest >= limit or (omits_end_tags and text[rest] == "<"):
            end = limit
        return Extent(end, limit if self._html_end is None else end, ending, self._is_document)

    def _ending(self, is_closed: bool) -> Ending:
        if self._html_end is not None:
            return Ending.COMPLETE
        return Ending.CLOSED if is_closed and not self._in_unclosed_element else Ending.CUT_OFF


def _ends_in_tag(text: str) -> bool:
    return bool(re.fullmatch(r"<(?:/?[a-zA-Z][^>]*+|/?)", text[text.rfind("<") :]))
