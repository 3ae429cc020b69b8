"""A failed build's output, made the same on every machine and short enough to show to a model."""

import re

from evalray.core.record import well_formed

MAX_CHARACTERS = 4000
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f]")
_NOISE = re.compile(
    r"^\s++at (?:.*(?:node_modules|node:|<anonymous>|/tools/)|async Promise|new Promise).*+$"
    r"|^.*(?:No build cache|Invalid next\.config|Unrecognized key|invalid-next-config|Creating an optimized).*+$"
    r"|^.*(?:Experiments \(use|cpus: 1|Build (?:failed|error occurred)(?: in [\d.]++ ?m?s)?$).*+$"
)
_VARYING = re.compile(r"^\d\d:\d\d:\d\d | in [\d.]++ ?(?:m?s|min)\b|\.timestamp-[\w-]++\.mjs|\?t=\d++")
_MAX_LINE = 500


def tidy(output: bytes, folder: str) -> str:
    """`folder` is what the sandbox's folder was called inside it."""
    text = _ESCAPES.sub("", well_formed(output.decode(errors="replace")))
    for prefix in (f"file://{folder}/app/", f"{folder}/app/", f"{folder}/app", f"{folder}/out/site/"):
        text = text.replace(prefix, "" if prefix.endswith("/") else ".")
    text = text.replace(folder, "").replace("node_modules/.vite-temp/", "").replace(".own.config", ".config")
    lines = (line[:_MAX_LINE].rstrip() for line in text.splitlines())
    text = "\n".join(_VARYING.sub("", line) for line in lines if not _NOISE.match(line))
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    if len(text) <= MAX_CHARACTERS:
        return text
    kept = MAX_CHARACTERS // 2 - 10
    return f"{text[:kept]}\n[...]\n{text[-kept:]}"
