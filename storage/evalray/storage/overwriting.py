"""A query may write new files. DuckDB would also replace old ones without asking, so that is refused."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from evalray.core.outcomes import UsageError
from evalray.storage import syntax

_WRITING = re.compile(r"copy|export|profil|log", re.IGNORECASE)
_PATH_SETTINGS = {"profile_output", "profiling_output", "log_query_path", "http_logging_output"}


def _targets(tokens: list[str]) -> Iterator[int]:
    """The positions of the tokens that name a file or folder to write."""
    words, depth, copying = [token.lower() for token in tokens], 0, False
    for at, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        following = words[at + 1 : at + 4]
        if depth:
            continue
        if word == "copy":
            copying = True
        elif word in (";", "from", "select"):  # COPY … FROM reads, and a column can be named copy
            copying = False
        elif copying and word == "to":
            yield at + 1
        elif word == "export" and following[:1] == ["database"]:
            yield at + (4 if following[2:] == ["to"] else 2)
        elif word.strip('"') in _PATH_SETTINGS and following[:1] in (["="], ["to"]):
            yield at + 2


def require_new_files(text: str) -> None:
    tokens = [token.text for token in syntax.tokens(text)] if _WRITING.search(text) else []
    for at in _targets(tokens):
        target, after = [*tokens[at : at + 2], "", ""][:2]
        if not re.fullmatch(r"(?s)'.*'", target) or after.startswith(("'", "|")):
            raise UsageError("Name the file to write in single quotes, as in COPY samples TO 'samples.csv'.")
        name = target[1:-1].replace("''", "'")
        path = Path(os.path.expanduser(re.sub(r"^file:(//(localhost)?)?", "", name)))  # noqa: PTH111 - never raises
        if os.path.isfile(path) or (name and os.path.isdir(path) and any(path.iterdir())):  # noqa: PTH112, PTH113
            raise UsageError(f"{name} exists, and a query does not write over it. Remove it, or choose another name.")
