"""A table is defined by the class of its rows: each field is a column."""

from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

from evalray.core.outcomes import UsageError
from evalray.core.record import Record

Columns = dict[str, str]  # the type of each, by name

Int32 = Annotated[int, "INTEGER"]
# The store notices when what such a column names is lost, and does the sample again.
EvidenceDigest = Annotated[str, "EVIDENCE"]  # of a screenshot or a DOM
FileDigest = Annotated[str, "FILE"]  # from `context.save_file`

_TYPES: dict[object, str] = {str: "VARCHAR", int: "BIGINT", float: "DOUBLE", bool: "BOOLEAN"}


class TableRow(Record):
    """A row that a stage adds with `context.add_row`. The pipeline says which run and sample it belongs to."""

    table: ClassVar[str]


def columns_of(record: type[Record]) -> Columns:
    hints = get_type_hints(record, include_extras=True)
    columns = {}
    for name in record.model_fields:
        if not (column_type := _column_type(hints[name])):
            raise UsageError(
                f"{record.__name__}.{name} cannot be a column. Make it a str, int, float or bool, "
                "or a list of one of these, with or without None."
            )
        columns[name] = column_type
    return columns


def _column_type(hint: Any) -> str | None:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return str(arguments[1]) if hint in (Int32, EvidenceDigest, FileDigest) else _column_type(arguments[0])
    if origin is Literal:
        return _common_type([type(value) for value in arguments])
    if origin in (Union, UnionType):
        return _common_type(list(arguments))
    if origin in (list, tuple):
        item = _common_type(list(arguments))
        return f"{item}[]" if item in _TYPES.values() else None
    if isinstance(hint, type) and issubclass(hint, Enum):
        return _common_type([type(member.value) for member in hint])
    return _TYPES.get(hint)


def _common_type(hints: list[Any]) -> str | None:
    types = {_column_type(hint) for hint in hints if hint not in (NoneType, Ellipsis)}
    return types.pop() if len(types) == 1 else None
