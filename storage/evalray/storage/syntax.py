"""SQL from a stranger as a syntax tree, to be checked before it runs."""

import json
from itertools import accumulate
from typing import Any

import duckdb

from evalray.core.outcomes import UsageError

_LONGEST_QUERY = 20_000
_DEEPEST_QUERY = 64  # brackets; the parser takes seconds for thousands, and cannot be interrupted


def parse_select(db: duckdb.DuckDBPyConnection, text: str) -> list[dict[str, Any]]:
    """Every node of the text, which must be one SELECT."""
    if len(text) > _LONGEST_QUERY:
        raise UsageError(f"A query can have at most {_LONGEST_QUERY:,} characters here.")
    if max(accumulate((char in "([{") - (char in ")]}") for char in text), default=0) > _DEEPEST_QUERY:
        raise UsageError("The query is nested too deeply.")
    try:
        tree = json.loads(db.execute("SELECT json_serialize_sql(?::VARCHAR)", [text]).fetchall()[0][0])
    except RecursionError:
        raise UsageError("The query is nested too deeply.") from None
    if tree.get("error_type") == "parser":
        raise UsageError(tree["error_message"])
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
