"""The base of every record, and the one rule about text."""

import re

from pydantic import BaseModel, ConfigDict

_SURROGATE = re.compile("[\ud800-\udfff]")


class Record(BaseModel):
    """A frozen, validated value that survives a round trip through JSON."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64", defer_build=True
    )


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can carry but UTF-8 and Parquet cannot, with U+FFFD.

    Whatever reads text from outside (a file, a model, a page) calls this once, at its edge.
    """
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def well_formed_json(value: object) -> object:
    """Apply `well_formed` to every string in a decoded JSON value."""
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, list):
        return [well_formed_json(item) for item in value]
    if isinstance(value, dict):
        return {well_formed_json(key): well_formed_json(item) for key, item in value.items()}
    return value
