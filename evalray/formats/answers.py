"""The answers in a plain row: which column holds them, and whether it holds an error instead."""

import re

from evalray.core.finishes import model_finish
from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.formats.chat import APP, is_blocks, is_conversation, is_message, last_turn, read_content, read_turn
from evalray.formats.columns import InputRow
from evalray.formats.failures import failed, finished, is_nothing
from evalray.formats.headers import ERROR_HEADER, Cells, folded, our_name
from evalray.formats.logs.replies import answer_of, reply_answers
from evalray.formats.messages import shown

_RIVALS = re.compile(
    r"(model|raw|llm|generated|gen)?(answer|response|output|completion|generation|prediction)s?(text)?|generatedtext"
)
_WHOLE_APP = re.compile(r"</html>|</boltArtifact>|\n```\s*$", re.IGNORECASE | re.MULTILINE)
_FAILED_STATUS = re.compile(r"[45]\d\d(\.0)?|error(ed)?|fail(ed|ure)|expired|cancell?ed|time(d.)?out", re.IGNORECASE)
_CLIENT_ERROR = re.compile(r"(\w{0,40}Error: )?Error code: [45]\d\d\b", re.IGNORECASE)  # as the APIs' clients print one


def row_answers(row: InputRow) -> list[Answer]:
    """Most rows hold one. A reply with several choices, or a list of texts, holds more."""
    error = _error(row) or (None if row.cells.get("response") or _is_answered(row) else _excuse(row.written))
    if "response" not in row.cells and _is_answered(row):
        answers = [answer_of(last_turn(row.conversation()))]
    elif "response" not in row.cells and error:
        answers = [Answer()]
    else:
        row.require("response")
        answers = _cell_answers(row)
    return [_completed(answer, row, error) for answer in answers]


def _is_answered(row: InputRow) -> bool:
    turns = row.conversation()
    return bool(turns) and turns[-1].role == "assistant"


def _cell_answers(row: InputRow) -> list[Answer]:
    value = row.structure("response")
    try:
        if (answers := reply_answers(value)) is not None:
            return answers
    except (AttributeError, LookupError, TypeError):
        raise UsageError(f"'response' looks like an API's reply, but is not laid out so: {shown(value)}.") from None
    if isinstance(value, dict) and is_message(value):
        return [answer_of(read_turn(value))]
    if isinstance(value, list) and is_conversation(value):
        last = last_turn(list(map(read_turn, value)))
        return [answer_of(last) if last.role == "assistant" else failed("the conversation ends with no answer")]
    if is_blocks(value) or value == []:
        return [answer_of(read_content(value))]
    is_texts = isinstance(value, list) and all(isinstance(text, str) for text in value)
    if isinstance(value, list) and is_texts and (value is row.cells["response"] or any(map(APP.search, value))):
        return [answer_of(read_content(text)) for text in value]
    text = row.text("response") or ""
    return [failed(text) if _CLIENT_ERROR.match(text) else Answer(text=text)]


def _error(row: InputRow) -> Answer | None:
    error, status = row.cells.get("error"), str(row.cells.get("status") or "").strip()
    has_failed = bool(_FAILED_STATUS.fullmatch(status))
    if is_nothing(error) and not has_failed:
        return None
    return failed(None if is_nothing(error) or error is True else error, status if has_failed else None)


def _excuse(cells: Cells) -> Answer | None:
    """Why there is no text. Beside a text, these looser names could be the user's own verdict on it."""
    for header, value in cells:
        if ERROR_HEADER.fullmatch(folded(header)) and not is_nothing(value):
            return failed(None if value is True else value)
        if folded(header) in ("success", "succeeded", "ok") and str(value).lower() in ("false", "0", "no"):
            return failed(None)
    return None


def _completed(answer: Answer, row: InputRow, error: Answer | None) -> Answer:
    if reasoning := row.text("reasoning"):
        answer = answer.model_copy(update={"reasoning": reasoning})
    if not (answer.finish_reason or answer.error):
        answer = finished(answer, row.label("finish_reason"))
    # Beside an answer that is whole, an error is about something else, such as an earlier try or the user's own tests.
    if error and not (answer.text and (model_finish(answer.finish_reason) or _WHOLE_APP.search(answer.text))):
        return answer.model_copy(update={"error": error.error})
    return answer


def refuse_rival_column(row: InputRow) -> None:
    """Many data sets keep a reference under `answer`, and the model's text in another column."""
    headers = {folded(header): header for header in row.headers}
    if (chosen := headers.get("response") or headers.get("answer")) is None:
        return
    own, is_weak = str(row.cells["response"] or ""), "response" not in headers
    others = [(header, value) for header, value in row.written if header != chosen]
    if is_weak and (turns := row.conversation()) and turns[-1].role == "assistant":
        others = [(header, turns[-1].text if our_name(header) == "messages" else value) for header, value in others]
    for header, value in others:
        is_named = bool(_RIVALS.fullmatch(folded(header))) or (is_weak and our_name(header) == "messages")
        if not (is_named or (is_weak and not our_name(header))) or not isinstance(value, str | list | dict):
            continue
        if our_name(header) == "messages" and not isinstance(value, str):
            continue  # the prompt alone
        if (text := str(value or "").strip()) in own:
            continue
        if (is_named and is_weak) or (APP.search(text) and (is_named or not APP.search(own))):
            raise UsageError(
                f"both {chosen!r} and {header!r} could be the model's answer. "
                f"Say which with columns.response={header} or columns.response={chosen}."
            )
