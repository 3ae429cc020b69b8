"""Reduces a script's source map to the project's own files. The format is ECMA-426."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from evalray.core.samples import CodeMap
from evalray.stages.build.plan import BuildPlan
from evalray.stages.extract.listing import SCRIPT_ENDINGS

_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_VALUES = np.zeros(256, dtype=np.int64)
_VALUES[list(_DIGITS)] = range(64)
_CONTINUES = 32
_INLINE_MAP = "//# sourceMappingURL="
_SCHEME = re.compile(r"^\w+://[^/]*/")


def decode(mappings: str) -> NDArray[np.int64]:
    """Rows of line, column, source, line and column. The source is -1 where a segment names none."""
    text = np.frombuffer(f"{mappings};".encode(), dtype=np.uint8)
    is_digit = (text != ord(",")) & (text != ord(";"))
    places = np.flatnonzero(is_digit)
    if not len(places):
        return np.zeros((0, 5), dtype=np.int64)
    digits = _VALUES[text[places]]
    begins = np.r_[True, digits[:-1] < _CONTINUES]
    starts = np.flatnonzero(begins)
    shifts = 5 * (np.arange(len(digits)) - starts[np.cumsum(begins) - 1])
    packed = np.add.reduceat((digits & 31) << shifts, starts)
    numbers = np.where(packed & 1, -(packed >> 1), packed >> 1)

    firsts = np.flatnonzero(~is_digit[places[starts] - 1])  # the number that starts each segment
    has_source = np.diff(np.r_[firsts, len(numbers)]) >= 4
    lines = np.cumsum(text == ord(";"))[places[starts[firsts]]]
    running = np.cumsum(numbers[firsts])
    columns = running - (running - numbers[firsts])[np.searchsorted(lines, lines)]  # they restart on each line
    padded = np.r_[numbers, 0, 0, 0]
    source, line, column = (np.cumsum(padded[firsts + field] * has_source) for field in (1, 2, 3))
    return np.stack([lines, columns, np.where(has_source, source, -1), line, column], axis=1)


def code_map(data: bytes, plan: BuildPlan) -> CodeMap | None:
    """None if the script holds none of the project's own code, or if its map cannot be read."""
    try:
        document = json.loads(data)
        found = list(_own_sources(document, plan))
        if not found:
            return None
        rows = decode(document["mappings"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    names = sorted({path for _, path, _, _ in found})
    given = rows[:, 2].copy()
    rows[:, 2] = -1
    for index, path, line, column in found:
        own = given == index
        # Astro gives a script's text with a map of its own, which has put the places in the whole file already.
        if _INLINE_MAP not in document["sourcesContent"][index] or (rows[own, 3] < line).any():
            rows[own & (rows[:, 3] == 0), 4] += column
            rows[own, 3] += line
        rows[own, 2] = names.index(path)
    library = rows[:, 2] < 0
    repeated = library & np.r_[False, library[:-1]]
    return CodeMap(sources=tuple(names), segments=rows[~repeated].astype("<i4").tobytes())


def _own_sources(document: dict[str, Any], plan: BuildPlan) -> Iterator[tuple[int, str, int, int]]:
    """For each that is the project's: its index, its path, and the line and column at which it starts in that file.

    Each bundler has its own way to write a path, and a library may have a src/index.js too. So the text decides.
    """
    by_name: dict[str, list[str]] = {}
    for path in sorted(plan.sources, key=len, reverse=True):
        if path.startswith(plan.root) and path.endswith((*SCRIPT_ENDINGS, ".html")):
            by_name.setdefault(posixpath.basename(path), []).append(path)
    for index, (address, content) in enumerate(zip(document["sources"], document["sourcesContent"], strict=False)):
        name = unquote(_SCHEME.sub("", address or "").partition("?")[0])
        if "node_modules/" in name or not content or not content.strip():
            continue
        namesakes = by_name.get(posixpath.basename(name), [])
        content = _plain(content).partition(_INLINE_MAP)[0].rstrip()
        for path in sorted(namesakes, key=lambda each: not name.endswith(each.removeprefix(plan.root))):
            text = _plain(plan.sources[path].decode(errors="replace")).rstrip()
            # A template may have added to its end. A component's script may stand for the whole file.
            start = 0 if text and content.startswith(text) else text.find(content)
            if start >= 0:
                before = text[:start]
                yield index, path, before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
                break


def _plain(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
