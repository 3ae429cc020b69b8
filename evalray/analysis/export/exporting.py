"""One export, from a store to its files."""

from pathlib import Path
from tempfile import TemporaryFile

from evalray.analysis.export.apps import Apps
from evalray.analysis.export.card import BESIDE, card
from evalray.analysis.export.choices import ExportOptions, files_at
from evalray.analysis.export.conversations import conversations, recipe_with_conversations
from evalray.analysis.export.dataset import Dataset, write_jsonl, write_parquet
from evalray.analysis.export.texts import Spool
from evalray.analysis.export.training import Training
from evalray.analysis.runs import run_settings, store_folders, version_of
from evalray.core.outcomes import UsageError
from evalray.formats.destination import Destination
from evalray.storage.reader import Reader
from evalray.storage.store import Store

_APPS = ["index.jsonl", "apps"]
_WRITERS = {".jsonl": write_jsonl, ".json": write_jsonl, ".parquet": write_parquet}


def _dataset(reader: Reader, kind: str, spool: Spool, choices: ExportOptions, draft: Path) -> Dataset:
    if kind == "sft" and (prefix := recipe_with_conversations(reader)):
        return conversations(reader, prefix, spool, choices)
    if choices.role:
        raise UsageError("--role chooses among a run's conversations, and this run has none.")
    if kind == "apps":
        return Apps(reader, spool, choices, draft).dataset()
    training = Training(reader, spool, choices)
    return training.sft() if kind == "sft" else training.dpo()


def export(
    store: Store, run: str | None, kind: str, out: Path, choices: ExportOptions, form: str | None = None
) -> Dataset:
    """`out` is a folder, or else a file with the ending of a format, beside which its card goes. Raises `NoRows`."""
    if not store.run_ids():
        raise UsageError(f"{store.root} holds no run to export.")
    if kind != "apps" and out.suffix.lower() in _WRITERS and not out.is_dir():
        if form and (form == "parquet") != (out.suffix.lower() == ".parquet"):
            raise UsageError(f"--format {form} does not fit the name {out.name}.")
        folder, described, names = out.parent, out.name + BESIDE, [out.name]
    else:
        folder, described, names = out, "README.md", _APPS if kind == "apps" else [f"train.{form or 'jsonl'}"]
        if out.is_file():
            raise UsageError(f"{out} is a file. Give a folder, or for sft and dpo a name ending in .jsonl or .parquet.")
    data = names[0]
    inputs = [*store_folders(store), *files_at(*choices.benchmarks)]
    with (
        Destination(folder, [described, *names], "export", inputs).drafted() as draft,
        Reader(store, run or store.run_ids()[-1], memory="600MB", spill=str(draft.parent / "spill")) as reader,
        TemporaryFile(dir=draft) as spooled,
    ):
        dataset = _dataset(reader, kind, Spool(spooled), choices, draft)
        dataset.funnel.require_items()
        _WRITERS[Path(data).suffix.lower()](draft / data, dataset.rows, dataset.schema)
        recipe = run_settings(reader).get("recipe", {}).get("name")
        made_from: dict[str, object] = {"run": reader.run_id, "scored by evalray": version_of(reader), "recipe": recipe}
        text = card(kind, dataset, choices, made_from, data if data.startswith("train.") and folder == out else None)
        (draft / described).write_text(text, "utf-8")
    return dataset
