"""Views that a run recorded. Anyone may have written a store, so they can read its tables and nothing else."""

import re
from collections.abc import Collection, Mapping

import duckdb

from evalray.core.outcomes import UsageError
from evalray.storage.declarations import SYSTEM_NAME
from evalray.storage.syntax import parse_select

_SOURCES = {"BASE_TABLE", "TABLE_FUNCTION", "SUBQUERY", "JOIN", "PIVOT", "EXPRESSION_LIST", "EMPTY"}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
# These show or change the state of the database or the process.
_REFUSED_FUNCTIONS = re.compile(
    r"current_(setting|query.*)|get(env|variable|_block_size)|(pg|duckdb)_.*|json_(de)?serialize.*|write_log|sleep.*"
    r"|setseed|nextval|currval"
)


def _require_contained(db: duckdb.DuckDBPyConnection, query: str, known: Collection[str]) -> None:
    nodes = parse_select(db, query)
    local = {cte["key"].lower() for node in nodes if "cte_map" in node for cte in node["cte_map"]["map"]}
    # Outside its scope, the name of a WITH clause would be looked up as a file or as one of DuckDB's views.
    readable = {*known, *(name for name in local if re.fullmatch(r"\w+", name) and not SYSTEM_NAME.fullmatch(name))}
    for node in nodes:
        kind = node["type"] if "sample" in node and "alias" in node else None  # only what FROM reads has both
        if kind and kind not in _SOURCES:
            raise UsageError("it may only select from the store's tables")
        if kind == "BASE_TABLE":
            name = ".".join(filter(None, (node["catalog_name"], node["schema_name"], node["table_name"])))
            if name.lower() not in readable:
                raise UsageError(f"the store has no table {name!r}")
        if kind == "TABLE_FUNCTION" and (name := node["function"].get("function_name")) not in _TABLE_FUNCTIONS:
            raise UsageError(f"it may not call {name}()")
        if _REFUSED_FUNCTIONS.fullmatch(name := str(node.get("function_name")).lower()):
            raise UsageError(f"it may not call {name}()")


def create_views(db: duckdb.DuckDBPyConnection, views: Mapping[str, str], known: Collection[str]) -> dict[str, str]:
    """Returns why each of those that could not be made was not."""
    db.execute("SET autoload_known_extensions = false")
    waiting = list(views)
    while True:  # a view can come before one that it reads, when two runs define them
        faults = {}
        for name in waiting:
            try:
                _require_contained(db, views[name], {*known, *views})
                db.execute(f'CREATE VIEW "{name}" AS {views[name]}')
            except (UsageError, duckdb.Error) as error:
                faults[name] = str(error)
        if len(faults) in (0, len(waiting)):
            db.execute("RESET autoload_known_extensions")
            return faults
        waiting = list(faults)
