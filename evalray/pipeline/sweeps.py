"""Hydra's multirun syntax, as the overrides of each run."""

import itertools
import re
from collections.abc import Sequence

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob
from hydra.errors import HydraException

from evalray.core import plugins
from evalray.core.outcomes import UsageError

MOST_RUNS = 1000
_FUNCTION = re.compile(r"\s*(choice|range|glob|interval|tag|sort|shuffle|int|float|str|bool)\(.*\)\s*")
_PIECE = re.compile(r"""(?<![^\s,\[{(:])(?:'(?:\\'|[^'])*'|"(?:\\"|[^"])*")|\\,|.""", re.DOTALL)


def expand(overrides: Sequence[str]) -> list[list[str]]:
    """Every combination, with the last override changing fastest."""
    runs = list(itertools.islice(itertools.product(*map(_choices, overrides)), MOST_RUNS + 1))
    if len(runs) > MOST_RUNS:
        raise UsageError(f"The sweep has more than {MOST_RUNS} runs. Split it.")
    return [list(run) for run in runs]


def _choices(override: str) -> list[str]:
    key, equals, value = override.partition("=")
    if not equals or key.startswith("commands."):  # a command's commas are its own
        return [override]
    values = _evaluated(key, value) if _FUNCTION.fullmatch(value) else _split(value)
    if not values:
        raise UsageError(f"{key}: the sweep has no values.")
    return [f"{key}={choice}" for choice in dict.fromkeys(values)]


def _split(value: str) -> list[str]:
    """At commas outside brackets and quotes. Hydra's parser would turn the model 1.50 into 1.5, and refuse paths."""
    values, depth = [""], 0
    for piece in _PIECE.findall(value):
        depth += (piece in ("[", "{", "(")) - (piece in ("]", "}", ")"))
        if piece == "," and not depth:
            values.append("")
        else:
            values[-1] += piece
    return [choice.strip() for choice in values] if len(values) > 1 else values


def _evaluated(key: str, value: str) -> list[str]:
    try:
        parsed = OverridesParser.create().parse_override(f"key={value}")
        if isinstance(pattern := parsed.value(), Glob):
            if not (choices := plugins.choices(key)):
                raise UsageError(f"{key}: glob() chooses among a group's files, as in recipe=glob(*).")
            return pattern.filter(choices)
        if not parsed.is_sweep_override():
            return [parsed.get_value_element_as_str()]
        return list(itertools.islice(parsed.sweep_string_iterator(), MOST_RUNS + 1))
    except HydraException as error:
        raise UsageError(f"{key}: the sweep cannot be read. {str(error).strip().splitlines()[0]}") from None
