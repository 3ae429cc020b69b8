"""A stored page as lines of text: what it says and offers, without its scripts and styles."""

import re
from difflib import SequenceMatcher
from html.parser import HTMLParser

from evalray.interaction.observation import Line
from evalray.stages.judge.messages import quote_line

_MAX_LINES = 1500
_SHORTEST = 12  # characters that say something
_UNSEEN = {"script", "style", "template", "noscript", "head", "defs"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_INLINE = {"b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "td", "th", "u"}
_NAMED = re.compile(r"h[1-6]|a|button|input|select|option|textarea|canvas|svg|img|video|audio|iframe|dialog|summary")
_ATTRIBUTES = ("type", "value", "placeholder", "alt", "aria-label", "checked", "selected", "disabled")
_HIDING = re.compile(r"display:\s*none|visibility:\s*hidden")


class _SnapshotParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden: list[str] = []  # the open tags, from the one that hides its content

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        closed = tag == "dialog" and "open" not in given
        hides = closed or "hidden" in given or given.get("type") == "hidden" or _HIDING.search(given.get("style") or "")
        if self._hidden or hides or tag in _UNSEEN:
            self._hidden += [tag] * (tag not in _VOID)
        elif _NAMED.fullmatch(tag):
            told = (f"{name}={given[name] or ''}"[:80].rstrip("=") for name in _ATTRIBUTES if name in given)
            self.pieces.append(f"\n[{' '.join(' '.join([tag, *told]).split())}] ")
        else:
            self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            while self._hidden.pop() != tag:
                pass
        elif not self._hidden:
            self._part(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(re.sub(r"\s+", " ", data))

    def _part(self, tag: str) -> None:
        self.pieces.append(" " if tag in _INLINE else "\n")


def is_html(snapshot: bytes) -> bool:
    return snapshot.startswith(b"<html")


def page_lines(snapshot: bytes) -> list[str]:
    """A snapshot is the page's HTML, or text that was made from it in the browser."""
    text = snapshot.decode(errors="replace")
    if is_html(snapshot):
        reader = _SnapshotParser()
        reader.feed(text)
        text = re.sub(" +", " ", "".join(reader.pieces))
    return [line for raw in text.splitlines() if (line := raw.strip())][:_MAX_LINES]


def changed_lines(before: list[str], after: list[str]) -> list[str]:
    """The lines that came, each after a plus, and then those that went, each after a minus."""
    edits = [edit for edit in SequenceMatcher(None, before, after).get_opcodes() if edit[0] != "equal"]
    came = [f"+ {line}" for *_, start, end in edits for line in after[start:end]]
    return came + [f"- {line}" for _, start, end, *_ in edits for line in before[start:end]]


def gist(changes: list[str], limit: int) -> str:
    """As many changes as fit on one line, each quoted once. Results go before the values of fields."""
    parts: list[str] = []
    for change in sorted(changes, key=lambda change: " value=" in change):
        if limit < _SHORTEST:
            return " ".join([*parts, "…"])
        parts.append(f"{change[0]} {_brief(change[2:], limit)}")
        limit -= len(parts[-1]) + 1
    return " ".join(parts)


def _brief(written: str, limit: int) -> str:
    if not (line := Line.read(written)):
        return quote_line(written, limit)
    whole = line.written.partition(" ")[2].removeprefix("text ")
    words = quote_line(line.text or str(line.facts.get("value", "")), limit)
    return whole if len(whole) <= limit else f"{line.role} {words}".removeprefix("text ")
