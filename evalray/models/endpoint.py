"""The settings of one model: where it is served, what is sent with each prompt, and its limits."""

from pydantic import ConfigDict, Field, JsonValue, field_validator

from evalray.core.record import Record

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"

_RESERVED = {
    "model": "set the endpoint's own `model`",
    "messages": "they come from the task",
    "n": "set `samples`",
    "stream": "set the endpoint's own `stream`",
    "stream_options": "set the endpoint's own `stream`",
}


class Endpoint(Record):
    # An address can hold credentials, so neither a validation error nor `repr` shows it.
    model_config = ConfigDict(hide_input_in_errors=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    model: str | None = None  # the name sent to the server; by default NAME
    # Usually ends in /v1; by default OPENAI_BASE_URL. A query is sent with each request. `user:password@` is sent as
    # Basic authorization, in place of the key. Redirects are not followed.
    base_url: str | None = Field(default=None, repr=False)
    # The variable that holds the key, which must be set unless it is OPENAI_API_KEY. Empty sends no key. By default the
    # key goes only to OPENAI_BASE_URL.
    api_key_env: str = DEFAULT_KEY_VARIABLE
    # Sent as given, but for those that are null. `model`, `messages`, `n`, `stream` and `stream_options` are reserved.
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    concurrency: int = Field(default=16, ge=1)  # calls at a time, over the whole cluster
    requests_per_minute: int | None = Field(default=None, ge=1)  # kept by spacing requests evenly
    tokens_per_minute: int | None = Field(default=None, ge=1)  # of prompts and replies together
    # Seconds without output that end an attempt; a reasoning model can think for minutes. Keep-alives and empty deltas
    # are not output. Setting it also turns off the early check for a silent server.
    timeout: float = Field(default=600, gt=0)
    # Further attempts after a temporary fault. The default's waits outlast a per-minute rate limit's window.
    retries: int = Field(default=7, ge=0)
    stream: bool = True  # set false for a server whose streams have no finish reason
    ask_again: bool = False  # replace, once, each stored reply that cannot be scored
    # Confirms that a new `base_url` serves the same model, so that its stored answers still count.
    same_model: bool = False
    input_price: float | None = Field(default=None, ge=0)  # per million tokens
    output_price: float | None = Field(default=None, ge=0)  # per million tokens

    @field_validator("parameters")
    @classmethod
    def _refuse_reserved(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name, remedy in _RESERVED.items():
            if name in parameters:
                raise ValueError(f"`{name}` cannot be a parameter: {remedy}")
        return parameters

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1e6
