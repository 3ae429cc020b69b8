"""The data card: what an export holds, what was left out and why, and how to make it again."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from evalray.analysis.export.choices import ExportOptions
from evalray.analysis.export.dataset import Dataset
from evalray.core.resources import resource

BESIDE = ".card.md"  # after the name of an export that is one file
_FRONT = "---\nconfigs:\n  - config_name: default\n    data_files: {name}\n---\n"  # so that `datasets` loads the folder
_MARKUP = re.compile(r"[\\`*_\[\]<>|&!#~]")


def _cell(value: object) -> str:
    text = f"{value:,}" if type(value) is int else " ".join(str(value).split())
    return _MARKUP.sub(r"\\\g<0>", text)


def _rows(rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def card(
    kind: str, dataset: Dataset, choices: ExportOptions, made_from: dict[str, object], data_file: str | None
) -> str:
    """It holds no date and no path, so that the same export gives the same card."""
    chosen = asdict(choices) | {
        "benchmarks": ", ".join(Path(each).name for each in choices.benchmarks) or "none was named",
        "models": ", ".join(choices.models) or "all",
        "set": choices.set if kind == "sft" else None,
        "min_score": None if choices.set == "raw" and not choices.equal_size else choices.min_score,
        "margin": choices.margin if kind == "dpo" else None,
    }
    settings = {"evalray": version("evalray"), **made_from, **chosen}
    template = resource(__name__, "card.md")
    return template.format(
        front=_FRONT.format(name=data_file) if data_file else "",
        title=f"evalray export: {kind}",
        about=dataset.about,
        notes="".join(f"**Note.** {each}\n\n" for each in dataset.notes),
        funnel=_rows(dataset.funnel.lines),
        sources=_rows((*source, count) for source, count in sorted(dataset.sources.items())),
        settings=_rows((name.replace("_", " "), value) for name, value in settings.items() if value is not None),
    )
