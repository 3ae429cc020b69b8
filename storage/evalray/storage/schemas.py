"""The tables of the store. A change to their columns needs a new FORMAT: see docs/store.md."""

import pyarrow as pa

from evalray.storage.columns import BYTES, FLAG, INT, INTS, LONG, REAL, TEXT, TEXTS, TIME, of_a_sample
from evalray.storage.tables import agent, genui, papers, repair, spending

FORMAT = 1

TABLES: dict[str, pa.Schema] = {
    "tasks": pa.schema(
        {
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
        }
    ),
    "samples": of_a_sample(
        outcome=TEXT,
        reason=TEXT,
        score=REAL,
        rubric=TEXT,
        function_coverage=REAL,
        statement_coverage=REAL,
        degraded=FLAG,
        cut_off=FLAG,
        real_time=TEXTS,
        screenshot=TEXT,
        entry=TEXT,
        browser=TEXT,
        seconds=REAL,
        finished_at=TIME,
    ),
    "answers": of_a_sample(text=TEXT, reasoning=TEXT, finish_reason=TEXT),
    "files": of_a_sample(path=TEXT, digest=TEXT, bytes=LONG),
    "built_files": of_a_sample(path=TEXT, digest=TEXT, bytes=LONG),
    "steps": of_a_sample(
        step=INT,
        episode=TEXT,
        action=TEXT,
        target=TEXT,
        detail=TEXT,
        time_ms=REAL,
        effect=TEXT,
        state=TEXT,
        previous_state=TEXT,
        screenshot=TEXT,
        keyframe=FLAG,
        dom=TEXT,
        mutated=FLAG,
    ),
    "checks": of_a_sample(
        check_id=TEXT,
        name=TEXT,
        weight=REAL,
        passed=FLAG,
        step=INT,
        failed_at=INT,
        action=TEXT,
        expected=TEXT,
        found=TEXT,
        screenshot=TEXT,
    ),
    "findings": of_a_sample(
        kind=TEXT,
        step=INT,
        detail=TEXT,
        element=TEXT,
        screenshot=TEXT,
        file=TEXT,
        line=INT,
        source=TEXT,
    ),
    "logs": of_a_sample(step=INT, kind=TEXT, text=TEXT, file=TEXT, line=INT),
    "requests": of_a_sample(step=INT, url=TEXT, kind=TEXT, status=INT, source=TEXT, detail=TEXT),
    "coverage": of_a_sample(
        file=TEXT,
        functions=INT,
        functions_run=INT,
        statements=INT,
        statements_run=INT,
        lines_not_run=INTS,
        functions_not_run=TEXTS,
    ),
    "measurements": of_a_sample(name=TEXT, value=REAL),
    "dimensions": of_a_sample(dimension=TEXT, value=REAL, note=TEXT),
    "rulings": of_a_sample(
        criterion_id=TEXT,
        criterion=TEXT,
        category=TEXT,
        model_written=FLAG,
        weight=REAL,
        value=REAL,
        reason=TEXT,
        steps=INTS,
    ),
    "model_calls": of_a_sample(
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
    **agent.TABLES,
    **repair.TABLES,
    **genui.TABLES,
    **papers.TABLES,
    **spending.TABLES,
}

# What a run was compacted into, unless its `samples` file lists the tables.
FIRST_TABLES = (
    "tasks", "samples", "answers", "files", "built_files", "steps", "checks", "findings", "logs", "requests",
    "coverage", "measurements", "dimensions", "rulings", "model_calls", "episodes", "rounds", "repairs",
    "genui_episodes", "genui_forms", "genui_conversations", "paper_specifications", "build_repairs", "variants",
    "spending",
)  # fmt: skip

# The files have one more column. It marks the rows of an unfinished attempt, which show until another replaces it.
STORED = {
    name: schema.append(pa.field("attempt", TEXT)) if "sample" in schema.names else schema
    for name, schema in TABLES.items()
}

RUNS = pa.schema({"run_id": TEXT, "started_at": TIME, "version": TEXT, "config": TEXT})

PACK = pa.schema({"digest": TEXT, "kind": TEXT, "data": BYTES})
