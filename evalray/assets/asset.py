"""The answer to one request, and the two reasons for having none."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from evalray.core.keys import digest

Source = Literal["package", "cdn", "stand_in", "not_found", "unavailable"]

JAVASCRIPT = "text/javascript; charset=utf-8"
CSS = "text/css; charset=utf-8"
TEXT = "text/plain; charset=utf-8"
BINARY = "application/octet-stream"
MAX_BODY_BYTES = 32 * 2**20

# Not `mimetypes`, whose answers depend on the machine.
_CONTENT_TYPES = {
    ".js": JAVASCRIPT,
    ".mjs": JAVASCRIPT,
    ".cjs": JAVASCRIPT,
    ".css": CSS,
    ".json": "application/json; charset=utf-8",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".ttf": "font/ttf",
    ".otf": "font/otf",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".wav": "audio/wav",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}


def content_type_of(path: str) -> str:
    return _CONTENT_TYPES.get(posixpath.splitext(path)[1].lower(), BINARY)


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
    built: bool = False  # made by us, where the real host makes its own

    @property
    def verbatim(self) -> bool:
        """Whether these are the real host's bytes, so that a correct `integrity` attribute holds."""
        return self.source in ("package", "cdn") and not self.built

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """All of it that a page can tell."""
        return self.source, self.status, self.content_type, self.location, digest(self.body)

    @classmethod
    def redirect(cls, location: str, source: Source, detail: str) -> Self:
        return cls(302, TEXT, b"", source, detail, location)


class Missing(Exception):
    """There is no file to give, and asking again at once would not change that."""


class NotFound(Missing):
    """We have grounds to say that the real host answers 404."""


class Unavailable(Missing):
    """The real host may well have the file."""
