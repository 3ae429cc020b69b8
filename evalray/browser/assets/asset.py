"""The answer to one request."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["package", "cdn", "stand_in", "not_found", "unavailable"]


@dataclass(frozen=True)
class Asset:
    """What a page gets for an outside address, and where it came from.

    `not_found` means that the real host has no such file either, so it is the app's own fault.
    `unavailable` means that the file may exist, but that we cannot supply it.
    """

    status: int
    content_type: str
    body: bytes
    source: Source
    detail: str
    location: str | None = None  # an absolute URL, when `status` is 302
