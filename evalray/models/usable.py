"""Whether a stored reply is the model's own result under the settings that were asked for."""

from collections.abc import Mapping

from pydantic import JsonValue

from evalray.core.finishes import model_finish
from evalray.core.outcomes import HarnessFault
from evalray.core.samples import ModelCall
from evalray.models.cap import chosen_cap


class UnusableReply(HarnessFault):
    """A reply that is stored, so that it is not paid for again, but that cannot be scored."""

    def __init__(self, reason: str, call: ModelCall) -> None:
        super().__init__(reason, call)
        self.call = call

    def __str__(self) -> str:
        return str(self.args[0])


def wrong_settings(call: ModelCall, wanted: Mapping[str, JsonValue], *, own_seed: bool) -> str | None:
    """How the request differed from the wanted one, with the remedy. Only an earlier version stored such replies."""
    settings = f"endpoints.{call.model}"
    if wanted.get("temperature") is not None and "temperature" not in call.parameters:
        return (
            f"was made without the temperature {wanted['temperature']}, which the server refused. "
            f"Set {settings}.parameters.temperature=null, or a value that the model takes."
        )
    if own_seed and call.parameters.get("seed") != wanted.get("seed"):
        return (
            "was made with the seed of sample 0, so it is not an independent sample. "
            f"Set {settings}.ask_again=true to replace such replies."
        )
    return None


def unfinished(call: ModelCall, wanted: Mapping[str, JsonValue]) -> str | None:
    """What ended the reply, with the remedy, if that was neither the model nor a limit that the user chose."""
    settings, finish = f"endpoints.{call.model}", model_finish(call.finish_reason)
    if finish is None:
        return (
            f"was not ended by the model (finish reason: {call.finish_reason or 'none'}). "
            f"Set {settings}.ask_again=true to replace such replies."
        )
    if finish == "length" and not chosen_cap(wanted):
        length = f" after {call.completion_tokens} tokens" if call.completion_tokens else ""
        return (
            f"was cut off{length}, at a token limit that you did not choose. Set {settings}.parameters.max_tokens "
            f"to score answers within that limit, or {settings}.ask_again=true to replace such replies."
        )
    return None
