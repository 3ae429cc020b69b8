"""The tables of the store. Any change that an older reader would misread needs a new FORMAT and a migration."""

import pyarrow as pa

FORMAT = 1

_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int32(), pa.float64(), pa.bool_()
_TEXTS = pa.list_(_TEXT)


def _of_a_sample(**columns: pa.DataType) -> pa.Schema:
    return pa.schema({"run_id": _TEXT, "model": _TEXT, "task_id": _TEXT, "sample": _INT, **columns})


TABLES: dict[str, pa.Schema] = {
    "tasks": pa.schema(
        {
            "run_id": _TEXT,
            "task_id": _TEXT,
            "prompt": _TEXT,
            "system_prompt": _TEXT,
            "criteria": _TEXTS,
            "test_cases": _TEXT,
            "has_interaction": _FLAG,
            "category": _TEXT,
            "difficulty": _TEXT,
            "language": _TEXT,
            "tags": _TEXTS,
        }
    ),
    "samples": _of_a_sample(
        outcome=_TEXT,
        reason=_TEXT,
        score=_REAL,
        rubric=_TEXT,
        function_coverage=_REAL,
        statement_coverage=_REAL,
        degraded=_FLAG,
        cut_off=_FLAG,
        real_time=_TEXTS,
        screenshot=_TEXT,
        browser=_TEXT,
        seconds=_REAL,
        finished_at=pa.timestamp("us"),
    ),
    "answers": _of_a_sample(text=_TEXT, reasoning=_TEXT, finish_reason=_TEXT),
    "files": _of_a_sample(path=_TEXT, digest=_TEXT, bytes=pa.int64()),
    "steps": _of_a_sample(
        step=_INT,
        episode=_TEXT,
        action=_TEXT,
        target=_TEXT,
        detail=_TEXT,
        time_ms=_REAL,
        effect=_TEXT,
        state=_TEXT,
        previous_state=_TEXT,
        screenshot=_TEXT,
        keyframe=_FLAG,
        dom=_TEXT,
    ),
    "checks": _of_a_sample(
        check_id=_TEXT,
        name=_TEXT,
        weight=_REAL,
        passed=_FLAG,
        step=_INT,
        failed_at=_INT,
        action=_TEXT,
        expected=_TEXT,
        found=_TEXT,
        screenshot=_TEXT,
    ),
    "findings": _of_a_sample(
        kind=_TEXT,
        step=_INT,
        detail=_TEXT,
        element=_TEXT,
        screenshot=_TEXT,
        file=_TEXT,
        line=_INT,
        source=_TEXT,
    ),
    "logs": _of_a_sample(step=_INT, kind=_TEXT, text=_TEXT, file=_TEXT, line=_INT),
    "requests": _of_a_sample(step=_INT, url=_TEXT, kind=_TEXT, status=_INT, source=_TEXT, detail=_TEXT),
    "coverage": _of_a_sample(
        file=_TEXT,
        functions=_INT,
        functions_run=_INT,
        statements=_INT,
        statements_run=_INT,
        lines_not_run=pa.list_(_INT),
        functions_not_run=_TEXTS,
    ),
    "measurements": _of_a_sample(name=_TEXT, value=_REAL),
    "dimensions": _of_a_sample(dimension=_TEXT, value=_REAL, note=_TEXT),
    "model_calls": _of_a_sample(
        role=_TEXT,
        called_model=_TEXT,
        parameters=_TEXT,
        text=_TEXT,
        reasoning=_TEXT,
        finish_reason=_TEXT,
        prompt_tokens=pa.int64(),
        completion_tokens=pa.int64(),
        reasoning_tokens=pa.int64(),
        cost=_REAL,
        seconds=_REAL,
    ),
}

RUNS = pa.schema({"run_id": _TEXT, "started_at": pa.timestamp("us"), "version": _TEXT, "config": _TEXT})

PACK = pa.schema({"digest": _TEXT, "kind": _TEXT, "data": pa.large_binary()})
