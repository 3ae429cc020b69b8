"""A page that stops in one code block and goes on in the next."""

import re

from evalray.stages.extract.markup import DOCUMENT

_PAGE = re.compile(rf"```(?:html)?[ \t\r]*+\n\s*+(?={DOCUMENT})", re.IGNORECASE)
_FENCE = re.compile(r"^`{3,}+(?P<label>\w*+)[ \t\r]*+(?:\n|\Z)", re.MULTILINE)
_NEW_PAGE = re.compile(r"\s*+<(?:!doctype|html)\b", re.IGNORECASE)
_END = re.compile(r"</html\s*+>", re.IGNORECASE)
_GOES_ON = re.compile(r"continu|\brest of\b|remain|\bpart \w|left off|继续|接上|剩余", re.IGNORECASE)
_OPAQUE = re.compile(r"<(/?)(script|style|textarea|pre)\b([^<>]*+)>|<(!--)|(-->)", re.IGNORECASE)
_COMMENT = re.compile(r"(?<![\w\"'])/\*|\*/")
_LABELS = {"script": ("js", "javascript", "jsx"), "style": ("css",), None: ()}
_STATEMENT = re.compile(r"\s|[<}]|(?:const|let|var|function|class|if|for|while|return|document|window)\b")
_MOST_BLOCKS = 20
_MOST_REPEATED = 50  # lines
_LEAST_REPEATED = 12  # characters: `});` can rightly come twice


def joined(text: str) -> str:
    """The text, less the fences and prose inside its last page. That takes blocks that together reach `</html>`."""
    starts = [page.end() for page in _PAGE.finditer(text)]
    if not starts:
        return text
    page, position = "", starts[-1]
    for number in range(_MOST_BLOCKS):
        fence = _FENCE.search(text, position)
        part = text[position : fence.start() if fence else None]
        if _END.search(part):
            return text[: starts[-1]] + _attach(page, text[position:]) if number else text
        page = _attach(page, part) if number else part
        if not fence or (resume := _next_part(text, fence, page)) is None:
            break
        position = resume
    return text


def _next_part(text: str, fence: re.Match[str], page: str) -> int | None:
    """Where the page goes on, unless this fence is its real end or Markdown that it displays."""
    opening = fence if fence["label"] else _FENCE.search(text, fence.end())
    if not opening or _NEW_PAGE.match(text, opening.end()) or (inside := _open_element(page)) not in _LABELS:
        return None
    if inside and (marks := _COMMENT.findall(page)) and marks[-1] != "*/":
        return None
    label, between = opening["label"].lower(), text[fence.end() : opening.start()]
    if opening is fence:  # the first block was cut off before its own fence
        closing = _FENCE.search(text, fence.end())
        rest = text[fence.end() : closing.start() if closing else None]
        return fence.end() if label == "html" and _END.search(rest) else None
    fits = label in ("html", *_LABELS[inside]) or (not label and bool(_GOES_ON.search(between) or not between.strip()))
    return opening.end() if fits and not _END.search(between) else None


def _open_element(page: str) -> str | None:
    """The script, style or verbatim text in which the page stops."""
    inside: str | None = None
    for tag in _OPAQUE.finditer(page):
        name = "!--" if tag[4] or tag[5] else tag[2].lower()
        if inside is None and not (tag[1] or tag[5]):
            is_data = name == "script" and re.search(r"text/(?!javascript|babel)", tag[3], re.IGNORECASE)
            inside = "script data" if is_data else name
        elif inside and (tag[1] or tag[5]) and inside.startswith(name):
            inside = None
    return inside


def _attach(page: str, part: str) -> str:
    """Models repeat their last lines before they go on, or resume in the middle of a word."""
    before, after = page.rstrip().split("\n"), part.lstrip("\r\n").split("\n", _MOST_REPEATED)
    for count in range(min(len(before), len(after), _MOST_REPEATED), 0, -1):
        repeated = "\n".join(line.strip() for line in before[-count:])
        if len(repeated) >= _LEAST_REPEATED and "\n".join(map(str.strip, after[:count])).startswith(repeated):
            return "\n".join([*before[:-count], *after])
    last = before[-1]
    in_string = last.count('"') % 2 or (last.count("'") % 2 and "(" in last)
    wants_value = last.rstrip().endswith(("return", "throw")) and part.startswith(" ") and not part.startswith("  ")
    mid_line = in_string or wants_value or not (last.endswith((";", "{", "}", ">", ",")) or _STATEMENT.match(part))
    is_comment = re.search(r"(?<![:\"'])//", last)
    return page.rstrip("\r\n") + part if mid_line and not is_comment else page + part
