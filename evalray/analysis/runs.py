"""What a command needs to know of a run and its store, beside the rows."""

import json
from pathlib import Path
from typing import Any

from evalray.storage.reader import Reader
from evalray.storage.schemas import PACKED
from evalray.storage.store import Store


def run_settings(reader: Reader) -> dict[str, Any]:
    [config] = reader.query("SELECT config FROM runs WHERE run_id = ?", [reader.run_id])["config"].to_pylist()
    return dict(json.loads(config))


def version_of(reader: Reader) -> str:
    """Of the code that scored the run."""
    return str(reader.query("SELECT version FROM runs WHERE run_id = ?", [reader.run_id])["version"][0])


def store_folders(store: Store) -> list[Path]:
    """A file written in one of these could be read as the store's own."""
    if not isinstance(store.root, Path):
        return []
    return [*(store.root / name for name in (*store.schema.tables, *PACKED, "runs")), *store.root.glob("_*/")]
