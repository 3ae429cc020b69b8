"""A small, valid file of the type that a page asks for."""

import base64
import io
import math
import re
import wave
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PIL import Image

from evalray.browser.cdp import Json
from evalray.browser.tab import Tab

_TEXT = b"Plan the team meeting\n\nBuy fresh apples, and answer the letters.\n"
_TABLE = b"name,value,amount\nApples,12,30\nPears,7,45\nPlums,21,18\n"
_JSON = b'[{"name": "Apples", "value": 12}, {"name": "Pears", "value": 7}]'
_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"><circle cx="32" cy="32" r="24"/></svg>'
_RESTORES = re.compile(r"import|restore|\bload|\bopen|backup|导入|恢复", re.I)
_SAMPLE_RATE = 8000


def _picture(form: str) -> bytes:
    ramp, content = Image.linear_gradient("L"), io.BytesIO()
    # A PDF would hold the time at which it was made.
    dates = {"creationDate": None, "modDate": None} if form == "PDF" else {}
    Image.merge("RGB", (ramp, ramp.rotate(90), ramp.rotate(180))).save(content, form, **dates)
    return content.getvalue()


def _tone() -> bytes:
    with wave.open(content := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, _SAMPLE_RATE, 0, "NONE", ""))
        phases = (2 * math.pi * 440 * at / _SAMPLE_RATE for at in range(_SAMPLE_RATE))
        sound.writeframes(bytes(round(128 + 60 * math.sin(phase)) for phase in phases))
    return content.getvalue()


@dataclass(frozen=True)
class SampleFile:
    name: str
    type: str
    accepted_by: str  # a pattern for an `accept` attribute
    asked_by: str  # and for a control's words, where there is none
    content: Callable[[], bytes]


_FILES = (
    SampleFile("sample.png", "image/png", r"image/\*|png", "image|photo|picture|avatar|图", partial(_picture, "PNG")),
    SampleFile("sample.jpg", "image/jpeg", "jpe?g", "jpe?g", partial(_picture, "JPEG")),
    SampleFile("sample.gif", "image/gif", "gif", "gif", partial(_picture, "GIF")),
    SampleFile("sample.webp", "image/webp", "webp", "webp", partial(_picture, "WEBP")),
    SampleFile("sample.svg", "image/svg+xml", "svg", "svg", lambda: _SVG),
    SampleFile("sample.wav", "audio/wav", r"audio/\*|wav", "audio|music|song|sound|音", _tone),
    SampleFile("sample.csv", "text/csv", "csv", "csv", lambda: _TABLE),
    SampleFile("sample.json", "application/json", "json", "json", lambda: _JSON),
    SampleFile("sample.md", "text/markdown", r"\.md|markdown", "markdown", lambda: _TEXT),
    SampleFile("sample.pdf", "application/pdf", "pdf", "pdf", partial(_picture, "PDF")),
    SampleFile("sample.txt", "text/plain", r"txt|text/(plain|\*)|\*/\*", "", lambda: _TEXT),
)


def sample_file(accept: str, words: str) -> SampleFile | None:
    """None for a type that we cannot make, such as a video. Then the dialog is cancelled."""
    if accept.strip():
        return next((file for file in _FILES if re.search(file.accepted_by, accept, re.I)), None)
    if _RESTORES.search(words):
        words += " json"
    return next(file for file in _FILES if re.search(file.asked_by, words, re.I))


async def answer_file_dialog(tab: Tab, path: str | None) -> None:
    """If the click on this control has opened one."""
    await _give(tab, await tab.call("uploads.asked", path))


async def drop_file(tab: Tab, path: str | None) -> None:
    await _give(tab, await tab.call("uploads.zone", path))


async def _give(tab: Tab, request: Json | None) -> None:
    if not request or not (file := sample_file(request["accept"], request["words"])):
        return
    if any(file.type in exported for exported in request["exported"]):
        data = None
    elif file.type == "application/json" and _RESTORES.search(request["words"]):
        return  # only the app knows the shape of its own backup
    else:
        data = base64.b64encode(file.content()).decode()
    await tab.call("uploads.give", file.name, file.type, data)
    await tab.react()
