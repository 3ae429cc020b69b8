"""Answers in bolt's markup: a `boltAction` element for each file. Its shell actions are ignored."""

import base64
import binascii
import re
from collections.abc import Mapping
from contextlib import suppress
from xml.sax.saxutils import escape, unescape

from evalray.stages.extract.blocks import safe_path, unwrapped
from evalray.stages.extract.reasoning import has_reasoning_mark

_FILE = re.compile(
    r"""<boltAction\b[^<>]{0,200}?\bfilePath=["'](?P<path>[^"'<>]++)["'](?P<rest>[^<>]*+)>"""
    r"(?P<text>.*?)(?:</boltAction>|(?=<boltAction\b|</boltArtifact>)|(?P<cut>\Z))",
    re.DOTALL,
)
_FIRST_TAG = re.compile(r"<(?:(?P<bolt>boltAction)|script)\b")
_MISREAD = re.compile(r"</?boltA|\A\s*+(?:&lt;|```|<!\[CDATA\[)")
_QUOTES = {'"': "&quot;", "'": "&apos;"}
_ENTITIES = {entity: quote for quote, entity in _QUOTES.items()}


def is_bolt(text: str) -> bool:
    """Not if the markup is merely quoted in a page's script."""
    first = _FIRST_TAG.search(text)
    return bool(first and first["bolt"] and _FILE.search(text))


def bolt_files(text: str) -> tuple[dict[str, bytes], bool]:
    """The files, and whether the last one is cut off."""
    actions: dict[str, re.Match[str]] = {}
    cut_off = False
    for action in _FILE.finditer(text):
        path, is_cut = safe_path(unescape(action["path"], _ENTITIES)), action["cut"] is not None
        if path and not (is_cut and path in actions):  # a file written twice is its last complete version
            actions[path] = action
            cut_off = is_cut
    # Some models escape their files as XML. A page that starts with "&lt;" can mean nothing else.
    plain = (unwrapped(action["text"]) for action in actions.values() if "encoding=" not in action["rest"])
    escaped = any(content.lstrip().startswith("&lt;") for content in plain)
    return {path: _content(action, escaped) for path, action in actions.items()}, cut_off


def answer_text(files: Mapping[str, bytes]) -> str:
    """An answer that is read back as exactly these files."""
    actions = "".join(_action(path, data) for path, data in files.items())
    return f'<boltArtifact id="app" title="App">\n{actions}</boltArtifact>'


def _content(action: re.Match[str], escaped: bool) -> bytes:
    if 'encoding="base64"' in action["rest"]:
        with suppress(binascii.Error, ValueError):
            return base64.b64decode(action["text"])
    if 'encoding="xml"' in action["rest"]:
        return unescape(action["text"]).encode()
    text = unwrapped(action["text"])
    return (unescape(text) if escaped else text).encode()


def _action(path: str, data: bytes) -> str:
    encoding, text = _encoded(data)
    attribute = f' encoding="{encoding}"' if encoding else ""
    return f'<boltAction type="file" filePath="{escape(path, _QUOTES)}"{attribute}>{text}</boltAction>\n'


def _encoded(data: bytes) -> tuple[str | None, str]:
    """The most legible form that nothing would take for markup of the answer itself."""
    with suppress(UnicodeDecodeError):
        text = data.decode()
        if not (_MISREAD.search(text) or has_reasoning_mark(text)):
            return None, text
        if not has_reasoning_mark(escape(text)):
            return "xml", escape(text)
    return "base64", base64.b64encode(data).decode()
