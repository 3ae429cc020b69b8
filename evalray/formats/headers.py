"""Our names for columns, and the headers that mean them."""

import re
from collections.abc import Iterable
from functools import lru_cache

Cells = list[tuple[str, object]]  # not a dict, as a header can repeat a name

# Of several headers in one row, the first listed is read.
TASK_COLUMNS = {
    "prompt": ("prompt", "question", "instruction"),
    "messages": ("messages", "conversations", "conversation"),
    "system_prompt": ("system_prompt", "lm_system_prompt"),
    "criteria": ("criteria",),
    "test_cases": ("test_cases", "checks"),
    "prose_tests": ("prose_tests", "ui_instruct"),
    "checklist": ("checklist",),
    "website_summary": ("website_summary",),
    "element_requirement": ("element_requirement",),
    "has_interaction": ("has_interaction",),
    "category": ("category", "class"),
    "sub_type": ("sub_type", "application_type"),
    "difficulty": ("difficulty",),
    "language": ("language",),
    "tags": ("tags",),
}
RESPONSE_COLUMNS = {
    "response": ("response", "answer"),
    "model": ("model", "model_name", "model_id", "model_name_or_path", "llm", "generator"),
    "sample": ("sample", "sample_index", "sample_idx"),
    "reasoning": ("reasoning", "reasoning_content"),
    "finish_reason": ("finish_reason",),
    "error": ("error", "error_message", "exception"),
    "status": ("status_code", "status"),
}
HEADERS = {"id": ("task_id", "id", "index", "custom_id"), **TASK_COLUMNS, **RESPONSE_COLUMNS}
ERROR_HEADER = re.compile(
    r"(api|http|request|gen|generation|last|is|has)?(err|errors?|exception|traceback|failure|failed)"
    r"(msg|message|type|code|reason|text|details?)?"
)


@lru_cache(1024)
def folded(name: str) -> str:
    """`Task ID`, `taskId` and `task_id` are one name; `_id`, a database's own, is another."""
    return re.sub(r"(?<=.)[\s_-]", "", name.strip().casefold())


_OUR_NAME = {folded(header): name for name, headers in HEADERS.items() for header in headers}


def our_name(header: str) -> str | None:
    return _OUR_NAME.get(folded(header))


def known_names(headers: Iterable[str]) -> set[str]:
    return {name for header in headers if (name := our_name(header))}
