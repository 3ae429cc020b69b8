"""Content keys: equal inputs give equal keys, on any machine."""

import hashlib

from pydantic_core import to_json


def digest(data: bytes) -> str:
    """128 bits of SHA-256, in hex."""
    return hashlib.sha256(data).hexdigest()[:32]


def content_key(*parts: object) -> str:
    """Hash records and JSON values. The order of a mapping's items counts."""
    return digest(to_json(parts, bytes_mode="base64"))
