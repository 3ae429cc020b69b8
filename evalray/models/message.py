"""One turn of a conversation, and its form on the wire."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Literal

from pydantic import JsonValue, field_validator

from evalray.core.record import Record, well_formed

# Guesses on the high side, for limits that must hold before the server has counted.
BYTES_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 1200


class Message(Record):
    role: Literal["system", "user", "assistant"]
    text: str
    images: tuple[bytes, ...] = ()  # JPEG or PNG

    @field_validator("images")
    @classmethod
    def _refuse_other_formats(cls, images: tuple[bytes, ...]) -> tuple[bytes, ...]:
        for image in images:
            _media_type(image)
        return images

    def wire(self) -> JsonValue:
        text = well_formed(self.text)
        if not self.images:
            # Not a list of one part, which some text-only servers refuse.
            return {"role": self.role, "content": text}
        parts: list[JsonValue] = [{"type": "text", "text": text}] if text else []
        parts += [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in self.images]
        return {"role": self.role, "content": parts}


def estimate_tokens(messages: Iterable[Message]) -> int:
    return sum(
        len(message.text.encode(errors="replace")) // BYTES_PER_TOKEN + len(message.images) * _TOKENS_PER_IMAGE + 4
        for message in messages
    )


def _data_url(image: bytes) -> str:
    return f"data:{_media_type(image)};base64,{b64encode(image).decode()}"


def _media_type(image: bytes) -> str:
    if image.startswith(b"\xff\xd8\xff"):
        return "image/jpeg"
    if image.startswith(b"\x89PNG\r\n\x1a\n"):
        return "image/png"
    raise ValueError("an image must be JPEG or PNG")
