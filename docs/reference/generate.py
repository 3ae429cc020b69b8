"""Write the reference pages from the code: python docs/reference/generate.py

A setting's meaning is the comment after its field, or else the comment above it. An option's is its `help`. A column's
is in the columns.yaml beside its table or view, where links count from docs/. An input column's and a check step's is
the comment at its entry, and a public name's is in its module's docstring.
"""

import argparse
import ast
import inspect
import json
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

import yaml
from pydantic import BaseModel

from evalray import api
from evalray.cli.main import _OTHERS, _TAKE_OVERRIDES, _parser
from evalray.core import plugins
from evalray.core.findings import FindingKind
from evalray.core.stages import Stage
from evalray.exploring import manual
from evalray.formats import headers, steps
from evalray.models import Endpoint
from evalray.pipeline.overrides import load_config
from evalray.pipeline.rewards.settings import load_settings
from evalray.recipes.verify.language import STEP_KINDS
from evalray.stages.explore.detectors import built_in_kinds
from evalray.storage.schemas import SAMPLE_KEY
from evalray.storage.store import Store

FOLDER = Path(__file__).parent
ROOT = FOLDER.parents[1]
NOTICE = "<!-- Do not edit. `python docs/reference/generate.py` writes this page from the code. -->"
MISSING = "NO MEANING"
LONGEST_DEFAULT = 120

Row = tuple[str, ...]


def table(header: Row, rows: Iterable[Row]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def sentence(text: str) -> str:
    return re.sub(r"^[a-z](?!\w*=)", lambda first: first[0].upper(), text).removesuffix(".")


def comment(lines: Sequence[str], node: ast.stmt | ast.expr) -> str:
    """The one after it, or else the one above it."""
    after = lines[(node.end_lineno or 0) - 1].encode()[node.end_col_offset :].decode().lstrip(",")
    above = re.search(r"(?:^ *#.*\n)*\Z", "".join(lines[: node.lineno - 1]), re.MULTILINE)
    return " ".join(re.sub(r"(?m)^ *#", "", after.strip() or (above[0] if above else "")).split())


@cache
def comments(record: type) -> dict[str, str]:
    """By field, for those that this class itself declares."""
    lines = inspect.getsourcelines(record)[0]
    found = {}
    for node in ast.walk(ast.parse("".join(lines))):
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name) and node.col_offset == 4:
            found[node.target.id] = comment(lines, node)
    return found


def meaning(record: type, field: str) -> str:
    ours = (base for base in record.__mro__ if base.__module__.startswith("evalray."))
    return sentence(next(filter(None, (comments(base).get(field) for base in ours)), ""))


def setting_rows(record: BaseModel, prefix: str = "") -> Iterator[Row]:
    defaults = record.model_dump(mode="json")
    for name in type(record).model_fields:
        value, key, text = getattr(record, name), prefix + name, meaning(type(record), name)
        groups = {f"{key}.{inner}": item for inner, item in value.items()} if isinstance(value, dict) else {key: value}
        if groups := {path: item for path, item in groups.items() if isinstance(item, BaseModel)}:
            if text:
                yield f"`{key}`", "", text
            for path, group in groups.items():
                yield from setting_rows(group, f"{path}.")
        else:
            default = re.sub(r'"|\.0\b', "", json.dumps(defaults[name])) or '""'
            yield f"`{key}`", f"`{default}`" if len(default) <= LONGEST_DEFAULT else "built in", text or MISSING


def stage_names(stage: Stage) -> Iterator[str]:
    for name in type(stage).model_fields:
        value = getattr(stage, name)
        for key, item in value.items() if isinstance(value, dict) else [("", value)]:
            if isinstance(item, Stage):
                yield f"`{name}{'.' * bool(key)}{key}` ({type(item).__name__})"


def settings() -> Iterator[str]:
    header = ("Setting", "Default", "Meaning")
    yield "# Settings"
    yield (
        "Give a setting as `KEY=VALUE`, as in `evalray run responses=answers/ browser.per_worker=1`. "
        "[Configuration](../configuration.md) explains the syntax."
    )
    general = [row for row in setting_rows(load_config([])) if not row[0].startswith("`recipe.")]
    yield from ("## Run", table(header, general))
    yield from ("## Endpoints", table(header, setting_rows(Endpoint(), "endpoints.NAME.")))
    yield from ("## Rewards", table(header, setting_rows(load_settings([], {})[1], "reward.")))
    shown: dict[str, list[Row]] = {}
    names = sorted(path.stem for path in ROOT.glob("conf/evalray/conf/recipe/*.yaml"))
    for name in sorted(names, key=lambda name: name != plugins.DEFAULT_RECIPE):
        config = load_config([f"recipe={name}"])
        rows = [row for row in setting_rows(config) if row not in general and row[0] != "`recipe.name`"]
        base = max(shown, key=lambda other: len(set(shown[other]) & set(rows)), default="")
        shared = (
            f" A stage that [`{base}`](#recipe-{base}) also has keeps its settings, but for those listed."
            if base
            else ""
        )
        yield f"## Recipe `{name}`"
        yield f"Stages: {', '.join(stage_names(config.recipe))}.{shared}"
        if own := [row for row in rows if row not in shown.get(base, [])]:
            yield table(header, own)
        shown[name] = rows


def spelling(action: argparse.Action) -> str:
    value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
    value = " ".join(value) if isinstance(value, tuple) else value
    by_count: dict[object, str] = {0: "", "?": f"[{value}]", "*": f"[{value} ...]"}
    value = by_count.get(action.nargs, value)
    return f"{', '.join(action.option_strings)} {value}".strip()


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`evalray COMMAND --help` prints the same. `KEY=VALUE` is a [setting](settings.md), and `STORE` is a "
        "[store](../store.md). All commands share the [exit codes](../configuration.md#exit-codes)."
    )
    of_recipes = [name for name, found in plugins.commands().items() if found[0].module.startswith("evalray.")]
    for name in (*_TAKE_OVERRIDES, *_OTHERS, *sorted(of_recipes)):
        choices = next(action for action in _parser(name)._actions if isinstance(action, argparse._SubParsersAction))
        parser = choices.choices[name]
        actions = [action for action in parser._actions if action.dest != "help"]
        usage = " ".join(spelling(action) for action in actions if not action.option_strings)
        yield from (f"## `evalray {name}`", f"{sentence(parser.description)}.", f"    evalray {name} {usage}")
        rows = [
            (f"`{spelling(action)}`", sentence(action.help or (f"default: {action.default}" if action.default else "")))
            for action in actions
            if action.option_strings or action.help
        ]
        if rows:
            yield table(("Argument", "Meaning"), rows)


def column_rows(types: dict[str, str], meanings: dict[str, str]) -> Iterator[Row]:
    """A key of `meanings` may name several columns, with commas between."""
    for key, text in meanings.items():
        names = key.split(", ")
        kinds = [types.get(name, f"{MISSING}: no such column") for name in names]
        yield ", ".join(f"`{name}`" for name in names), ", ".join(kinds if len(set(kinds)) > 1 else kinds[:1]), text
    described = {name for key in meanings for name in key.split(", ")} | set(SAMPLE_KEY)
    yield from ((f"`{name}`", kind, MISSING) for name, kind in types.items() if name not in described)


def tables() -> Iterator[str]:
    yield "# Tables and views"
    yield (
        'Query these with `evalray sql STORE "FROM samples"`. Each shows the run that was started last. With `all_` in '
        "front, as in `all_checks`, a table covers every run. What was not measured is NULL. "
        "[The store](../store.md) says more."
    )
    views: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        query = "SELECT table_name, column_name, data_type FROM information_schema.columns ORDER BY ordinal_position"
        for row in api.sql(Store.create(Path(folder)).root, query).to_pylist():
            views.setdefault(row["table_name"], {})[row["column_name"]] = row["data_type"].partition("(")[0].lower()
    for path in (ROOT / "storage/evalray/storage/columns.yaml", *sorted(ROOT.glob("evalray/recipes/*/columns.yaml"))):
        yield "## Every recipe" if path.parent.name == "storage" else f"## From `{path.parent.name}`"
        for name, entry in yaml.safe_load(path.read_text("utf-8").replace("](", "](../")).items():
            types = views.pop(name)
            keys = ", ".join(f"`{key}`" for key in SAMPLE_KEY if key in types)
            yield from (f"### `{name}`", entry["about"] + (f" Keys: {keys}." if keys else ""))
            yield table(("Column", "Type", "Meaning"), column_rows(types, entry["columns"]))
    yield from (f"### `{name}`: {MISSING}" for name in sorted(views) if not name.startswith("all_"))


def entry_meanings(module: ModuleType, name: str) -> Iterator[tuple[str, str]]:
    """The keys of the dict that the module assigns to this name, each with its comment."""
    lines = inspect.getsource(module).splitlines(keepends=True)
    for node in ast.parse("".join(lines)).body:
        is_named = re.match(rf"{name}\b", lines[node.lineno - 1])
        if is_named and isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Dict):
            for key, value in zip(node.value.keys, node.value.values, strict=True):
                if isinstance(key, ast.Constant):
                    yield str(key.value), sentence(comment(lines, value)) or MISSING


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def formats() -> Iterator[str]:
    yield "# Input columns and steps"
    yield (
        f"A task's id is the first of {listed(headers.HEADERS['id'])} that its row has. Case, spaces and underscores "
        "in headers do not matter. [Inputs](../inputs.md) says more."
    )
    for title, name in (("tasks", "TASK_COLUMNS"), ("responses", "RESPONSE_COLUMNS")):
        rows = [
            (f"`{key}`", listed(other for other in headers.HEADERS[key] if other != key), text)
            for key, text in entry_meanings(headers, name)
        ]
        yield from (f"## Columns of {title}", table(("Column", "Or", "Meaning"), rows))
    yield "## Steps of a check"
    yield (
        "Any step of a [check](../checks.md) may also have a `timeout` in milliseconds (5000), a `label`, and notes in "
        "keys that start with `_`. A step that searches text needs `text` or `text_pattern`, and one that compares it "
        "needs `expected` or `value`."
    )
    actions = [
        (f"`{action}`", listed(steps._ACTIONS[action][0]), listed(steps._ACTIONS[action][1]), text)
        for action, text in entry_meanings(steps, "_ACTIONS")
    ]
    yield table(("Action", "Needs", "May have", "Meaning"), actions)
    yield "## Actions of an agent"
    yield (
        "This is what an [agent](../agent.md) is told, with `?` after an optional key. `expect` and `look` are only "
        "for the tests of [`verify`](../recipes/verify.md)."
    )
    yield manual(STEP_KINDS)


def findings() -> Iterator[str]:
    def costs(kind: FindingKind) -> str:
        if kind.usable < 1:
            return f"{1 - kind.usable:.0%} of the total"
        return f"{kind.cost:.0%} of {kind.dimension.replace('_', ' ')}"

    yield "# Kinds of finding"
    yield "[Findings and the score](../scoring.md) explains how they are found and counted."
    kinds = sorted(built_in_kinds().values(), key=lambda kind: kind.order)
    yield table(("`kind`", "When", "Costs"), ((f"`{kind.name}`", kind.explanation, costs(kind)) for kind in kinds))
    yield "## A kind of your own"
    yield (
        "Make a `FindingKind`, from `evalray.exploring`, and list it in your [activity's](../extending.md) "
        "`finding_kinds`. `KIND.finding(step, detail)` makes a finding. One of a kind that nobody defined makes the "
        "sample a `harness_fault`."
    )
    fields = [
        (f"`{name}`", "required" if field.is_required() else f"`{field.default!r}`", meaning(FindingKind, name))
        for name, field in FindingKind.model_fields.items()
    ]
    yield table(("Field", "Default", "Meaning"), ((name, default, text or MISSING) for name, default, text in fields))


def python() -> Iterator[str]:
    yield "# Public modules"
    yield "[Extending](../extending.md) has examples. `help(MODULE)` prints the same, with each signature."
    for name in ("judging", "exploring", "generating", "recipes", "forms"):
        module = import_module(f"evalray.{name}")
        text = inspect.getdoc(module) or ""
        yield from (f"## `evalray.{name}`", f"```text\n{text}\n```")
        yield from (f"`{public}`: {MISSING}" for public in module.__all__ if not re.search(rf"\b{public}s?\b", text))


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (settings, commands, tables, formats, findings, python)
    }


def unexplained(texts: Iterable[str]) -> Sequence[str]:
    return [line for text in texts for line in text.splitlines() if MISSING in line]


if __name__ == "__main__":
    written = pages()
    for path, text in written.items():
        path.write_text(text, "utf-8")
    if lines := unexplained(written.values()):
        sys.exit("\n".join(["These need a comment, or a line in a columns.yaml or a module's docstring:", *lines]))
