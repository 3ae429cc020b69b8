"""The values of a JSON array or of JSON Lines, one at a time, whatever the file's name and line breaks."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from evalray.core.outcomes import UsageError

_CHUNK = 1 << 20
_SPACE = re.compile(r"[\s\ufeff]*")  # joining files leaves byte-order marks between rows
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_DECODER = json.JSONDecoder()


def json_values(file: TextIO, name: str) -> Iterator[tuple[int, object]]:
    """Each row with the line on which it starts."""
    stream = _Stream(file, name)
    while stream.peek():
        if not stream.accept("["):
            yield stream.value()
            continue
        while not stream.accept("]"):
            if not stream.peek():
                raise stream.fault("the file ends before the array does")
            yield stream.value()
            if not stream.accept(",") and stream.peek() not in ("]", ""):
                raise stream.fault("expecting ',' or ']'")


class _Stream:
    """A window on the file that holds at least the value being decoded."""

    def __init__(self, file: TextIO, name: str) -> None:
        self._file = file
        self._name = name
        self._window = ""
        self._position = 0
        self._line = 1

    def peek(self) -> str:
        """The next character that is not white space; nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._window, self._position)
            assert space
            self._move_to(space.end())
            if self._position < len(self._window) or not self._read_more():
                return self._window[self._position : self._position + 1]

    def accept(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def value(self) -> tuple[int, object]:
        line = self._line
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._position)
            except json.JSONDecodeError as error:
                # A fault in the middle of the window is final: reading on would load the whole file.
                at_edge = error.msg.startswith("Unterminated") or len(error.doc) - error.pos <= _LONGEST_TOKEN
                if at_edge and self._read_more():
                    continue
                found = line + error.doc.count("\n", self._position, error.pos)
                where = f" on line {found}" if found != line else ""
                raise self.fault(f"{error.msg.removesuffix(' at').removesuffix(' starting')}{where}") from None
            except (RecursionError, ValueError) as error:
                raise self.fault(str(error)) from None
            self._move_to(end)
            return line, value

    def fault(self, cause: str) -> UsageError:
        return UsageError(f"{self._name}:{self._line}: not valid JSON ({cause}). Mend or remove the row.")

    def _move_to(self, position: int) -> None:
        self._line += self._window.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        # Doubling keeps the time linear for a row of any size.
        more = self._file.read(max(_CHUNK, len(self._window) - self._position))
        if more:
            self._window = self._window[self._position :] + more
            self._position = 0
        return bool(more)
