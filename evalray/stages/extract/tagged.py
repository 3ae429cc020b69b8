"""Answers that name each file in an XML tag, as coding agents do: `<write path="src/App.jsx">…</write>`."""

import re

from evalray.stages.extract.blocks import follows_code, safe_path, unwrapped

_NAME = r"(?P<tag>(?=[\w:-]{0,40}?(?:file|write|create|action|artifact|code))[a-z][\w:-]{0,60}+)"
_KEY = r"(?:file[_-]?path|file[_-]?name|path|file|name)"
_PATH = r"""\s*+(?P<path>[^"'<>\n]{1,300}?\.\w{1,12}+)\s*+"""
_IN_ATTRIBUTE = re.compile(
    rf"""<{_NAME}\s[^<>]{{0,300}}?(?<![\w-]){_KEY}=["']{_PATH}["'](?:[^<>"']|"[^"\n]*+"|'[^'\n]*+'){{0,300}}+(?<!/)>""",
    re.IGNORECASE,
)
_IN_CHILD = re.compile(
    rf"<{_NAME}>\s*+<{_KEY}>{_PATH}</{_KEY}>\s*+<(?P<body>content|contents|file[_-]?text|file[_-]?content|code)>",
    re.IGNORECASE,
)
_IN_CALL = re.compile(  # a tool call that the server left in the text, in Qwen's or Anthropic's notation
    rf"""<(?:function=|invoke name="){_NAME}"?>\s*+<parameter(?:=| name="){_KEY}"?>{_PATH}</parameter>\s*+"""
    r"""<(?P<body>parameter)(?:=| name=")(?:contents?|file_text)"?>""",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"(?<!`)`<")
_WRITES_NO_FILE = re.compile(r"delete|remove|rename|read|edit|replace|diff|patch|view", re.IGNORECASE)


def tagged_files(text: str) -> tuple[dict[str, bytes], bool] | None:
    """The files, and whether the last one is cut off. None if such tags are absent, or are part of some code."""
    for opening in (_IN_ATTRIBUTE, _IN_CHILD, _IN_CALL):
        if (first := opening.search(text)) and not follows_code(text, first.start()):
            files, cut_off = _read(text, opening)
            if files:
                return files, cut_off
    return None


def _read(text: str, opening: re.Pattern[str]) -> tuple[dict[str, bytes], bool]:
    files: dict[str, bytes] = {}
    position = 0
    while tag := opening.search(text, position):
        if tag.start() and _QUOTED.match(text, tag.start() - 1):  # prose about the tag
            position = tag.end()
            continue
        end = text.find(f"</{tag.groupdict().get('body') or tag['tag']}>", tag.end())
        path, is_cut = safe_path(tag["path"]), end < 0
        position = len(text) if is_cut else end
        # A file written twice is its last complete version.
        if not _WRITES_NO_FILE.search(tag["tag"]) and not (is_cut and path in files):
            files[path] = unwrapped(text[tag.end() : position]).encode()
            if is_cut:
                return files, True
    return files, False
