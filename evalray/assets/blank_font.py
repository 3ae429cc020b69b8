"""A TrueType font that loads but covers no letter, so that the browser draws with the page's next font."""

from struct import pack, unpack

_EM, _ASCENT, _DESCENT = 1000, 900, 200
_ONLY_CHARACTER = 0xFFFC  # the object replacement character: Chromium refuses a font that maps nothing


def blank_font() -> bytes:
    tables = sorted(_tables().items())
    directory = pack(">IHHHH", 0x10000, len(tables), 128, 3, len(tables) * 16 - 128)
    start = len(directory) + 16 * len(tables)
    content = b""
    for tag, table in tables:
        padded = table + bytes(-len(table) % 4)
        checksum = sum(unpack(f">{len(padded) // 4}I", padded)) % 2**32
        directory += pack(">4sIII", tag, checksum, start + len(content), len(table))
        content += padded
    return directory + content


def _tables() -> dict[bytes, bytes]:
    """The ten tables that OpenType requires, for two glyphs with no outline. `x` is a byte left at zero."""
    character_map = pack(">HHIIIIII", 12, 0, 28, 0, 1, _ONLY_CHARACTER, _ONLY_CHARACTER, 1)
    return {
        b"OS/2": pack(">HhHH54xHHHhhhHH", 0, 500, 400, 5, 0x40, 0, 0xFFFF, _ASCENT, -_DESCENT, 0, _ASCENT, _DESCENT),
        b"cmap": pack(">HHHHI", 0, 1, 3, 10, 12) + character_map,
        b"glyf": bytes(12),
        b"head": pack(">I8xIHH26xHhhh", 0x10000, 0x5F0F3CF5, 0, _EM, 8, 2, 0, 0),
        b"hhea": pack(">IhhhH6xh14xH", 0x10000, _ASCENT, -_DESCENT, 0, 500, 1, 2),
        b"hmtx": pack(">HhHh", 500, 0, 500, 0),
        b"loca": pack(">HHH", 0, 6, 6),
        b"maxp": pack(">IH8xH16x", 0x10000, 2, 1),
        b"name": pack(">HHH", 0, 0, 6),
        b"post": pack(">I28x", 0x30000),
    }
