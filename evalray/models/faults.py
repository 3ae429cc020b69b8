"""Why a request failed, and what can be done about it."""

import json
import re
from enum import Enum

from evalray.core.outcomes import HarnessFault


class Cause(Enum):
    """Each value is the cause and the remedy, as the user reads them."""

    UNREACHABLE = "cannot connect", "Start the server or correct {settings}.base_url"
    SILENT = "the server fell silent", "Check the server's load or raise {settings}.timeout"
    BROKEN = "the server failed", "Check the server's log or status page"
    RATE_LIMIT = "the rate limit was reached", "Lower {settings}.concurrency or set its requests_per_minute"
    KEY = "access was denied", "Check the key in the variable that {settings}.api_key_env names ({variable})"
    NO_KEY = (
        "access was denied, and no key was sent",
        "A key goes only to the address that it was set for, so set {settings}.api_key_env to the name of the "
        "variable that holds this server's key, even if that is OPENAI_API_KEY",
    )
    QUOTA = "the quota is spent", "Add credit or wait for the quota to renew"
    NOT_FOUND = (
        "the model or the address is unknown",
        "Check {settings}.model and {settings}.base_url, which usually ends in /v1",
    )
    TOO_LONG = (
        "the prompt is too long for the model",
        "Serve it with a longer context or lower {settings}.parameters.max_tokens",
    )
    NO_IMAGES = "the model does not take images", "Choose a vision model for this role"
    FILTERED = "the provider's filter stopped the answer", "Check the provider's content filter settings"
    TEMPERATURE = (
        "the model does not take this temperature",
        "Set {settings}.parameters.temperature=null or a value that it takes (in papervoyager, recipe.temperatures)",
    )
    REFUSED = "the request was refused", "Check {settings}.parameters"

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed later."""
        return self in (Cause.UNREACHABLE, Cause.SILENT, Cause.BROKEN, Cause.RATE_LIMIT, Cause.FILTERED)

    @property
    def fatal(self) -> bool:
        """Whether every other request is likely to fail in the same way."""
        return self in (Cause.KEY, Cause.QUOTA, Cause.NOT_FOUND)


class ModelFault(HarnessFault):
    """A call that has failed for good. Its message is fit to show."""

    def __init__(self, message: str, cause: Cause) -> None:
        super().__init__(message, cause)
        self.cause = cause

    def __str__(self) -> str:
        return str(self.args[0])


class PromptTooLong(ModelFault):
    """The server refused the request for its size. A shorter one may pass."""


class RequestError(Exception):
    """One failed request. `detail` is the server's own text and can hold a key: redact it before use."""

    def __init__(
        self, cause: Cause, detail: str, *, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(cause.name)
        self.cause = cause
        self.detail = detail
        self.status = status
        self.retry_after = retry_after

    @property
    def hit_output_limit(self) -> bool:
        """OpenAI's reasoning models can answer with an error when their thinking uses up the cap."""
        return self.cause is Cause.REFUSED and "output limit was reached" in self.detail


# llama.cpp's "context size has been exceeded" means that parallel requests filled it, which passes.
_TOO_LONG = re.compile(
    r"context[ _](length|size(?! has been)|window|limit)|maximum (model|prompt) length|request too large"
    r"|input (token count|length).{0,40}exceeds|tokens \+ `?max_new_tokens"
    r"|(prompt|input).{0,30}(is too long|is longer than)",
    re.IGNORECASE,
)
# Not "exceeded your current quota": Gemini says that of its per-minute limits too.
_QUOTA = re.compile(
    r"insufficient[ _](quota|balance|credits)|credit balance|billing_hard_limit"
    r"|budget has been exceeded|budget_exceeded|exceededbudget",
    re.IGNORECASE,
)
# Not any mention of `image_url`: a server can also refuse one picture, or quote the whole request.
_NO_IMAGES = re.compile(
    r"(image|vision|multi-?modal)(_url|s)?\W{0,3}((inputs?|content|type|parts?) )*(is |are )?"
    r"(not (supported|allowed|enabled)|only supported|unsupported)"
    r"|(not|n't|endpoints found that) (support|accept)s? \W{0,2}(image|vision|multi-?modal)(?! (format|type|size))"
    r"|(unknown|unsupported|invalid|unexpected) (variant|((content|message|part) )*type|value)\W{1,5}image_url"
    r"|not a multimodal",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"(invalid|incorrect|valid)[ _]api[ _]key|api key not valid", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"(invalid|unknown|not a valid)[ _]model|model\b.{0,80}not (exist|found)|model_not_found", re.IGNORECASE
)


def from_status(status: int, body: str, retry_after: float | None = None) -> RequestError:
    """Classify an error. Servers disagree on statuses, so the text has a say."""
    if status == 413 or _TOO_LONG.search(body):
        cause = Cause.TOO_LONG
    elif _NO_IMAGES.search(body):  # llama.cpp says so with a 500
        cause = Cause.NO_IMAGES
    elif status == 402 or _QUOTA.search(body):
        # OpenRouter's 402 comes with Retry-After when only the requests in flight hold the credit.
        cause = Cause.RATE_LIMIT if status == 402 and retry_after is not None else Cause.QUOTA
    elif status == 429:
        cause = Cause.RATE_LIMIT
    elif status >= 500 or status in (408, 409):
        cause = Cause.BROKEN
    elif status in (401, 403) or _BAD_KEY.search(body):
        cause = Cause.KEY
    elif status < 400 or status in (404, 405) or _NO_MODEL.search(body):
        cause = Cause.NOT_FOUND
    else:
        cause = Cause.REFUSED
    return RequestError(cause, _message(body), status=status, retry_after=retry_after)


def from_error(error: object) -> RequestError:
    """Classify an error object that came under status 200, in the body or as an event."""
    match error:
        case {"code": int(status)} if 400 <= status < 600:
            pass
        case {"type": "invalid_request_error"}:
            status = 400
        case _:
            status = 500
    fault = from_status(status, json.dumps({"error": error}, ensure_ascii=False))
    return RequestError(fault.cause, fault.detail)


def _message(body: str) -> str:
    try:
        decoded = json.loads(body)
    except ValueError:
        return body
    match decoded:
        case {"error": {"metadata": {"raw": str(message)}}}:  # a gateway's copy of the provider's error
            return message
        case {"error": {"message": str(message)}} | [{"error": {"message": str(message)}}]:
            return message
        case {"message": str(message)} | {"error": str(message)} | {"detail": str(message)}:
            return message
    return json.dumps(decoded, ensure_ascii=False)
