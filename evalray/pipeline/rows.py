"""Records as rows of the store's tables."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from evalray.browser.journal import clipped
from evalray.core.checks import TEST_FAULT
from evalray.core.keys import digest
from evalray.core.outcomes import Outcome
from evalray.core.record import well_formed_json
from evalray.core.tasks import Task
from evalray.core.traces import LogLine
from evalray.models.limits import CallUsage
from evalray.pipeline.evaluation import Result
from evalray.stages.build.builder import COMMANDS, commands_of
from evalray.storage.rows import Row, Rows

_AS_JSON = {"test_cases": "checks", "prose_tests": "prose_tests", "checklist": "checklist"}


def task_row(task: Task) -> Row:
    described = task.model_dump(
        mode="json", include=Task.model_fields.keys() - {"id", "metadata", "spec", *_AS_JSON.values()}
    )
    for column, name in _AS_JSON.items():
        items = [item.model_dump(mode="json", exclude_defaults=True) for item in getattr(task, name)]
        described[column] = json.dumps(items, ensure_ascii=False)
    return {"task_id": task.id, **described, **dict.fromkeys(COMMANDS), **commands_of(task)}


def result_rows(results: Iterable[Result]) -> Rows:
    rows: dict[str, list[Row]] = defaultdict(list)
    for result in results:
        sample = result.sample
        sample_key = {"model": sample.model, "task_id": sample.task.id, "sample": sample.index}
        details = list(_details(result))
        if details and not result.outcome.final:  # it will be tried again, and these rows show only until then
            sample_key["attempt"] = uuid.uuid4().hex
        for table, row in [("samples", _sample_row(result)), *details]:
            rows[table].append({**sample_key, **row})
    return rows


def spending_rows(usages: Iterable[CallUsage]) -> list[Row]:
    """Totals by model and role. Calls without a price are kept apart."""
    groups: dict[tuple[str, str, bool], list[CallUsage]] = defaultdict(list)
    for usage in usages:
        groups[usage.name, usage.role, usage.cost is not None].append(usage)
    return [
        {
            "called_model": name,
            "role": role,
            "calls": len(calls),
            "prompt_tokens": sum(call.prompt for call in calls),
            "completion_tokens": sum(call.completion for call in calls),
            "cost": sum(call.cost or 0 for call in calls) if priced else None,
        }
        for (name, role, priced), calls in groups.items()
    ]


def _sample_row(result: Result) -> Row:
    attempt = result.attempt
    row = {
        "outcome": result.outcome.value,
        "reason": attempt.reason,
        "score": attempt.score,
        "rubric": result.rubric,
        "degraded": False if result.outcome.final else None,
        "cut_off": attempt.app.cut_off if attempt.app else None,
        "entry": attempt.app.entry if attempt.app else None,
        "browser": result.browser,
        "seconds": result.seconds,
        "finished_at": datetime.now(UTC).replace(tzinfo=None),
    }
    if not (trace := attempt.trace):
        return row
    return row | {
        "function_coverage": trace.function_coverage,
        "statement_coverage": trace.statement_coverage,
        "degraded": trace.degraded,
        "real_time": list(trace.real_time),
        "screenshot": next((step.screenshot for step in trace.steps if step.screenshot), None),
    }


def _file_row(path: str, data: bytes) -> Row:
    return {"path": path, "digest": digest(data), "bytes": len(data)}


def _details(result: Result) -> Iterator[tuple[str, Row]]:
    attempt = result.attempt
    answer, trace, verdict = attempt.answer, attempt.trace, attempt.verdict
    if answer:
        yield "answers", answer.model_dump(include={"text", "reasoning", "finish_reason"})
    if app := attempt.app:
        for table, files in {"files": app.source, "built_files": app.files if app.sources else {}}.items():
            yield from ((table, _file_row(path, data)) for path, data in files.items())
    elif answer and result.outcome is Outcome.BUILD_FAILED:  # or a folder would leave nothing to look at
        yield from (("files", _file_row(path, data)) for path, data in answer.files.items())
    if trace:
        for table in ("steps", "checks", "episodes", "logs", "requests", "coverage"):
            yield from ((table, item.model_dump(mode="json")) for item in getattr(trace, table))
        for finding in trace.findings:
            cells = finding.model_dump(mode="json", exclude={"cause"})
            yield ("findings", cells) if finding.cause is None else ("consequences", cells | {"cause": finding.cause})
        yield from (("measurements", {"name": name, "value": value}) for name, value in trace.measurements.items())
    if (spec := result.sample.task.spec) and not (trace and any(line.kind == TEST_FAULT for line in trace.logs)):
        # No test was run, and the summary names these all the same.
        for name, fault in spec.faults.items():
            yield "logs", LogLine(step=0, kind=TEST_FAULT, text=clipped(f"{name}: {fault}")).model_dump(mode="json")
    for name, value in verdict.dimensions.items() if verdict else ():
        yield "dimensions", {"dimension": name, "value": value, "note": verdict and verdict.notes.get(name)}
    yield from (("rulings", item.model_dump(mode="json")) for item in (verdict.rulings if verdict else ()))
    if result.outcome.final:
        for row in result.rows:
            yield row.table, {name: well_formed_json(value) for name, value in row.model_dump(mode="json").items()}
    for call in result.calls:
        sent = {"called_model": call.model, "parameters": json.dumps(call.parameters, ensure_ascii=False)}
        logprobs = call.logprobs and json.dumps([item.model_dump() for item in call.logprobs], ensure_ascii=False)
        yield "model_calls", call.model_dump(exclude={"model"}) | sent | {"logprobs": logprobs or None}
