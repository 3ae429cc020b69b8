"""The apps themselves, each in a folder that needs no network."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from evalray.analysis.export import gates
from evalray.analysis.export.choices import ExportOptions
from evalray.analysis.export.dataset import WHOSE, Dataset, Row
from evalray.analysis.export.funnel import Funnel
from evalray.analysis.export.inlining import inlined
from evalray.analysis.export.names import safe_name, safe_names
from evalray.analysis.export.texts import FILE_LISTS, Prompts, Spool, by_sample, stored_file
from evalray.analysis.export.vendoring import Vendored, vendor
from evalray.analysis.export.versions import AnswerVersion, read_versions
from evalray.analysis.runs import run_settings
from evalray.assets import Assets, AssetSettings
from evalray.browser.network import ORIGIN
from evalray.core.keys import digest
from evalray.core.samples import App
from evalray.storage.reader import Reader

_LISTS = {
    "files": FILE_LISTS.format("files"),
    "built": FILE_LISTS.format("built_files"),
    "requests": "SELECT model, task_id, sample, list([url, kind] ORDER BY url, kind) FROM requests "
    f"WHERE url LIKE 'http%' AND NOT starts_with(url, '{ORIGIN}/') GROUP BY ALL",
}
_MODULE = re.compile(rb"""<script\b[^<>]*type\s*=\s*["']?(?:module|importmap)""", re.IGNORECASE)
_COLUMNS = (*WHOSE, "outcome", "score", "rubric", "folder", "entry", "source", "needs_server", "missing")
_ABOUT = (
    "Each app as it was evaluated, with the libraries and stand-ins that it used in `_libraries/`, and its addresses "
    "rewritten to name those. `index.jsonl` lists the apps. Open an app's `entry` in a browser or, where "
    "`needs_server` is true, run `python -m http.server` in its folder. Models wrote this code, and nobody has "
    "reviewed it. Each library keeps its own licence."
)


class Apps:
    def __init__(self, reader: Reader, spool: Spool, choices: ExportOptions, folder: Path) -> None:
        self._reader, self._spool, self._choices, self._folder = reader, spool, choices, folder
        self._copies: dict[str, Path] = {}  # of each library, by digest

    def dataset(self) -> Dataset:
        reader, choices = self._reader, self._choices
        for name, query in _LISTS.items():
            for sample, listed in by_sample(reader, query):
                self._spool[name, sample] = json.dumps(listed)
        funnel = Funnel(gates.SAMPLES, (each.best for each in read_versions(reader)))
        gates.require_result(funnel, choices)
        funnel.keep(
            lambda each: each.outcome != "build_failed" and ("files", each.sample) in self._spool,
            "no app was found or built",
        )
        if choices.min_score is not None:
            gates.require_score(funnel, choices.min_score)
            gates.require_strong_gate(funnel, choices)
        gates.drop_benchmarks(funnel, Prompts(reader, self._spool), choices)
        gates.drop_duplicates(funnel, self._text, choices)
        funnel.cut(choices.size, lambda version: choices.lot(version.id))
        sources = Counter((each.sample[0], each.rubric or "") for each in funnel.items)
        notes = gates.weak_gate_notes(funnel, choices)
        return Dataset(_ABOUT, pa.schema([]), funnel, self._written(funnel.items), notes, sources)

    def _listed(self, name: str, version: AnswerVersion) -> Any:
        return json.loads(self._spool.get((name, version.sample)) or "[]")

    def _files(self, name: str, version: AnswerVersion) -> dict[str, bytes]:
        return {path: stored_file(self._reader, each) for path, each in self._listed(name, version)}

    def _text(self, version: AnswerVersion) -> str:
        return b"\n".join(self._files("files", version).values()).decode(errors="replace")

    def _written(self, versions: list[AnswerVersion]) -> Iterator[Row]:
        models, tasks = (safe_names({str(each.sample[at]) for each in versions}) for at in (0, 1))
        assets = Assets(AssetSettings(**run_settings(self._reader).get("assets", {})))
        (self._folder / "apps").mkdir()
        with asyncio.Runner() as loop:
            for each in versions:
                own, built = self._files("files", each), self._files("built", each)
                app = App(files=built or own, entry="index.html" if each.entry is None else each.entry)
                vendored = loop.run(vendor(app, dict(self._listed("requests", each)), assets))
                name = f"{models[each.sample[0]]}/{tasks[each.sample[1]]}/{each.sample[2]}"
                if page := built and inlined(vendored.files):
                    vendored.files = {"index.html": page}
                self._write(f"apps/{name}", vendored)
                if built:
                    self._write(f"apps/{name}-source", Vendored(own))
                served = not page if built else any(map(_MODULE.search, own.values()))
                result = (each.id, *each.sample, each.outcome.value, each.score, each.rubric)
                places = (f"apps/{name}", "index.html" if page else app.entry, f"apps/{name}{'-source' * bool(built)}")
                yield dict(zip(_COLUMNS, (*result, *places, served, vendored.missing), strict=True))

    def _write(self, name: str, app: Vendored) -> None:
        for path, body in app.files.items():
            self._place(name, path).write_bytes(body)
        for path, body in app.libraries.items():
            if (file := self._place(name, path)).exists():
                continue
            with suppress(KeyError, OSError):  # one copy on disk serves many apps, where it has hard links
                file.hardlink_to(self._copies[digest(body)])
            if not file.exists():
                file.write_bytes(body)
                self._copies[digest(body)] = file

    def _place(self, name: str, path: str) -> Path:
        """Apps name their own files, so a name changes only where it could lead elsewhere or cannot be made."""
        file = self._folder / name
        for part in path.split("/"):
            odd = part in ("", ".", "..") or len(part.encode()) > 255 or not part.isprintable() or "\\" in part
            if file.is_file():
                file = file.with_name(safe_name(file.name, marked=True))
            file /= safe_name(part) if odd else part
        file.parent.mkdir(parents=True, exist_ok=True)
        return file.with_name(safe_name(file.name, marked=True)) if file.is_dir() else file
