"""Neutral answers for what decorates a page, so that a missing picture is not taken for a broken app."""

import io
import re
import wave

from evalray.assets import tables
from evalray.assets.addresses import AssetAddress
from evalray.assets.asset import CSS, JAVASCRIPT, Asset, content_type_of

_POLYFILL = re.compile(r"((cdn\.)?polyfill\.io|polyfill-fastly\.(io|net))/.*|cdnjs\.cloudflare\.com/polyfill/.*")
_FONT_CSS = re.compile(
    r"fonts\.(googleapis\.(com|cn)|bunny\.net|loli\.net|font\.im|cdnfonts\.com)/(css|icon|earlyaccess).*"
    r"|api\.fontshare\.com/v2/css.*|use\.typekit\.net/.*\.css|rsms\.me/inter/.*\.css"
)
_MAP_TILE = re.compile(r"(tile|map).*/\d{1,2}/\d+/\d+(@2x)?(\.\w+)?$", re.IGNORECASE)
_WIDTH_BY_HEIGHT = re.compile(r"(?<![^\W_])(\d{1,4})x(\d{1,4})(?!\d)")
# HOST/300 or HOST/300/200, after the prefixes that placeholder services allow.
_PLACEHOLDER = re.compile(r"[^/]+(?:/(?:id|seed)/[^/]+|/g|/api/placeholder)?/(\d{2,4})(?:/(\d{2,4}))?(?:$|[/.])")
_AVATAR = re.compile(r"avatar|portraits|dicebear|robohash|favicon|icon|logo", re.IGNORECASE)
_MAX_SIDE = 2048
_GREY = 0xC8
_SILENCE_SECONDS = 10
_SAMPLE_RATE = 8000


def replacement(address: AssetAddress) -> Asset | None:
    """For the services that are never asked, whatever the settings."""
    place = f"{address.host}/{address.path}"
    if _POLYFILL.fullmatch(place):
        return Asset(200, JAVASCRIPT, b"", "stand_in", "an empty script: Chromium needs no polyfill")
    if _FONT_CSS.fullmatch(place):
        rules = (tables.DATA / "web-fonts.css").read_bytes()
        return Asset(200, CSS, rules, "stand_in", "no web font: text uses the next font that the page names")
    return None


def stand_in(address: AssetAddress, kind: str) -> Asset | None:
    """For a picture, font or sound that we cannot supply, also when a script fetches it."""
    if kind in ("Fetch", "XHR", "Other"):
        family = content_type_of(address.path).partition("/")[0]
        kind = {"image": "Image", "font": "Font", "audio": "Media"}.get(family, kind)
    if kind == "Image":
        width, height = _size(address)
        detail = f"a grey image of {width}x{height}"
        if address.path.endswith(".svg"):
            svg = (tables.DATA / "grey.svg").read_text("utf-8").format(width=width, height=height)
            return Asset(200, "image/svg+xml", svg.encode(), "stand_in", detail)
        return Asset(200, "image/png", _png(width, height), "stand_in", detail)
    if kind == "Font":
        # Its one glyph is an empty U+FFFC, since Chromium refuses a font that maps nothing.
        return Asset(200, "font/ttf", (tables.DATA / "blank.ttf").read_bytes(), "stand_in", "a font without letters")
    if kind == "Media":
        return Asset(200, "audio/wav", _silence(), "stand_in", f"{_SILENCE_SECONDS} s of silence")
    return None


def _size(address: AssetAddress) -> tuple[int, int]:
    width, height = _size_in_query(address.query) or _size_in_path(f"{address.host}/{address.path}")
    shrink = max(1, width / _MAX_SIDE, height / _MAX_SIDE)
    return max(1, round(width / shrink)), max(1, round(height / shrink))


def _size_in_query(query: dict[str, str]) -> tuple[int, int] | None:
    def number(*names: str) -> int:
        values = (query.get(name, "") for name in names)
        return next((int(value) for value in values if re.fullmatch(r"[0-9]{1,5}", value)), 0)

    width, height, side = number("w", "width"), number("h", "height"), number("s", "size")
    if width or height:
        return width or height * 3 // 2, height or width * 2 // 3
    return (side, side) if side else None


def _size_in_path(place: str) -> tuple[int, int]:
    if _MAP_TILE.search(place):
        return 256, 256
    if match := _WIDTH_BY_HEIGHT.search(place) or _PLACEHOLDER.match(place):
        return int(match[1]), int(match[2] or match[1])
    return (128, 128) if _AVATAR.search(place) else (600, 400)


def _png(width: int, height: int) -> bytes:
    from PIL import Image  # commands that only read a store do not pay for the import

    file = io.BytesIO()
    Image.new("L", (width, height), _GREY).save(file, "PNG")
    return file.getvalue()


def _silence() -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, _SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes(b"\x80" * _SAMPLE_RATE * _SILENCE_SECONDS)  # unsigned samples rest at 128
    return file.getvalue()
