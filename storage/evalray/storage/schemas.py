"""The tables of the store. A change to their columns needs a new FORMAT: see docs/store.md."""

import pyarrow as pa

FORMAT = 1

_TEXT, _INT, _REAL, _FLAG = pa.string(), pa.int32(), pa.float64(), pa.bool_()
_LONG, _TIME, _BYTES = pa.int64(), pa.timestamp("us"), pa.large_binary()
_TEXTS, _INTS = pa.list_(_TEXT), pa.list_(_INT)

SQL_TYPES = {
    _TEXT: "VARCHAR",
    _INT: "INTEGER",
    _REAL: "DOUBLE",
    _FLAG: "BOOLEAN",
    _LONG: "BIGINT",
    _TIME: "TIMESTAMP",
    _BYTES: "BLOB",
    _TEXTS: "VARCHAR[]",
    _INTS: "INTEGER[]",
}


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
        finished_at=_TIME,
    ),
    "answers": _of_a_sample(text=_TEXT, reasoning=_TEXT, finish_reason=_TEXT),
    "files": _of_a_sample(path=_TEXT, digest=_TEXT, bytes=_LONG),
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
        lines_not_run=_INTS,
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
        prompt_tokens=_LONG,
        completion_tokens=_LONG,
        reasoning_tokens=_LONG,
        cost=_REAL,
        seconds=_REAL,
    ),
}

RUNS = pa.schema({"run_id": _TEXT, "started_at": _TIME, "version": _TEXT, "config": _TEXT})

PACK = pa.schema({"digest": _TEXT, "kind": _TEXT, "data": _BYTES})
