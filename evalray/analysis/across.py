"""`--run all`: each model's latest answers, and what a reader must know before trusting their order."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from evalray.analysis.queries import sql
from evalray.core.outcomes import UsageError
from evalray.storage.across import AcrossRuns
from evalray.storage.reader import Reader
from evalray.storage.store import Store

ALL_RUNS = "all"
_NAMED = 5

_Row = dict[str, Any]


def open_runs(store: Store, run: str | None, models: Sequence[str] = (), *, confined: bool = False) -> Reader:
    """`run` is an id, "all", or None for the latest. `models` narrows "all"."""
    if models and run != ALL_RUNS:
        raise UsageError("--model chooses among the models of --run all.")
    reader = Reader(store, AcrossRuns(tuple(models)) if run == ALL_RUNS else run, confined=confined)
    if models:
        require_models(reader, models, "all_samples")
    return reader


def require_models(reader: Reader, models: Sequence[str], view: str) -> None:
    known = reader.query(f"SELECT DISTINCT model FROM {view} ORDER BY model")["model"].to_pylist()
    if unknown := [model for model in models if model not in known]:
        raise UsageError(f"There is no model {unknown[0]!r}. The models: {_listed(known, 30) or 'none'}.")


def notes(reader: Reader) -> list[str]:
    """Where the answers come from, what was left out, and whether all were scored alike. None for one run."""
    if not reader.across:
        return []
    sources = reader.query(sql("sources")).to_pylist()
    tables = [list(rows) for _, rows in groupby(sources, key=lambda row: row["rubric"])]
    return [
        *(note for rows in tables for note in _differences(rows)),
        *map(_left_out, reader.query(sql("unshared")).to_pylist()),
        *(note for rows in tables for note in _origins(rows)),
    ]


def _listed(names: Sequence[str], most: int = _NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _tasks(count: int) -> str:
    return f"{count} task{'s' * (count != 1)}"


def _on(row: _Row) -> str:
    return f"On {row['rubric']}" if row["rubric"] else "With no rubric"


def _differences(sources: Sequence[_Row]) -> Iterator[str]:
    versions: dict[str, dict[str, None]] = {}
    for row in sources:
        versions.setdefault(row["version"], {})[row["model"]] = None
    if len(versions) > 1:
        each = "; ".join(f"{version} scored {_listed(list(models))}" for version, models in versions.items())
        yield f"{_on(sources[0])}, the scoring rules differ: evalray {each}. Repeat the older runs to score all alike."
    elif len({str(row["settings"]) for row in sources}) > 1:
        yield (
            f"{_on(sources[0])}, the scoring settings differ: the runs have other recipe settings, judges, agents or "
            "repairers. `runs.config` has them."
        )


def _left_out(row: _Row) -> str:
    why = (
        "the prompt or the tests changed between the models' runs"
        if row["changed"]
        else f"not every model has an answer ({row['fewest']} has the fewest; --model chooses among the models)"
    )
    return f"{_on(row)}, {_tasks(len(row['tasks']))} left out, because {why}: {_listed(row['tasks'])}."


def _origins(sources: Sequence[_Row]) -> Iterator[str]:
    for model, rows in groupby(sources, key=lambda row: row["model"]):
        runs = list(rows)
        each = ", ".join(
            f"{_tasks(row['tasks'])} from run {row['run_id']} ({row['resumed_at']:%Y-%m-%d})" for row in runs
        )
        older = sum(row["standing_in"] for row in runs)
        yield f"{_on(runs[0])}, {model}: {each}." + f" A later run has no result for {older} of them." * bool(older)
