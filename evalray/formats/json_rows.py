"""The rows of JSON Lines, of an array or of an object that wraps them, whatever the file's name and line breaks.

The standard library does the parsing. The streaming parsers (ijson, json-stream) cannot stand in: they refuse or
garble half a surrogate pair, which cut-off answers hold, and report no line.

ijson is not used: it refuses NaN and half a surrogate pair, and reports no line.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from evalray.core.outcomes import UsageError
from evalray.formats.headers import known_names
from evalray.formats.messages import at, shown
from evalray.formats.streams import end_row

_CHUNK = 1 << 20
_BETWEEN_ROWS = re.compile(r"[\s\ufeff,\[\]]*")  # joining files leaves byte-order marks between rows
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_DECODER = json.JSONDecoder()
_ROW_MARKS = {"prompt", "response", "messages", "website_summary"}
_WRAPPERS = {"answers", "data", "examples", "items", "records", "responses", "results", "rows", "samples", "tasks"}

_Object = dict[str, Any]


def json_rows(file: TextIO, name: str) -> Iterator[tuple[int, _Object]]:
    """Each row with the line on which it starts, or on which its wrapper does."""
    objects = _objects(file, name)
    first = list(islice(objects, 2))
    if len(first) == 1:
        line, only = first[0]
        with at(name):
            first = [(line, row) for row in _unwrapped(only)]
    yield from chain(first, objects)


def _objects(file: TextIO, name: str) -> Iterator[tuple[int, _Object]]:
    text, start, line, open_arrays = "", 0, 1, 0
    while True:
        gap = _BETWEEN_ROWS.match(text, start)
        assert gap
        start, line = gap.end(), line + gap[0].count("\n")
        open_arrays += gap[0].count("[") - gap[0].count("]")
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A fault in the middle of the text is final: reading on would load the whole file.
            at_edge = error.msg.startswith("Unterminated") or len(text) - error.pos <= _LONGEST_TOKEN
            if at_edge and (more := file.read(min(max(_CHUNK, len(text) - start), 16 * _CHUNK))):
                text, start = text[start:] + more, 0
                continue
            if start == len(text) and not open_arrays:
                return
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            if later := text.count("\n", start, error.pos):
                cause += f" on line {line + later}"
            raise _invalid(name, line, cause if start < len(text) else "the file ends before the array does") from None
        except (RecursionError, ValueError) as error:
            raise _invalid(name, line, str(error)) from None
        if not isinstance(value, dict):
            raise UsageError(f"{name}:{line}: a row must be a JSON object, not {shown(value)}.")
        yield line, value
        end_row(file)
        start, line = end, line + text.count("\n", start, end)


def _invalid(name: str, line: int, cause: str) -> UsageError:
    return UsageError(f"{name}:{line}: not valid JSON ({cause}). Mend or remove the row.")


def _unwrapped(outer: _Object) -> list[_Object]:
    """A file's only object is a row, or holds a list of rows, or has a row under each id."""
    if known_names(outer) & _ROW_MARKS or {"eval", "doc_id", "custom_id"} & outer.keys():
        return [outer]
    if outer and all(isinstance(row, dict) and known_names(row) & _ROW_MARKS for row in outer.values()):
        return [row if "id" in known_names(row) else {"id": key, **row} for key, row in outer.items()]
    lists = [key for key, value in outer.items() if _holds_rows(key, value, "id" in known_names(outer))]
    if len(lists) > 1:
        raise UsageError(f"both {lists[0]!r} and {lists[1]!r} hold rows. Save each list in a file of its own.")
    if not lists:
        return [outer]
    model = {key: value for key, value in outer.items() if known_names([key]) == {"model"} and isinstance(value, str)}
    return [row if "model" in known_names(row) else model | row for row in outer[lists[0]]]


def _holds_rows(key: str, value: object, may_be_a_row: bool) -> bool:
    if not (isinstance(value, list) and value and all(isinstance(row, dict) for row in value)) or known_names([key]):
        return False
    return (key.lower() in _WRAPPERS and not may_be_a_row) or bool(known_names(value[0]) & _ROW_MARKS)
