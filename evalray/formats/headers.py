"""Our names for columns, and the headers that mean them."""

import re
from collections.abc import Iterable
from functools import lru_cache

Cells = list[tuple[str, object]]  # not a dict, as a header can repeat a name

# Of several headers in one row, the first listed is read. The comments are the meanings in
# docs/reference/formats.md.
TASK_COLUMNS = {
    "prompt": ("prompt", "question", "instruction"),  # the request, as text or chat messages
    "messages": ("messages", "conversations", "conversation"),  # a chat. Its last assistant turn is the answer
    "system_prompt": ("system_prompt", "lm_system_prompt"),  # in place of the recipe's
    "criteria": ("criteria",),  # a list of sentences, for a judge to rule on
    "test_cases": ("test_cases", "checks"),  # a list of scripted checks
    # A list of tests for an agent. Each is a sentence, or has `objective` and perhaps `expected`, `category`, `id`,
    # `name`, `preconditions` and a `procedure` list. A repeated id gets `#2`.
    "prose_tests": ("prose_tests", "ui_instruct"),
    # A list of items for a judge to score. Each is a sentence, or has `title` and perhaps `description`, `id` and
    # `max_score` (10).
    "checklist": ("checklist",),
    "website_summary": ("website_summary",),  # WebUIProof's description, which becomes the prompt
    "element_requirement": ("element_requirement",),  # WebUIProof's list of elements, added to that prompt
    # Whether the app should have controls. By default true, unless the prompt asks only for something to look at.
    "has_interaction": ("has_interaction",),
    "category": ("category", "class"),  # a label
    "sub_type": ("sub_type", "application_type"),  # added to the tags
    "difficulty": ("difficulty",),  # a label
    "language": ("language",),  # a label
    "tags": ("tags",),  # labels, in a list or split by commas
}
RESPONSE_COLUMNS = {
    "response": ("response", "answer"),  # text, content blocks or an API's reply. An empty cell is an empty answer
    # By default the file's name, or its folder's, as in `alpha/responses.jsonl`.
    "model": ("model", "model_name", "model_id", "model_name_or_path", "llm", "generator"),
    "sample": ("sample", "sample_index", "sample_idx"),  # numbers one model's answers to one task; 0 unless given
    "reasoning": ("reasoning", "reasoning_content"),  # kept with the answer
    "finish_reason": ("finish_reason",),  # `length` marks the answer as cut off. One that a filter ended has no score
    # Marks a failed request, unless the answer is whole or another row holds its retry.
    "error": ("error", "error_message", "exception"),
    "status": ("status_code", "status"),  # an HTTP status, which can mark a failed request in the same way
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
