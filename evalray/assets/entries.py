"""Which file a package.json means by a path, as unpkg reads it. Unlike Node.js, it knows no patterns or lists."""

from collections.abc import Collection, Mapping
from typing import Any


def exported_file(manifest: Mapping[str, Any], path: str, query: Mapping[str, str]) -> str | None:
    """None where the manifest says nothing of `path`, which is empty for the package itself."""
    entry = f"./{path}" if path else "."
    conditions = query["conditions"].split(",") if "conditions" in query else None
    browser = manifest.get("browser") if "browser" in query else None
    exports = manifest.get("exports")
    swaps = browser.items() if isinstance(browser, dict) else ()
    candidates = [swap for name, swap in swaps if _entry(name) == entry]
    if not path:
        candidates += [browser, manifest.get("unpkg") if conditions is None else None, exports]
    candidates += [_export(exports, entry, conditions or ("unpkg", "default"), not path)]
    candidates += [None if path else manifest.get("main")]
    return next((_plain(file) for file in candidates if isinstance(file, str)), None)


def _export(exports: object, entry: str, conditions: Collection[str], found: bool) -> str | None:
    """`found` says that we are inside the entry, where a condition's file is the answer."""
    if not isinstance(exports, dict):
        return None
    for key, value in exports.items():
        if key.startswith("."):
            if _entry(key) == entry:
                return value if isinstance(value, str) else _export(value, entry, conditions, True)
        elif key in conditions:
            file = value if found and isinstance(value, str) else _export(value, entry, conditions, found)
            if file:
                return file
    return None


def _plain(path: str) -> str:
    return path.removeprefix(".").lstrip("/")


def _entry(path: str) -> str:
    return f"./{_plain(path)}".removesuffix("/") if _plain(path) else "."
