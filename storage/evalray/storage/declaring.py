"""A recipe's tables and views are checked against the store before a run writes anything."""

from collections.abc import Iterable, Iterator

from evalray.core.outcomes import UsageError
from evalray.core.stages import Stage
from evalray.core.tables import Columns, columns_of
from evalray.storage.catalog import Catalog, database
from evalray.storage.declarations import Declarations, built_in, name_fault, split_views, table_fault
from evalray.storage.schemas import ARROW_TYPES
from evalray.storage.store import Store

_KEYWORDS = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"


def declarations_of(stages: Iterable[Stage]) -> Declarations:
    declared = Declarations()
    for stage in stages:
        owner = type(stage).__name__
        for row in stage.tables:
            if not hasattr(row, "table"):
                raise UsageError(f'{row.__name__} does not name its table. Add a line such as table = "drafts".')
            if declared.tables.setdefault(row.table, columns := columns_of(row)) != columns:
                raise UsageError(f"{owner}: two classes define the table {row.table} differently. Rename one table.")
        other_sql, views = split_views(stage.views_sql)
        if other_sql:
            raise UsageError(f"{owner}.views_sql may only hold statements of the form CREATE VIEW name AS SELECT …")
        for name, query in views.items():
            if declared.views.setdefault(name, query) != query:
                raise UsageError(f"{owner}: two stages define the view {name} differently. Rename one view.")
    return declared


def declare(store: Store, run_id: str, declared: Declarations) -> None:
    """From now on, the store takes this run's rows. `Store.start` records the declarations."""
    ours = built_in()
    tables = {name: columns for name, columns in declared.tables.items() if ours.tables.get(name) != columns}
    views = [name for name, query in declared.views.items() if ours.views.get(name) != query]
    for name, fault in _faults(store, tables, views) if tables or views else ():
        if fault:
            raise UsageError(f"The recipe cannot add {name!r} to the store: {fault}. Rename it, or use another store.")
    store.declare(run_id, declared)
    if views:
        with database(store.backend) as db:
            faults = Catalog(store, db, run_id).view_faults
        if broken := [name for name in views if name in faults]:
            raise UsageError(f"The recipe's view {broken[0]} cannot be made: {faults[broken[0]]}")


def _faults(store: Store, tables: dict[str, Columns], views: list[str]) -> Iterator[tuple[str, str | None]]:
    with database(store.backend) as db:
        keywords = {word for (word,) in db.execute(_KEYWORDS).fetchall()}
    for name in (*tables, *views):
        yield name, table_fault(name, tables[name]) if name in tables else name_fault(name)
        if name in keywords:
            yield name, "it is a keyword of SQL"
        if name in built_in().tables or name in built_in().views:
            yield name, "a built-in recipe uses that name"
        if name in (*tables, *store.schema.tables) and name in (*views, *store.schema.recorded_views(None)):
            yield name, "a table and a view would have that name"
    for name, columns in tables.items():
        known = store.schema.recipe_tables.get(name, {})
        for column in known.keys() & columns.keys():
            if ARROW_TYPES[known[column]] != ARROW_TYPES[columns[column]]:
                yield f"{name}.{column}", f"it is {columns[column]}, and an earlier run stored it as {known[column]}"
        if name in store.backend.names("") or not all(file.endswith(".parquet") for file in store.backend.names(name)):
            yield name, f"{store.root}/{name} holds other files"
