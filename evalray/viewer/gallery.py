"""Samples and tasks by the page, and all the answers to one task."""

import math

from evalray.core.outcomes import UsageError
from evalray.viewer.run import Row, RunView, Values, row_key, whole_number

PAGE = 48
SIDE_BY_SIDE = 60
_FILTERS = ("model", "finding", "outcome", "rubric", "category", "difficulty", "language")  # as in matching.sql
_ORDERS = ("", "best", "task", "recent")


def _filters(values: Values) -> list[object]:
    scores = _score(values, "from"), _score(values, "below")
    return [values.get("q", "").split(), *scores, *(values.get(name) or None for name in _FILTERS)]


def facets(run: RunView, values: Values) -> list[Row]:
    return run.rows("facets", *_filters(values))


def gallery(run: RunView, values: Values) -> Row:
    page, order = max(1, whole_number(values, "page", 1)), values.get("order", "")
    if order not in _ORDERS:
        raise UsageError(f"order must be one of {', '.join(_ORDERS[1:])}, not {order!r}.")
    rows = run.rows("gallery", *_filters(values), order, PAGE, (page - 1) * PAGE)
    return _page(run, with_findings(run, rows), page)


def task_list(run: RunView, values: Values) -> Row:
    page = max(1, whole_number(values, "page", 1))
    return _page(run, run.rows("task_list", PAGE, (page - 1) * PAGE), page)


def _page(run: RunView, rows: list[Row], page: int) -> Row:
    total = rows[0]["total"] if rows else 0
    prompts = {each["task_id"]: each["prompt"] for each in run.rows("excerpts", [row["task_id"] for row in rows])}
    shown = [row | {"prompt": prompts.get(row["task_id"])} for row in rows]
    return {"rows": shown, "total": total, "page": page, "pages": math.ceil(total / PAGE)}


def side_by_side(run: RunView, values: Values) -> Row:
    task = run.task(task_id := values.get("task", ""))
    samples = run.rows("task_samples", task_id)
    return {
        "task": task,
        "total": len(samples),
        "samples": with_findings(run, samples[:SIDE_BY_SIDE]),
        "dimensions": run.rows("task_dimensions", task_id),
        "verdicts": run.rows("task_verdicts", task_id),
    }


def with_findings(run: RunView, samples: list[Row]) -> list[Row]:
    found = run.rows("finding_kinds", [each["task_id"] for each in samples])
    kinds = {row_key(each): each["kinds"] for each in found}
    return [each | {"kinds": kinds.get(row_key(each), [])} for each in samples]


def _score(values: Values, name: str) -> float | None:
    try:
        return float(values[name]) if values.get(name) else None
    except ValueError:
        raise UsageError(f"{name} must be a score, not {values[name]!r}.") from None
