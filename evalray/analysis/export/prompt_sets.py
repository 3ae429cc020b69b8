"""A set of tasks without its near-duplicates. The rows that stay keep all their columns."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from evalray.analysis.export.choices import read_benchmarks
from evalray.analysis.export.dataset import Row, write_jsonl, write_parquet
from evalray.analysis.export.funnel import Funnel
from evalray.analysis.export.likeness import NearDuplicates
from evalray.analysis.export.meaning import embed, originals
from evalray.core.cells import as_text
from evalray.core.record import well_formed_json
from evalray.formats import read_tasks
from evalray.formats.tables import read_table
from evalray.formats.tasks import task_tables

ENDINGS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")


class PromptSet:
    """Of tasks that are alike, the first stays."""

    def __init__(self, location: str, columns: Mapping[str, str]) -> None:
        self._paths = task_tables(location, columns)
        self._tasks = [(task.id, task.prompt or "") for task in read_tasks(location, columns)]
        self.funnel = Funnel("tasks", range(len(self._tasks)))
        self._removed: dict[int, Row] = {}

    def _drop(self, likes: Iterable[str | None], reason: str) -> None:
        """`likes` names what each remaining task is like, if anything."""
        for at, like in zip(self.funnel.items, likes, strict=True):
            if like is not None:
                self._removed[at] = {"id": self._tasks[at][0], "reason": reason, "like": like}
        self.funnel.keep(lambda at: at not in self._removed, reason)

    @property
    def _left(self) -> list[tuple[str, str]]:
        return [self._tasks[at] for at in self.funnel.items]

    def drop_benchmarks(self, locations: tuple[str, ...]) -> None:
        benchmark = read_benchmarks(locations)
        self._drop((benchmark.overlap(prompt) for _, prompt in self._left), "overlaps a benchmark")

    def drop_repeats(self, similarity: float) -> None:
        seen = NearDuplicates(similarity)
        self._drop((seen.original(*each) for each in self._left), "nearly repeats another")

    def drop_paraphrases(self, model: str, cosine: float) -> None:
        if left := self._left:
            found = originals(embed([prompt for _, prompt in left], model), cosine)
            self._drop((None if at is None else left[at][0] for at in found), "means the same as another")

    def _rows(self) -> Iterator[Row]:
        rows = (dict(cells) for path in self._paths for _, cells in read_table(path))
        for at, ((name, _), row) in enumerate(zip(self._tasks, rows, strict=True)):
            if at not in self._removed:
                named = "website_summary" not in row  # such a task takes its id from its file's name
                decoded = {key: it.decode(errors="replace") if isinstance(it, bytes) else it for key, it in row.items()}
                yield well_formed_json(decoded if named else {"id": name, **decoded})  # type: ignore[misc]

    def write(self, file: Path) -> None:
        """Raises `NoRows`."""
        self.funnel.require_items()
        ending = file.suffix.lower()
        if ending == ".parquet":
            self._write_parquet(file)
        elif ending in (".csv", ".tsv"):
            self._write_delimited(file, "\t" if ending == ".tsv" else ",")
        elif ending == ".json":
            file.write_text(json.dumps(list(self._rows()), ensure_ascii=False, indent=1, default=str), "utf-8")
        else:
            write_jsonl(file, self._rows())

    def write_removed(self, file: Path) -> None:
        write_jsonl(file, (row for _, row in sorted(self._removed.items())))

    def _headers(self) -> list[str]:
        return list(dict.fromkeys(header for row in self._rows() for header in row))

    def _write_delimited(self, path: Path, delimiter: str) -> None:
        """The user's own cells must read back as they were, so none is escaped for a spreadsheet."""
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, self._headers(), delimiter=delimiter)
            writer.writeheader()
            writer.writerows({key: as_text(it) for key, it in row.items() if it is not None} for row in self._rows())

    def _write_parquet(self, path: Path) -> None:
        """A column that is not all of one simple type becomes JSON text, which `tasks=` reads too."""
        kinds: dict[str, set[type]] = {}
        for row in self._rows():
            for key, value in row.items():
                kinds.setdefault(key, set()).update(() if value is None else [type(value)])
        simple: dict[tuple[type, ...], pa.DataType] = {(int,): pa.int64(), (float,): pa.float64(), (bool,): pa.bool_()}
        types = {key: simple.get(tuple(each), pa.string()) for key, each in kinds.items()}
        texts = {key for key, kind in types.items() if kind == pa.string()}
        rows = (
            {key: as_text(it) if key in texts and it is not None else it for key, it in row.items()}
            for row in self._rows()
        )
        write_parquet(path, rows, pa.schema(types))
