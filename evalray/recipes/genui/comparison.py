"""How a final database differs from the reference: exactly, and apart from generated ids and meaningless order."""

import json
from collections.abc import Iterator

from pydantic import JsonValue

from evalray.recipes import Record
from evalray.recipes.genui.database import Changes
from evalray.recipes.genui.domain import Domain

_NEW = "(generated)"


class FieldDifference(Record):
    """A value that one side lacks is None there."""

    path: str
    expected: JsonValue
    found: JsonValue


def exact(expected: Changes, found: Changes) -> list[FieldDifference]:
    return list(_differences("", *_sides(expected, found)))


def lenient(expected: Changes, found: Changes, domain: Domain) -> list[FieldDifference]:
    changes = expected, found
    old = {scalar for each in changes for before, _ in each.values() for scalar in _scalars(before)}
    sides: list[JsonValue] = []
    for side, own in zip(_sides(*changes), changes, strict=True):
        new_rows = {place for place, (before, _) in own.items() if before is None}
        sides.append(_LenientView(domain, new_rows, old).rows(side))
    return list(_differences("", *sides))


def _sides(expected: Changes, found: Changes) -> tuple[dict[str, JsonValue], dict[str, JsonValue]]:
    """Every row that either side has changed, as each side has it."""
    first = {place: before for place, (before, _) in (expected | found).items()}

    def side(changes: Changes) -> dict[str, JsonValue]:
        rows = first | {place: after for place, (_, after) in changes.items()}
        return {"/".join(place): row for place, row in rows.items() if row is not None}

    return side(expected), side(found)


class _LenientView:
    """Takes out of one side's rows what the lenient comparison ignores."""

    def __init__(self, domain: Domain, new_rows: set[tuple[str, str]], old: set[JsonValue]) -> None:
        self._domain = domain
        self._new_rows = sorted(new_rows)
        self._new_ids = {key for _, key in new_rows}
        self._old = old

    def rows(self, side: dict[str, JsonValue]) -> JsonValue:
        rows = {name: self._value(row, "") for name, row in side.items()}
        added = [(table, rows.pop(f"{table}/{key}")) for table, key in self._new_rows]
        return rows | {f"{table}/(new {at})": row for at, (table, row) in enumerate(sorted(added, key=_text), 1)}

    def _value(self, value: JsonValue, field: str) -> JsonValue:
        if isinstance(value, dict):
            return {name: self._value(item, name) for name, item in value.items()}
        if isinstance(value, list):
            items = [self._value(item, field) for item in value]
            return sorted(items, key=_text) if field in self._domain.unordered else items
        generated = value in self._new_ids or (field in self._domain.generated and value not in self._old)
        return _NEW if generated else value


def _text(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def _scalars(value: JsonValue) -> Iterator[JsonValue]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    else:
        yield value


def _differences(path: str, expected: JsonValue, found: JsonValue) -> Iterator[FieldDifference]:
    if isinstance(expected, dict) and isinstance(found, dict):
        for name in expected | found:
            inner = f"{path}/{name}".removeprefix("/")
            if name in expected and name in found:
                yield from _differences(inner, expected[name], found[name])
            else:
                yield FieldDifference(path=inner, expected=expected.get(name), found=found.get(name))
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for at, pair in enumerate(zip(expected, found, strict=True)):
            yield from _differences(f"{path}/{at}", *pair)
    elif expected != found or isinstance(expected, bool) != isinstance(found, bool):
        yield FieldDifference(path=path, expected=expected, found=found)
