"""Records as rows of the store's tables."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from evalray.core.keys import digest
from evalray.core.tasks import Task
from evalray.pipeline.evaluation import Result
from evalray.storage.writer import Row, Rows


def task_row(task: Task) -> Row:
    checks = [check.model_dump(mode="json", exclude_defaults=True) for check in task.checks]
    described = task.model_dump(mode="json", exclude={"id", "checks"})
    return {"task_id": task.id, "test_cases": json.dumps(checks, ensure_ascii=False), **described}


def result_rows(results: Iterable[Result]) -> Rows:
    rows: dict[str, list[Row]] = defaultdict(list)
    for result in results:
        sample = result.sample
        whose = {"model": sample.model, "task_id": sample.task.id, "sample": sample.index}
        rows["samples"].append({**whose, **_sample_row(result)})
        # A fault is tried again, and the attempt that ends well writes the rest, once.
        for table, row in _details(result) if result.outcome.final else ():
            rows[table].append({**whose, **row})
    return rows


def _sample_row(result: Result) -> Row:
    row = {
        "outcome": result.outcome.value,
        "reason": result.reason,
        "score": result.score,
        "rubric": result.rubric,
        "degraded": False if result.outcome.final else None,
        "cut_off": result.app.cut_off if result.app else None,
        "browser": result.browser,
        "seconds": result.seconds,
        "finished_at": datetime.now(UTC).replace(tzinfo=None),
    }
    if not (trace := result.trace):
        return row
    return row | {
        "function_coverage": trace.function_coverage,
        "statement_coverage": trace.statement_coverage,
        "degraded": trace.degraded,
        "real_time": list(trace.real_time),
        "screenshot": next((step.screenshot for step in trace.steps if step.screenshot), None),
    }


def _details(result: Result) -> Iterator[tuple[str, Row]]:
    answer, trace, verdict = result.answer, result.trace, result.verdict
    if answer:
        yield "answers", answer.model_dump(include={"text", "reasoning", "finish_reason"})
    for path, body in result.app.files.items() if result.app else ():
        yield "files", {"path": path, "digest": digest(body), "bytes": len(body)}
    if trace:
        for table in ("steps", "checks", "findings", "logs", "requests", "coverage"):
            yield from ((table, each.model_dump(mode="json")) for each in getattr(trace, table))
        yield from (("measurements", {"name": name, "value": value}) for name, value in trace.measurements.items())
    for name, value in verdict.dimensions.items() if verdict else ():
        yield "dimensions", {"dimension": name, "value": value, "note": verdict and verdict.notes.get(name)}
    for call in (*([answer.call] if answer and answer.call else []), *(verdict.calls if verdict else ())):
        sent = {"called_model": call.model, "parameters": json.dumps(call.parameters, ensure_ascii=False)}
        yield "model_calls", call.model_dump(exclude={"model"}) | sent
