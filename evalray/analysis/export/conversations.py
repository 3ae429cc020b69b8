"""The conversations of successful episodes, as examples for each role that took part."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

import pyarrow as pa

from evalray.analysis.export.choices import ExportOptions, read_benchmarks
from evalray.analysis.export.dataset import TURNS, WHOSE, Dataset
from evalray.analysis.export.funnel import Funnel
from evalray.analysis.export.likeness import NearDuplicates
from evalray.analysis.export.texts import Prompts, Spool
from evalray.analysis.export.versions import sample_name
from evalray.analysis.queries import recipes_with_view
from evalray.core.cells import tuples
from evalray.core.outcomes import UsageError
from evalray.storage.reader import Reader

_KEY = "model, task_id, sample, role, coalesce(round, 0) AS round, coalesce(called_model, '') AS called_model"
_SCHEMA = pa.schema({**WHOSE, "role": pa.string(), "round": pa.int64(), "called_model": pa.string(), "messages": TURNS})


class _Example(NamedTuple):
    model: str
    task_id: str
    sample: int
    role: str
    round: int
    called_model: str

    @property
    def id(self) -> str:
        return f"{sample_name((self.model, self.task_id, self.sample))}/{self.role}/{self.round}"


def recipe_with_conversations(reader: Reader) -> str | None:
    """The PREFIX of a table PREFIX_conversations that has rows. The view PREFIX_sft says which are examples."""
    for prefix in recipes_with_view(reader, "_sft"):
        table = f"{prefix}_conversations"
        if table in reader.schema.recipe_tables and reader.query(f"SELECT 1 FROM {table} LIMIT 1"):
            return prefix
    return None


def conversations(reader: Reader, prefix: str, spool: Spool, choices: ExportOptions) -> Dataset:
    every = sorted(_Example(**row) for row in reader.query(f"SELECT {_KEY} FROM {prefix}_conversations").to_pylist())
    for setting, wanted in (("role", [choices.role] if choices.role else []), ("model", choices.models)):
        if unknown := set(wanted) - (known := {getattr(each, setting) for each in every}):
            raise UsageError(
                f"No conversation has the {setting} {min(unknown)!r}. They have: {', '.join(sorted(known))}."
            )
    for batch in reader.batches(f"SELECT {_KEY}, messages FROM {prefix}_sft", rows=64):
        for *key, messages in tuples(batch):
            spool[_Example(*key)] = messages
    funnel = Funnel("conversations in the run", every)
    funnel.keep(lambda each: not choices.models or each.model in choices.models, "of another model")
    funnel.keep(lambda each: choices.role in (None, each.role), "of another role")
    funnel.keep(spool.__contains__, "the episode failed, or the reply was never used")
    if choices.benchmarks:
        benchmark, prompts = read_benchmarks(choices.benchmarks), Prompts(reader, spool)
        funnel.keep(lambda it: not benchmark.overlap(prompts.request(it.task_id)), "the prompt overlaps a benchmark")
    if (similarity := choices.similarity) is not None:
        seen: dict[str, NearDuplicates] = defaultdict(lambda: NearDuplicates(similarity))

        def new(each: _Example) -> bool:
            said = [str(turn["content"]) for turn in json.loads(spool[each]) if turn["role"] == "assistant"]
            return seen[each.role].original("", "\n".join(said)) is None

        funnel.keep(new, "nearly repeats another in its role")
    funnel.cut(choices.size, lambda each: choices.lot(each.id))
    rows = ({"id": each.id, **each._asdict(), "messages": json.loads(spool[each])} for each in funnel.items)
    sources = Counter((each.model, each.role) for each in funnel.items)
    return Dataset("The conversations of successful episodes, by role.", _SCHEMA, funnel, rows, [], sources)
