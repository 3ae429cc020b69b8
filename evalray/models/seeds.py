"""A seed for each sample and each draw of a request, since one seed would give them all the same reply."""

from collections.abc import Mapping

from pydantic import JsonValue

from evalray.core.keys import content_key

_SEEDS = 2**31  # some servers take only a signed 32-bit integer


def derived_seed(parameters: Mapping[str, JsonValue], index: int, draw: object) -> dict[str, JsonValue]:
    """The parameter that goes over the user's seed. The first draw of sample 0 keeps the user's own."""
    seed = parameters.get("seed")
    if seed is None or seed == -1 or (index == 0 and draw == 0):  # -1 asks llama.cpp and others for a random one
        return {}
    # Not seed + index, or runs with the seeds 1 and 2 would share all their samples but one.
    return {"seed": (int(content_key(seed, draw), 16) + index) % _SEEDS}
