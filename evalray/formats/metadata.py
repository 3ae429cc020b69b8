"""A task's other columns, as JSON values.

Dates and decimals become text, bytes URL-safe Base64, and NaN null. Columns that describe an answer, or that differ
among a task's rows, are left out. No built-in stage sends metadata to a model.
"""

import re
from functools import lru_cache

from pydantic import JsonValue
from pydantic_core import from_json, to_json

from evalray.core.record import well_formed, well_formed_json
from evalray.formats.headers import ERROR_HEADER, RESPONSE_COLUMNS, Cells, folded, our_name

_ABOUT_AN_ANSWER = re.compile(
    r"(model|raw|llm|generated|gen)?(response|output|completion|generation|prediction)s?(text|id)?|generatedtext"
    r"|(model|raw|llm|generated|gen)answers?|choices|candidates|thinking|logprobs|stopreason|systemfingerprint"
    rf"|{ERROR_HEADER.pattern}|success|succeeded|ok"
    r"|(token)?usage(metadata)?|\w*tokens|cost(usd)?|latency(ms|s)?|temperature|topp|provider|requestid"
)


def task_metadata(cells: Cells) -> dict[str, JsonValue]:
    """A checklist stays out even where another column is read in its place: WebTestBench's holds its labels."""
    kept = (cell for cell in cells if cell[0].strip() and our_name(cell[0]) != "checklist")
    return {well_formed(header): _json_value(value) for header, value in kept}


@lru_cache(1024)
def describes_answer(header: str) -> bool:
    """Beside the column that is read as the response, `answer` is the task's reference."""
    name = folded(header)
    return name != "answer" and (our_name(header) in RESPONSE_COLUMNS or bool(_ABOUT_AN_ANSWER.fullmatch(name)))


def _json_value(value: object) -> JsonValue:
    if isinstance(value, str):
        return well_formed(value)
    try:
        try:
            return _through_json(value)
        except ValueError:  # a lone surrogate, which is too rare to look for first
            return _through_json(well_formed_json(value))
    except (ValueError, TypeError, RecursionError):  # nested hundreds deep, or with keys that JSON cannot hold
        return None


def _through_json(value: object) -> JsonValue:
    decoded: JsonValue = from_json(to_json(value, bytes_mode="base64", inf_nan_mode="null", fallback=str))
    return decoded
