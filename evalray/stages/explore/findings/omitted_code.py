"""The answer has a comment where part of the app should be, or stops in the middle of a script."""

import re
from collections.abc import Iterator
from itertools import islice

from evalray.browser.journal import Journal, clipped
from evalray.core.findings import Finding, FindingKind
from evalray.core.samples import App
from evalray.core.traces import Trace
from evalray.stages.explore.causes import follows_failed_start, is_wired_to, missing_name

OMITTED_CODE = FindingKind(
    name="omitted_code",
    explanation=(
        "A comment such as `... rest of the code ...` stands in for part of the app, or the page ends inside a script"
    ),
    hint="Write out the part that is missing",
    cost=0.4,
    may_follow_missing_script=False,
    rank=42,
)

_ENDINGS = (".html", ".htm", ".js", ".mjs", ".css", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".astro")
_MAX_CHARACTERS = 500_000  # of one file
_MAX_QUOTED = 4
_COMMENT = re.compile(
    r"<!--([^<>]{3,200}?)-->|/\*(.{3,200}?)\*/|(?<![^\s,;{\[])//([^\n]{3,160})$|(?<=>)\s*\[([^\n<>\]]{9,80})\]\s*(?=<)",
    re.M | re.S,
)
_PART = r"(code|html|css|styles?|scripts?|javascript|functions?|logic|content|markup|implementation)"
_OLD_PART = rf"^\W*(keep )?(the )?(rest of|remaining|existing|previous) (the |your )?(\w+ )?{_PART}"
# Wherever it stands, this says that the answer leaves something out.
_ELISION = re.compile(
    r"(omitted|removed|truncated|skipped) for (brevity|space|length)"
    r"|^(\.\.\.|…).*\b(unchanged|as before|(stays?|remains?) the same|go(es)? here)"
    r"|^(\.\.\.|…)\W*(the |keep )?(rest of|remaining|existing|previous|other|\d+ more)\b"
    rf"|{_OLD_PART} ((is |are |stays? |remains? )?(unchanged|the same|as before)|go(es)? here)\W*$"
    r"|(其余|其他|剩余).{0,8}(省略|不变)|此处省略",
    re.I,
)
# This is a heading if something follows it.
_LAST_WORDS = re.compile(
    rf"{_OLD_PART}( here)?\W*$|^(\.\.\.|…)\W*(more|additional|and so on|repeat|similar)\b"
    r"|^\W*(repeat|similar|same)\b.* for (the |all )?(other|remaining|rest)\b|^\W*same as (before|above)\W*$",
    re.I,
)
# This says so only where it is all that an element or a function holds.
_STAND_IN = re.compile(
    r"\b(go(es)? here|would go|would be (implemented|added) here|unchanged|as before|rest of|to be implemented"
    r"|(add|insert|put|implement|your) .{0,60}\bhere|todo)\b|^(\.\.\.|…)$",
    re.I,
)
_OPENS_ELEMENT = re.compile(
    r"<(ul|ol|table|tbody|section|main|article|div|form|nav|footer|svg)\b([^<>]*)>\s*(<h\d[^<]*</h\d>\s*)?$"
)
_OPENS_SAMPLE = re.compile(r"<(pre|code|textarea)\b(?!.*</\1)", re.S)
_OPENS_FUNCTION = re.compile(r"function\s+([\w$]+)\s*\([^()]*\)\s*\{\s*$")
_RAW_TEXT = re.compile(rb"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)(?=[\s>]).*?(</\1|\Z)", re.I | re.S)
_NEVER_RUN = "the page ends inside this script, so the browser runs none of it"
_NAMES = re.compile(r"""(?:id|class)=["']([^"']*)""")


def _stands_alone(text: str, comment: re.Match[str], code: str) -> bool:
    """Whether it is all that a called function holds, or an element that no script fills."""
    before, after = text[max(0, comment.start() - 300) : comment.start()], text[comment.end() :][:200].lstrip()
    if (function := _OPENS_FUNCTION.search(before)) and after.startswith("}"):
        return len(re.findall(rf"(?<![\w$]){re.escape(function[1])}(?![\w$])", code)) > 1
    if (element := _OPENS_ELEMENT.search(before)) and after.startswith(f"</{element[1]}"):
        names = [name for value in _NAMES.findall(element[2]) for name in value.split()] or [element[1]]
        selected = "|".join(map(re.escape, names))
        return not re.search(rf"""\(\s*["'`]([^"'`\n]*[#. ])?({selected})\b|\b({selected})\.(inner|append)""", code)
    return False


def _is_sample(text: str, comment: re.Match[str]) -> bool:
    """Whether it is in code that the page shows to its reader, or in a string that holds such code."""
    before = text[: comment.start()]
    return bool(_OPENS_SAMPLE.search(before[-2000:])) or (comment[0][0] == "/" and before.count("`") % 2 == 1)


def _omits(text: str, comment: re.Match[str], words: str, code: str, threw: bool) -> bool:
    last = bool(re.match(r"\s*(</|[]}]|$)", text[comment.end() : comment.end() + 200]))
    if _ELISION.search(words):
        # Some models strew "... existing code ..." over a script that lacks nothing.
        return last or threw or comment[0][0] != "/" or "existing" not in words.lower()
    if last and _LAST_WORDS.search(words):
        return True
    return bool(_STAND_IN.search(words)) and _stands_alone(text, comment, code)


def _omissions(app: App, threw: bool) -> Iterator[tuple[str, int, str, str | None]]:
    """The file, the line, the comment's words, and the function that it opens."""
    texts = {
        path: body[:_MAX_CHARACTERS].decode(errors="replace")
        for path, body in app.source.items()
        if path.endswith(_ENDINGS) and ".min." not in path
    }
    code = "\n".join(texts.values())
    for path, text in texts.items():
        for comment in _COMMENT.finditer(text):
            words = " ".join(comment[comment.lastindex or 0].split())
            if _omits(text, comment, words, code, threw) and not _is_sample(text, comment):
                opened = _OPENS_FUNCTION.search(text[max(0, comment.start() - 300) : comment.start()])
                yield path, text.count("\n", 0, comment.start()) + 1, words, opened[1] if opened else None


def _unclosed_scripts(app: App) -> list[Finding]:
    """A browser drops such a script without an error."""
    return [
        OMITTED_CODE.finding(0, _NEVER_RUN, file=path, line=body.count(b"\n", 0, part.start()) + 1)
        for path, body in app.source.items()
        if path.endswith((".html", ".htm"))
        for part in _RAW_TEXT.finditer(body)
        if (part[1] or b"").lower() == b"script" and not part[2]
    ]


def in_journal(journal: Journal, app: App) -> list[Finding]:
    threw = any(log.kind == "exception" for log in journal.logs.values())
    if not (omissions := list(islice(_omissions(app, threw), _MAX_QUOTED))):
        return _unclosed_scripts(app)
    quoted = "; ".join(f'"{words}"' for _, _, words, _ in omissions)
    file, line, *_ = omissions[0]
    detail = clipped(f"comments stand in for omitted code: {quoted}")
    return [*_unclosed_scripts(app), OMITTED_CODE.finding(0, detail, file=file, line=line)]


def explains(cause: Finding, other: Finding, trace: Trace, app: App) -> bool:
    if cause.detail == _NEVER_RUN:
        return bool(missing_name(other)) or follows_failed_start(other, trace, app, cause.line)
    if other.kind != "dead_control":
        return False
    code = b"\n\n".join(body for path, body in app.source.items() if path.endswith(_ENDINGS)).decode(errors="replace")
    return any(is_wired_to(other, function, code) for *_, function in _omissions(app, threw=False) if function)
