"""Answers given as a JSON object with `code`, as WebUIProof and E2B's Fragments ask for."""

import json
import re
from typing import Any

from pydantic_core import from_json

from evalray.core.record import well_formed
from evalray.stages.extract.blocks import follows_code, safe_path

_OBJECT = re.compile(r'(?:^|(?<=```json))[ \t]*+(?=\{\s*+"\w++"\s*+:)', re.MULTILINE)
_PATH_KEYS = ("file_path", "filePath", "path", "filename", "name")
_TEXT_KEYS = ("code", "file_content", "content")


def structured_answer(text: str) -> tuple[dict[str, bytes] | str, bool] | None:
    """Its files, or its code where that has no path; and whether it is cut off. None for any other answer."""
    start = _OBJECT.search(text)
    if not start or follows_code(text, start.start()):
        return None
    fields, cut_off = _decoded(text[start.end() :])
    listed = next((value for key in ("files", "code") if isinstance(value := fields.get(key), list)), [])
    named = [(_first(entry, _PATH_KEYS), _first(entry, _TEXT_KEYS)) for entry in listed if isinstance(entry, dict)]
    code = _first(fields, ("code",))
    named.insert(0, (_first(fields, _PATH_KEYS[:3]), code))
    if files := {safe_path(path): content.encode() for path, content in named if safe_path(path) and content}:
        return files, cut_off
    # A short `code` beside a page is the app's own data, such as a status or a currency.
    return (code, cut_off) if 2 * len(code) > len(text) or "</" in code else None


def _decoded(text: str) -> tuple[dict[str, Any], bool]:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text)[0], False
    except RecursionError:
        return {}, False
    except ValueError:
        try:
            return from_json(text, allow_partial="trailing-strings"), True
        except ValueError:
            return {}, False


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((well_formed(value) for key in keys if isinstance(value := fields.get(key), str)), "")
