"""Reads a sample's story from a store."""

import difflib
import json
from contextlib import suppress

from evalray.analysis.queries import recipes_with_view
from evalray.analysis.story import DETAILS, Row, Story
from evalray.core.outcomes import UsageError
from evalray.storage.damage import DamageError
from evalray.storage.declarations import built_in
from evalray.storage.reader import Reader


def read_story(reader: Reader, model: str, task_id: str, index: int | None) -> tuple[Story, list[int]]:
    """The sample, by default the first, and the indices of all that the model has for the task."""
    whose = "model = ? AND task_id = ?"
    samples = reader.query(f"FROM samples WHERE {whose} ORDER BY sample", [model, task_id]).to_pylist()
    if not samples:
        raise UsageError(_absence(reader, model, task_id))
    indices = [each["sample"] for each in samples]
    if index is not None and index not in indices:
        raise UsageError(f"There is no sample {index}. There are: {', '.join(map(str, indices))}.")
    sample = samples[0 if index is None else indices.index(index)]
    key = [model, task_id, sample["sample"]]

    def rows(view: str, order: str) -> list[Row]:
        found: list[Row] = reader.query(f'FROM "{view}" WHERE {whose} AND sample = ? ORDER BY {order}', key).to_pylist()
        return found

    told = recipes_with_view(reader, "_story")
    sections = [row for prefix in told for row in rows(f"{prefix}_story", "section")]
    added = (table for table in reader.schema.recipe_tables if table not in built_in().tables)
    untold = [table for table in added if not any(table.startswith(f"{prefix}_") for prefix in told)]
    details = {table: rows(table, order) for table, order in (DETAILS | dict.fromkeys(untold, "ALL")).items()}
    (task,) = reader.query("FROM tasks WHERE task_id = ?", [task_id]).to_pylist()
    (run,) = reader.query("SELECT config FROM runs WHERE run_id = ?", [sample["run_id"]]).to_pylist()
    return Story(sample, task, json.loads(run["config"]), details, sections), indices


def other_runs_with(reader: Reader, model: str, task_id: str) -> list[str]:
    """If the reader's run lacks the model's answer to the task, the runs that have it, the latest last."""
    key = [model, task_id]
    if reader.query("SELECT 1 FROM samples WHERE model = ? AND task_id = ? LIMIT 1", key):
        return []
    with suppress(DamageError):  # of another run, which nobody asked for
        found = reader.query("SELECT DISTINCT run_id FROM all_samples WHERE model = ? AND task_id = ?", key)
        return [run for run in reader.store.run_ids() if run in found["run_id"].to_pylist()]
    return []


def _absence(reader: Reader, model: str, task_id: str) -> str:
    if others := other_runs_with(reader, model, task_id):
        return f"That sample is not in this run. Add --run with one of: {', '.join(others)}."
    models = reader.query("SELECT DISTINCT model FROM samples ORDER BY ALL")["model"].to_pylist()
    if model not in models:
        return f"There is no model {model!r} in this run. It has: {', '.join(models[:20]) or 'none'}."
    tasks = reader.query("SELECT DISTINCT task_id FROM samples WHERE model = ? ORDER BY ALL", [model])["task_id"]
    known = tasks.to_pylist()
    close = difflib.get_close_matches(task_id, known[:20_000], 3) or known[:3]
    return f"{model} has no task {task_id!r}. It has, for example: {', '.join(close)}."
