"""The parts that the readers' error messages share."""

import difflib
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from evalray.core.outcomes import UsageError


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""


def shown(value: object) -> str:
    """A value as a message quotes it: a cell can hold megabytes."""
    return reprlib.repr(value)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` before the message of any fault in the input. Places nest: file, check, step."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = f"{first['loc'][0]!r} is " if first["loc"] else ""
        raise UsageError(f"{place}: {field}{shown(first['input'])}. {first['msg']}.") from None
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
    except OSError as error:
        raise UsageError(f"{error.filename or place}: cannot be read: {error.strerror or error}.") from None
