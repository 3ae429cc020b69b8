"""Pages as examples to imitate, and as pairs to prefer."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from evalray.analysis.export import gates
from evalray.analysis.export.choices import ExportOptions
from evalray.analysis.export.dataset import TURNS, WHOSE, Dataset, Row
from evalray.analysis.export.funnel import Funnel
from evalray.analysis.export.texts import Answers, Prompts, Spool, Turn
from evalray.analysis.export.versions import AnswerVersion, read_versions
from evalray.storage.reader import Reader

SETS = {
    "raw": "Each model's first answer, whatever its score.",
    "filtered": "The first answers that score at least {least:g}.",
    "refined": "Each sample's best answer after any repair, where it scores at least {least:g}.",
}
# No text is ever null, since a reader of JSON Lines takes a column's type from the first rows.
_LINEAGE = pa.list_(pa.struct({"round": pa.int64(), "operator": pa.string(), "score": pa.float64()}))
_SCORED = {**WHOSE, "score": pa.float64(), "rubric": pa.string(), "repairer": pa.string(), "lineage": _LINEAGE}
_SFT = pa.schema({**_SCORED, "outcome": pa.string(), "messages": TURNS})
_REJECTED = {"rejected_id": pa.string(), "rejected_model": pa.string(), "rejected_score": pa.float64()}
_DPO = pa.schema({**_SCORED, **_REJECTED, "prompt": TURNS, "chosen": TURNS, "rejected": TURNS})


def _described(version: AnswerVersion) -> Row:
    return {
        **dict(zip(WHOSE, (version.id, *version.sample), strict=True)),
        "score": version.score,
        "rubric": version.rubric or "",
        "repairer": version.repairer or "",
        "lineage": [each._asdict() | {"operator": each.operator or "first"} for each in version.lineage],
    }


class Training:
    def __init__(self, reader: Reader, spool: Spool, choices: ExportOptions) -> None:
        self._reader, self._spool, self._choices = reader, spool, choices
        self._answered = list(read_versions(reader))
        self._prompts = Prompts(reader, spool)

    def _gated(self, choices: ExportOptions) -> Funnel[AnswerVersion]:
        funnel = Funnel(gates.SAMPLES, (it.best if choices.set == "refined" else it.first for it in self._answered))
        gates.require_result(funnel, choices)
        if choices.set == "raw":
            funnel.keep(lambda each: each.score is not None, "unsupported")
        else:
            gates.require_score(funnel, choices.min_score or 0)
        funnel.keep(lambda each: self._prompts.request(each.sample[1]), "the task has no prompt")
        if choices.set != "raw":
            gates.require_strong_gate(funnel, choices)
        gates.drop_benchmarks(funnel, self._prompts, choices)
        return funnel

    def _examples(self, choices: ExportOptions) -> tuple[Funnel[AnswerVersion], Answers]:
        funnel = self._gated(choices)
        answers = Answers(self._reader, self._spool, funnel.items)
        funnel.keep(answers.__contains__, "the answer is empty")
        gates.drop_duplicates(funnel, answers.__getitem__, choices)
        return funnel, answers

    def sft(self) -> Dataset:
        choices = self._choices
        funnel, answers = self._examples(choices)
        sizes = [] if choices.size is None else [choices.size]
        if choices.equal_size:
            sizes += [len(self._examples(replace(choices, set=it))[0].items) for it in SETS if it != choices.set]
        funnel.cut(min(sizes, default=None), lambda version: choices.lot(version.id))
        rows = (
            _described(each)
            | {"outcome": each.outcome.value, "messages": [*self._prompts.turns(each.sample), *_said(answers[each])]}
            for each in funnel.items
        )
        return self._dataset(f"The {choices.set} set. {SETS[choices.set]}", _SFT, funnel, rows)

    def _rivals(self, chosen: list[AnswerVersion]) -> dict[AnswerVersion, list[AnswerVersion]]:
        """The worse answers to each one's task: its own first answer, then its model's, then others', worst first."""
        by_task = defaultdict(list)
        for each in (version for both in self._answered for version in dict.fromkeys(both)):
            wanted = not self._choices.models or each.sample[0] in self._choices.models
            if wanted and each.score is not None and not each.degraded:
                by_task[each.sample[1], each.rubric].append(each)
        return {
            best: sorted(
                (it for it in by_task[best.sample[1], best.rubric] if _gap(best, it) >= self._choices.margin),
                key=lambda it: (it.sample != best.sample, it.sample[0] != best.sample[0], -_gap(best, it), it.sample),
            )[:4]  # the others stand in for one that is empty
            for best in chosen
        }

    def dpo(self) -> Dataset:
        choices = self._choices
        funnel = self._gated(choices)
        rivals = self._rivals(funnel.items)
        unpaired = f"no answer to its task scores {choices.margin:g} less"
        funnel.keep(rivals.get, unpaired)
        answers = Answers(self._reader, self._spool, [it for best in funnel.items for it in (best, *rivals[best])])
        funnel.keep(answers.__contains__, "the answer is empty")

        def rejected(best: AnswerVersion) -> AnswerVersion | None:
            return next((it for it in rivals[best] if it in answers and answers[it] != answers[best]), None)

        def row(best: AnswerVersion, worse: AnswerVersion) -> Row:
            return (
                _described(best)
                | dict(zip(_REJECTED, (worse.id, worse.sample[0], worse.score), strict=True))
                | {"prompt": self._prompts.turns(best.sample)}
                | {"chosen": _said(answers[best]), "rejected": _said(answers[worse])}
            )

        funnel.keep(rejected, unpaired)
        gates.drop_duplicates(funnel, answers.__getitem__, choices)
        funnel.cut(choices.size, lambda version: choices.lot(version.id))
        about = f"Pairs of answers to one prompt. The rejected one scores at least {choices.margin:g} less. Chosen: "
        rows = (row(best, worse) for best in funnel.items if (worse := rejected(best)))
        return self._dataset(about + SETS[choices.set], _DPO, funnel, rows)

    def _dataset(self, about: str, schema: pa.Schema, funnel: Funnel[AnswerVersion], rows: Iterable[Row]) -> Dataset:
        sources = Counter((each.sample[0], each.rubric or "") for each in funnel.items)
        about = about.format(least=self._choices.min_score or 0)
        return Dataset(about, schema, funnel, rows, gates.weak_gate_notes(funnel, self._choices), sources)


def _said(text: str) -> list[Turn]:
    return [{"role": "assistant", "content": text}]


def _gap(better: AnswerVersion, worse: AnswerVersion) -> float:
    return (better.score or 0) - (worse.score or 0)
