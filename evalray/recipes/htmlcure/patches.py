"""Search-and-replace patches, which apply exactly or not at all."""

import difflib
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalray.recipes.htmlcure.refusal import RepairRefusal

_OPEN = re.compile(r"\s*+<{5,9}+ ?SEARCH\b(.*)")
_DIVIDE = re.compile(r"\s*+={5,9}+\s*+")
_CLOSE = re.compile(r"\s*+>{5,9}+ ?REPLACE\b.*")
_QUOTED = 200


@dataclass(frozen=True)
class Patch:
    file: str | None
    search: str
    replace: str


def read_patches(reply: str) -> list[Patch]:
    """None where the reply has no SEARCH line."""
    lines = reply.replace("\r\n", "\n").split("\n")
    starts = [(at, match[1].strip(" \t:`\"'")) for at, line in enumerate(lines) if (match := _OPEN.fullmatch(line))]
    ends = [at for at, _ in starts[1:]] + [len(lines)]
    return [
        _patch(number, name, lines[at + 1 : end])
        for number, ((at, name), end) in enumerate(zip(starts, ends, strict=False), 1)
    ]


def _patch(number: int, name: str, lines: list[str]) -> Patch:
    end = next((at for at, line in enumerate(lines) if _CLOSE.fullmatch(line)), None)
    if end is None:
        raise RepairRefusal("bad_patch", f"patch {number} has no >>>>>>> REPLACE line")
    dividers = [at for at, line in enumerate(lines[:end]) if _DIVIDE.fullmatch(line)]
    if len(dividers) != 1:
        raise RepairRefusal("bad_patch", f"patch {number} needs one ======= line, and has {len(dividers)}")
    return Patch(name or None, "\n".join(lines[: dividers[0]]), "\n".join(lines[dividers[0] + 1 : end]))


def apply_patches(files: Mapping[str, str], patches: Sequence[Patch]) -> dict[str, str]:
    """Each applies to what the one before it left. One that fails rejects them all."""
    patched = dict(files)
    for number, patch in enumerate(patches, 1):
        try:
            path, text = _applied(patched, patch)
        except ValueError as error:
            raise RepairRefusal("bad_patch", f"patch {number}: {error}") from None
        patched[path] = text
    return patched


def _applied(files: Mapping[str, str], patch: Patch) -> tuple[str, str]:
    path = patch.file and posixpath.normpath(patch.file.replace("\\", "/")).lstrip("/")
    if path is not None and (path in ("", ".", "..") or path.startswith("../")):
        raise ValueError(f"{patch.file!r} is not a path inside the app")
    if not patch.search.strip():
        if path is None or path in files:
            raise ValueError("its SEARCH text is empty, which only creates a new file, and needs that file's name")
        return path, patch.replace + "\n"
    if path is not None and path not in files:
        raise ValueError(f"the app has no file {path!r} that can be edited")
    searched = {path: files[path]} if path else files
    holders = [name for name, text in searched.items() if patch.search in text]
    if not holders:
        raise ValueError(f"its SEARCH text is not in the source. {_nearest(patch.search, searched)}")
    text = files[holders[0]]
    if len(holders) > 1 or text.find(patch.search) != text.rfind(patch.search):
        raise ValueError(f"its SEARCH text, {patch.search[:_QUOTED]!r}, is in more than one place. Quote more lines")
    return holders[0], text.replace(patch.search, patch.replace)


def _nearest(search: str, files: Mapping[str, str]) -> str:
    source = "\n".join(files.values())
    wrong = next((line[:_QUOTED] for line in search.split("\n") if line not in source), None)
    if wrong is None:
        return "Its lines are there, but not in this order or not next to each other"
    close = difflib.get_close_matches(wrong, [line[:_QUOTED] for line in source.split("\n")], 1)
    return f"It has {wrong!r}" + (f", where the source has {close[0]!r}" if close else ", which is nowhere")
