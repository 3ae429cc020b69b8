"""Answers in bolt's markup: a `boltAction` element for each file."""

import re
from xml.sax.saxutils import unescape

from evalray.core.samples import App
from evalray.stages.generate.extract.blocks import safe_path
from evalray.stages.generate.extract.projects import project_app

_FILE = re.compile(
    r"""<boltAction\b[^<>]{0,200}?\bfilePath=["'](?P<path>[^"'<>]++)["'][^<>]*+>"""
    r"(?P<text>.*?)(?:</boltAction>|(?=<boltAction\b|</boltArtifact>)|(?P<cut>\Z))",
    re.DOTALL,
)
_FENCED = re.compile(r"\s*+```\w*+\r?\n(.*)```\s*+", re.DOTALL)
_FIRST_TAG = re.compile(r"<(?:(?P<bolt>boltAction)|script)\b")


def is_bolt(text: str) -> bool:
    """Not if the markup is merely quoted in a page's script."""
    first = _FIRST_TAG.search(text)
    return bool(first and first["bolt"] and _FILE.search(text))


def bolt_app(text: str) -> App:
    files: dict[str, str] = {}
    cut_off = False
    for action in _FILE.finditer(text):
        path, is_cut = safe_path(action["path"]), action["cut"] is not None
        if path and not (is_cut and path in files):  # a file written twice is its last complete version
            fenced = _FENCED.fullmatch(action["text"])
            files[path] = fenced[1] if fenced else action["text"]
            cut_off = is_cut
    # Some models escape their files as XML. A page that starts with "&lt;" can mean nothing else.
    if any(content.lstrip().startswith("&lt;") for content in files.values()):
        files = {path: unescape(content) for path, content in files.items()}
    app = project_app({path: content.encode() for path, content in files.items()})
    return app.model_copy(update={"cut_off": app.cut_off or cut_off})
