"""The tests that an answer passes on its way into an export."""

import re
from collections.abc import Callable
from functools import cache

from evalray.analysis.export.choices import ExportOptions, read_benchmarks
from evalray.analysis.export.funnel import Funnel
from evalray.analysis.export.likeness import NearDuplicates
from evalray.analysis.export.texts import Prompts
from evalray.analysis.export.versions import AnswerVersion
from evalray.core.outcomes import Outcome, UsageError

SAMPLES = "samples in the run"
_WEAK = "scored with neither checks nor a judge of function (see --accept-weak-gate)"
# The usual ways to end an error without a fix: an empty constant, an empty catch, and a look-up that may find nothing.
_SILENCER = re.compile(r"""const \w+ = (?:0|""|''|null|false);|catch ?(?:\(\w*\))? ?\{\s*\}|\)\?\.""")


class WeakGate(UsageError):
    """All that could be exported rests on a score that the user has not accepted."""


def require_result(funnel: Funnel[AnswerVersion], choices: ExportOptions) -> None:
    if unknown := set(choices.models) - (models := {each.sample[0] for each in funnel.items}):
        raise UsageError(f"The run has no model {min(unknown)!r}. Its models: {', '.join(sorted(models))}.")
    funnel.keep(lambda each: not choices.models or each.sample[0] in choices.models, "of another model")
    funnel.keep(lambda each: each.outcome.final, "pending, or a fault of evalray or a server")


def require_score(funnel: Funnel[AnswerVersion], least: float) -> None:
    funnel.keep(lambda each: each.outcome != Outcome.UNSUPPORTED, "unsupported")
    funnel.keep(lambda each: each.outcome == Outcome.SCORED, "no app, a failed build, a hang or a crash")
    funnel.keep(lambda each: (each.score or 0) >= least, f"scored under {least:g}")
    funnel.keep(lambda each: not each.degraded, "scored without a script that it wanted")
    funnel.keep(lambda each: not each.cut_off, "cut off")
    funnel.keep(lambda each: each.held_out_gain >= 0, "its repair lost checks that the repairer did not see")


def require_strong_gate(funnel: Funnel[AnswerVersion], choices: ExportOptions) -> None:
    if choices.accept_weak_gate:
        return
    if funnel.items and all(each.weak for each in funnel.items):
        raise WeakGate(
            f"The {len(funnel.items):,} answers that pass were scored with neither checks nor a judge of function. "
            "Such a score says that a page loads and responds, not that it does what its prompt asks. "
            "Add --accept-weak-gate to export them, or run again with recipe=htmlcure judge=MODEL."
        )
    funnel.keep(lambda each: not each.weak, _WEAK)


def drop_benchmarks(funnel: Funnel[AnswerVersion], prompts: Prompts, choices: ExportOptions) -> None:
    if choices.benchmarks:
        benchmark = read_benchmarks(choices.benchmarks)
        overlap = cache(lambda task: benchmark.overlap(prompts.request(task)))
        funnel.keep(lambda each: overlap(each.sample[1]) is None, "the prompt overlaps a benchmark")


def drop_duplicates(
    funnel: Funnel[AnswerVersion], text: Callable[[AnswerVersion], str], choices: ExportOptions
) -> None:
    """Of those that are alike, the best stays. In the raw set it is any one, so that the set stays unfiltered."""

    def rank(version: AnswerVersion) -> tuple[float, ...]:
        """The score cannot tell a fix from an error that was only silenced."""
        if choices.set == "raw":
            return ()
        return -(version.score or 0), -version.controls, len(_SILENCER.findall(text(version)))

    if choices.similarity is not None:
        seen = NearDuplicates(choices.similarity)
        funnel.items.sort(key=lambda each: (rank(each), choices.lot(each.id)))
        funnel.keep(lambda each: seen.original("", text(each)) is None, "nearly repeats another answer")
        funnel.items.sort(key=lambda each: (each.sample[1], each.sample[0], each.sample[2]))


def weak_gate_notes(funnel: Funnel[AnswerVersion], choices: ExportOptions) -> list[str]:
    if choices.set == "raw" or choices.min_score is None or not (weak := sum(each.weak for each in funnel.items)):
        return []
    return [
        f"The weaker gate was accepted: {weak:,} of the {len(funnel.items):,} rows were scored with neither checks nor "
        "a judge of function. They load and respond. Nothing has tested that they do what their prompts ask."
    ]
