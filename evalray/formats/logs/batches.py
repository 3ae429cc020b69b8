"""The result files of OpenAI's, Anthropic's, Gemini's and Vertex AI's batch APIs, and their request files."""

from typing import Any

from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.formats.failures import failed
from evalray.formats.headers import our_name
from evalray.formats.logs.entry import LogEntry, LogSource
from evalray.formats.logs.replies import reply_answers, reply_model
from evalray.formats.messages import shown
from evalray.formats.request_ids import parse_custom_id

_Object = dict[str, Any]
_ENVELOPE = ("custom_id", "response", "result", "error", "status", "request")


def is_request(row: _Object) -> bool:
    return bool(request_messages(row)) and not any(
        our_name(key) in ("response", "error", "status", "prompt") or key in ("result", "output") for key in row
    )


def request_messages(row: _Object) -> object:
    """The conversation that a request line holds, or that Vertex AI's result repeats."""
    request = row.get("body") or row.get("params") or row.get("request")
    if not isinstance(request, dict):
        return None
    messages = request.get("messages") or request.get("contents") or request.get("input")
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list):
        return None
    keys = ("system", "instructions", "systemInstruction", "system_instruction")
    system = next((request[key] for key in keys if request.get(key)), None)
    opening = [{"role": "system", "content": system.get("parts") if isinstance(system, dict) else system}]
    return opening + [{"role": "user"} | each if isinstance(each, dict) else each for each in messages]


def entries(row: _Object, source: LogSource) -> list[LogEntry] | None:
    if not _is_result(row):
        return None
    reply, answers = _outcome(row)
    name = row.get("custom_id") or row.get("key") or _label(row)
    implied = {"id": name, "model": reply_model(reply), "messages": request_messages(row)}
    # Beside a custom_id, `id` is the server's name for the line.
    dropped = (*_ENVELOPE, "id") if "custom_id" in row else _ENVELOPE
    own = {key: value for key, value in row.items() if key not in dropped}
    return [LogEntry(answers, own, implied | parse_custom_id(name))]


def _is_result(row: _Object) -> bool:
    if not ("custom_id" in row or "key" in row or isinstance(row.get("request"), dict)):
        return False
    result, response = row.get("result"), row.get("response")
    if isinstance(result, dict) and "type" in result:
        return True
    if isinstance(response, dict):
        return "status_code" in response or not response or reply_answers(response) is not None
    is_error_line = isinstance(row.get("error") or row.get("status"), dict) or "processed_time" in row
    return not response and "answer" not in row and (is_error_line or bool(row.get("error") and "custom_id" in row))


def _outcome(row: _Object) -> tuple[object, list[Answer]]:
    reply = row.get("response")
    if isinstance(result := row.get("result"), dict):  # Anthropic
        if result["type"] != "succeeded":
            return None, [failed(result.get("error") or f"the request is {result['type']}")]
        reply = result["message"]
    # Vertex AI's `status` is empty, or else the error.
    if error := row.get("error") or (not reply and (row.get("status") or "the line has no response")):
        return None, [failed(error)]
    if (answers := reply_answers(reply)) is None:
        raise UsageError(f"the batch line holds no reply of a chat model, but {shown(reply)}.")
    return reply, answers


def _label(row: _Object) -> object:
    """Vertex AI has no field for an id, so people put one among the request's labels."""
    labels = (row.get("request") or {}).get("labels") or {}
    return next((value for key, value in labels.items() if our_name(key) == "id" or key == "key"), None)
