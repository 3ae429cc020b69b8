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

    model: str | None = None  # as the server knows it; by default the configured name
    base_url: str | None = Field(default=None, repr=False)  # by default OPENAI_BASE_URL
    api_key_env: str = DEFAULT_KEY_VARIABLE  # empty: send no key; unless it is set, only for OPENAI_BASE_URL
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    concurrency: int = Field(default=16, ge=1)  # over the whole cluster
    requests_per_minute: int | None = Field(default=None, ge=1)
    tokens_per_minute: int | None = Field(default=None, ge=1)
    timeout: float = Field(default=600, gt=0)  # seconds of silence; a reasoning model can think for minutes
    retries: int = Field(default=7, ge=0)  # the waits add up to more than a per-minute rate limit's window
    stream: bool = True
    ask_again: bool = False  # replace, once, each stored reply that cannot be scored
    same_model: bool = False  # its address has changed, and its stored answers still count
    input_price: float | None = Field(default=None, ge=0)  # per million tokens
    output_price: float | None = Field(default=None, ge=0)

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
