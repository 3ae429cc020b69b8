"""The tables that every store has. columns.yaml says what each column means.

To change a released format, raise FORMAT, keep the old one readable, and add a sample store to tests/storage/formats/
with `PYTHONPATH=tests python tests/storage/write_format.py`.
"""

import pyarrow as pa

from evalray.core.criteria import Ruling
from evalray.core.findings import Finding
from evalray.core.record import Record
from evalray.core.repairs import RepairRow, RoundRow
from evalray.core.tables import Columns, columns_of
from evalray.core.traces import CheckResult, Episode, FileCoverage, LogLine, Request, TraceStep
from evalray.storage.rows import KEY_COLUMNS

FORMAT = 1

TEXT, INT, LONG, REAL, FLAG, TIME = "VARCHAR", "INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP"
TEXTS, EVIDENCE, FILE = "VARCHAR[]", "EVIDENCE", "FILE"
_SCALARS = {TEXT: pa.string(), INT: pa.int32(), LONG: pa.int64(), REAL: pa.float64(), FLAG: pa.bool_()}
_SQL = {
    **_SCALARS,
    **{f"{name}[]": pa.list_(item) for name, item in _SCALARS.items()},
    TIME: pa.timestamp("us"),
    "BLOB": pa.large_binary(),
}
ARROW_TYPES = {**_SQL, EVIDENCE: pa.string(), FILE: pa.string()}

SAMPLE_KEY = dict(zip(KEY_COLUMNS, (TEXT, TEXT, TEXT, INT), strict=True))


def arrow_schema(columns: Columns) -> pa.Schema:
    return pa.schema({name: ARROW_TYPES[column_type] for name, column_type in columns.items()})


def sql_type(arrow_type: pa.DataType) -> str:
    """Empty for a type that no column can have."""
    return next((name for name, known in _SQL.items() if known == arrow_type), "")


def _per_sample(**columns: str) -> Columns:
    return SAMPLE_KEY | columns


def _from_record(record: type[Record], **overrides: str) -> Columns:
    """The integers of these records are small."""
    return SAMPLE_KEY | {name: kind.replace(LONG, INT) for name, kind in columns_of(record).items()} | overrides


_FINDING = _from_record(Finding, screenshot=EVIDENCE, screenshot_before=EVIDENCE)
SHARED_TABLES: dict[str, Columns] = {
    "tasks": {
        "run_id": TEXT,
        "task_id": TEXT,
        "prompt": TEXT,
        "system_prompt": TEXT,
        "criteria": TEXTS,
        "test_cases": TEXT,
        "prose_tests": TEXT,
        "checklist": TEXT,
        "has_interaction": FLAG,
        "category": TEXT,
        "difficulty": TEXT,
        "language": TEXT,
        "tags": TEXTS,
        "install_command": TEXT,
        "start_command": TEXT,
    },
    "samples": _per_sample(
        outcome=TEXT,
        reason=TEXT,
        score=REAL,
        rubric=TEXT,
        function_coverage=REAL,
        statement_coverage=REAL,
        degraded=FLAG,
        cut_off=FLAG,
        real_time=TEXTS,
        screenshot=EVIDENCE,
        entry=TEXT,
        browser=TEXT,
        seconds=REAL,
        finished_at=TIME,
    ),
    "answers": _per_sample(text=TEXT, reasoning=TEXT, finish_reason=TEXT),
    "files": _per_sample(path=TEXT, digest=FILE, bytes=LONG),
    "built_files": _per_sample(path=TEXT, digest=FILE, bytes=LONG),
    "steps": _from_record(TraceStep, screenshot=EVIDENCE, dom=EVIDENCE),
    "checks": _from_record(CheckResult, screenshot=EVIDENCE),
    "findings": {name: kind for name, kind in _FINDING.items() if name != "cause"},
    "consequences": _FINDING,
    "logs": _from_record(LogLine),
    "requests": _from_record(Request),
    "coverage": _from_record(FileCoverage),
    "measurements": _per_sample(name=TEXT, value=REAL),
    "dimensions": _per_sample(dimension=TEXT, value=REAL, note=TEXT),
    "rulings": _from_record(Ruling),
    "model_calls": _per_sample(
        role=TEXT,
        called_model=TEXT,
        parameters=TEXT,
        text=TEXT,
        reasoning=TEXT,
        finish_reason=TEXT,
        prompt_tokens=LONG,
        completion_tokens=LONG,
        reasoning_tokens=LONG,
        cost=REAL,
        logprobs=TEXT,
        seconds=REAL,
    ),
    "episodes": _from_record(Episode),
    "rounds": _from_record(RoundRow),
    "repairs": _from_record(RepairRow),
    "spending": {
        "run_id": TEXT,
        "called_model": TEXT,
        "role": TEXT,
        "calls": LONG,
        "prompt_tokens": LONG,
        "completion_tokens": LONG,
        "cost": REAL,
    },
}

# The shared tables that a run was compacted into, unless its `samples` file lists the tables.
FIRST_TABLES = (
    "tasks", "samples", "answers", "files", "built_files", "steps", "checks", "findings", "logs", "requests",
    "coverage", "measurements", "dimensions", "rulings", "model_calls", "episodes", "rounds", "repairs", "spending",
)  # fmt: skip

RUNS = arrow_schema({"run_id": TEXT, "started_at": TIME, "version": TEXT, "config": TEXT})
PACK = arrow_schema({"digest": TEXT, "kind": TEXT, "data": "BLOB"})

PACKED = ("apps", "blobs", "stages")  # folders
PACK_VIEWS = {"screenshots": "blobs", "doms": "blobs", "contents": "apps"}  # each with its folder
