"""SQL as tokens, and as a syntax tree by which a stranger's query is checked before it runs."""

import json
import re
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import duckdb

from evalray.core.outcomes import UsageError

_LONGEST_QUERY = 20_000
_DEEPEST_QUERY = 64  # brackets; the parser takes seconds for thousands, and cannot be interrupted
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|\w+|\S""")
_AFTER_PIVOT_COLUMNS = {"using", "group", "order", "limit", ";"}


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Token(NamedTuple):
    text: str
    start: int  # in bytes


def tokens(text: str) -> list[Token]:
    """Without comments."""
    data = text.encode()
    return [
        Token(match[0], start)
        for (start, kind), (end, _) in pairwise([*duckdb.tokenize(text), (len(data), None)])
        if kind != duckdb.token_type.comment and (match := _TOKEN.match(data[start:end].decode()))
    ]


def unterminated(text: str) -> str:
    """DuckDB puts a query inside one of its own, where a last semicolon with a comment after it is an error."""
    found = tokens(text) if ";" in text else []
    while found and found[-1].text == ";":
        text = text.encode()[: found.pop().start].decode()
    return text


def _open_pivot_columns(found: list[Token]) -> list[int]:
    """Where each column of a `PIVOT ... ON` ends, if it lists no values. `found` starts after the word PIVOT."""
    ends, depth, among_columns, listed = [], 0, False, False
    for text, start in found:
        word = text.lower()
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        last = depth < 0 or (not depth and word in _AFTER_PIVOT_COLUMNS)
        if among_columns and (last or (not depth and word == ",")):
            ends += [] if listed else [start]
            listed = False
        elif not depth:
            among_columns |= word == "on"
            listed |= among_columns and word == "in"
        if last:
            break
    return ends


def _with_pivot_values(text: str) -> str:
    """A PIVOT that finds its own values has no tree. The same query with a list of values has."""
    data = f"{text}\n;".encode()
    found = tokens(data.decode())
    pivots = (at for at, token in enumerate(found) if token.text.lower() in ("pivot", "pivot_wider"))
    for end in sorted((end for at in pivots for end in _open_pivot_columns(found[at + 1 :])), reverse=True):
        data = data[:end] + b" IN (NULL) " + data[end:]
    return data.decode()


def parse_select(db: duckdb.DuckDBPyConnection, text: str) -> list[dict[str, Any]]:
    """Every node of the text, which must be one SELECT."""
    if len(text) > _LONGEST_QUERY:
        raise UsageError(f"A query can have at most {_LONGEST_QUERY:,} characters here.")
    if max(accumulate((char in "([{") - (char in ")]}") for char in text), default=0) > _DEEPEST_QUERY:
        raise UsageError("The query is nested too deeply.")
    try:
        if [statement.type for statement in db.extract_statements(text)] == [duckdb.StatementType.MULTI]:
            text = _with_pivot_values(text)
        tree = json.loads(db.execute("SELECT json_serialize_sql(?::VARCHAR)", [text]).fetchall()[0][0])
    except RecursionError:
        raise UsageError("The query is nested too deeply.") from None
    except duckdb.ParserException as error:
        raise UsageError(str(error)) from None
    if tree["error"] or len(tree["statements"]) != 1:
        raise UsageError("Only one SELECT can run here. `evalray sql` takes other statements.")
    nodes, pending = [], [tree]
    while pending:
        if isinstance(node := pending.pop(), dict):
            nodes.append(node)
            pending += node.values()
        elif isinstance(node, list):
            pending += node
    return nodes
