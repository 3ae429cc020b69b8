"""The reply objects of OpenAI's Chat Completions and Responses, Anthropic's Messages and Gemini's generateContent."""

from typing import Any

from evalray.core.samples import Answer
from evalray.formats.chat import APP, Turn, read_content, read_turn
from evalray.formats.failures import failed, finished
from evalray.formats.logs.entry import LogEntry, LogSource

_Object = dict[str, Any]
_GEMINI_MARKS = ("candidates", "promptFeedback", "prompt_feedback")


def entries(row: _Object, source: LogSource) -> list[LogEntry] | None:
    """A reply that was saved whole, with the task's id added to it."""
    is_reply = (
        row.get("object") in ("chat.completion", "text_completion", "response")
        or (row.get("type") == "message" and "stop_reason" in row)
        or ("candidates" in row and bool(row.keys() & {"usageMetadata", "usage_metadata"}))
    )
    if not is_reply or (answers := reply_answers(row)) is None:
        return None
    own = {key: value for key, value in row.items() if key not in ("reasoning", "status", "error")}
    if "task_id" not in row and str(row.get("id")).startswith(("chatcmpl", "cmpl", "resp_", "msg_", "gen-")):
        del own["id"]  # the server's, which names no task
    return [LogEntry(answers, own, {"model": reply_model(row)})]


def reply_model(reply: object) -> object:
    if not isinstance(reply, dict):
        return None
    return (
        reply.get("model") or reply.get("modelVersion") or reply.get("model_version") or reply_model(reply.get("body"))
    )


def reply_answers(reply: object) -> list[Answer] | None:
    """An answer for each choice, or None if this is no reply."""
    if not isinstance(reply, dict):
        return None
    if "status_code" in reply:  # an HTTP response, as OpenAI's batches wrap one
        body, status = reply.get("body"), reply["status_code"]
        return reply_answers(body) if status == 200 else [failed(body, status)]
    if reply.get("error"):
        return [failed(reply["error"])]
    if isinstance(reply.get("choices"), list):
        return [_choice(choice) for choice in reply["choices"]] or [failed("the reply has no choices")]
    if reply.get("object") == "response" or (isinstance(reply.get("output"), list) and "status" in reply):
        return [_response(reply)]
    if any(mark in reply for mark in _GEMINI_MARKS):
        return _gemini(reply)
    if "content" in reply and "stop_reason" in reply:
        return [answer_of(read_turn(reply), reply["stop_reason"])]
    return None


def answer_of(turn: Turn, finish_reason: object = None) -> Answer:
    answer = finished(Answer(text=turn.text, reasoning=turn.reasoning or None), finish_reason)
    if turn.has_more and not (answer.error or APP.search(turn.text)):
        return answer.model_copy(update={"error": "its app may be in tool calls. Give the files that they wrote"})
    return answer


def _choice(choice: _Object) -> Answer:
    if choice.get("error"):
        return failed(choice["error"])
    turn = read_turn(choice["message"]) if choice.get("message") else read_content(choice.get("text"))
    return answer_of(turn, choice.get("finish_reason"))


def _response(reply: _Object) -> Answer:
    status = reply.get("status")
    reason = "stop" if status == "completed" else (reply.get("incomplete_details") or {}).get("reason") or status
    return answer_of(read_content(reply.get("output")), reason)


def _gemini(reply: _Object) -> list[Answer]:
    """The REST API writes camelCase, and the Python client snake_case."""
    if not reply.get("candidates"):
        feedback = reply.get("promptFeedback") or reply.get("prompt_feedback") or {}
        blocked = feedback.get("blockReason") or feedback.get("block_reason")
        return [failed(f"the prompt was blocked ({blocked})" if blocked else "the reply has no candidates")]
    return [
        answer_of(read_turn(each.get("content") or {}), each.get("finishReason") or each.get("finish_reason"))
        for each in reply["candidates"]
    ]
