"""The log-probabilities in a choice. They are an extra, so a shape that is not understood counts as none."""

import math
from collections.abc import Iterator

from evalray.core.record import well_formed
from evalray.core.samples import Token

KEPT_TOKENS = 64


def read_tokens(choice: dict[str, object]) -> Iterator[Token]:
    match choice:
        case {"logprobs": {"content": list(places)}}:
            for place in places[:KEPT_TOKENS]:
                if isinstance(place, dict) and isinstance(text := place.get("token"), str):
                    yield Token(text=well_formed(text), choices=_choices(place))


def _choices(place: dict[str, object]) -> dict[str, float]:
    others = place.get("top_logprobs")
    found: dict[str, float] = {}
    for candidate in [*(others if isinstance(others, list) else ()), place]:
        match candidate:
            case {"token": str(text), "logprob": int(value) | float(value)} if math.isfinite(value):
                # Two tokens can be spelt alike. The likelier is listed first.
                found.setdefault(well_formed(text), value)
    return found
