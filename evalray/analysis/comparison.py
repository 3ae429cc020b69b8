"""Two runs side by side, looks against usability, and scores against people's choices."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from evalray.analysis.attribution import Apps, AttributedVote
from evalray.analysis.queries import sql
from evalray.analysis.statistics import kept_in_order, spearman
from evalray.core.cells import tuples
from evalray.core.record import Record
from evalray.storage.reader import Reader

Scores = Mapping[tuple[str, str, int], tuple[str, float]]  # by model, task and index: the rubric and the score
CutOff = Counter[tuple[str, str]]  # answers, by rubric and model
_Pairs = Sequence[tuple[float, float]]
_GAPS = (0, 5, 10, 20, 100)


class Agreement(Record):
    """Over the samples that have a score in both runs."""

    first_rubric: str
    second_rubric: str
    samples: int
    sample_spearman: float | None
    models: int
    model_spearman: float | None
    pairs_in_order: int
    pairs: int


class ModelMeans(Record):
    first_rubric: str
    second_rubric: str
    model: str
    samples: int
    first: float
    second: float
    first_cut_off: int  # of all the model's answers on that rubric, with a score or without
    second_cut_off: int


class ScoreChange(Record):
    model: str
    task_id: str
    sample: int
    first: float
    second: float


class LooksAndUse(Record):
    rubric: str
    over: str  # "models", "apps", or "apps of MODEL"
    points: int
    spearman: float | None


class VoteAgreement(Record):
    """Choices whose two samples differ in score by more than `over` and by at most `up_to`."""

    over: float | None
    up_to: float
    choices: int
    agreeing: int
    agreement: float | None


def scores(reader: Reader) -> Scores:
    query = "SELECT model, task_id, sample, rubric, score FROM samples WHERE score IS NOT NULL ORDER BY ALL"
    return {(model, task, index): (rubric, score) for model, task, index, rubric, score in tuples(reader.query(query))}


def cut_off(reader: Reader) -> CutOff:
    rows = reader.query("SELECT rubric, model, cut_off FROM summary").to_pylist()
    return Counter({(row["rubric"], row["model"]): row["cut_off"] for row in rows})


def _correlation(pairs: _Pairs) -> float | None:
    return spearman(*np.array(pairs).T)


def _means(models: Mapping[str, _Pairs]) -> dict[str, tuple[float, float]]:
    return {model: tuple(np.mean(pairs, axis=0).round(9)) for model, pairs in models.items()}


def side_by_side(
    first: Scores, second: Scores, first_cut_off: CutOff, second_cut_off: CutOff
) -> tuple[list[Agreement], list[ModelMeans]]:
    groups: dict[tuple[str, str], dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for sample, (rubric, score) in first.items():
        if other := second.get(sample):
            groups[rubric, other[0]][sample[0]].append((score, other[1]))
    agreements, listed = [], []
    for (one, two), models in groups.items():
        means, every = _means(models), [pair for pairs in models.values() for pair in pairs]
        kept, pairs = kept_in_order(*np.array(list(means.values())).T)
        agreements.append(
            Agreement(
                first_rubric=one,
                second_rubric=two,
                samples=len(every),
                sample_spearman=_correlation(every),
                models=len(means),
                model_spearman=_correlation(list(means.values())),
                pairs_in_order=kept,
                pairs=pairs,
            )
        )
        listed += [
            ModelMeans(
                first_rubric=one,
                second_rubric=two,
                model=model,
                samples=len(models[model]),
                first=a,
                second=b,
                first_cut_off=first_cut_off[one, model],
                second_cut_off=second_cut_off[two, model],
            )
            for model, (a, b) in sorted(means.items(), key=lambda item: -item[1][0])
        ]
    return agreements, listed


def moves(first: Scores, second: Scores) -> list[ScoreChange]:
    """The largest first."""
    moved = [
        ScoreChange(model=sample[0], task_id=sample[1], sample=sample[2], first=score, second=second[sample][1])
        for sample, (_, score) in first.items()
        if sample in second and second[sample][1] != score
    ]
    return sorted(moved, key=lambda move: -abs(move.second - move.first))


def looks_and_use(reader: Reader) -> Iterator[LooksAndUse]:
    rubrics: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for row in reader.query(sql("looks_and_use")).to_pylist():
        rubrics[row["rubric"]][row["model"]].append((row["looks"], row["use"]))
    for rubric, models in rubrics.items():
        sets = {"models": list(_means(models).values()), "apps": [pair for group in models.values() for pair in group]}
        for over, pairs in (sets | {f"apps of {model}": pairs for model, pairs in models.items()}).items():
            yield LooksAndUse(rubric=rubric, over=over, points=len(pairs), spearman=_correlation(pairs))


def concord(
    scored: Scores, apps: Apps, preferences: Iterable[AttributedVote]
) -> tuple[list[VoteAgreement], dict[str, int]]:
    """Agreement for each band of gaps and then for all, and how many choices were left out for each reason."""
    choices: list[tuple[float, bool]] = []
    left_out = Counter(ties=0, unscored=0)
    for vote in preferences:
        a, b = scored.get(vote.a), scored.get(vote.b)
        if not a or not b or a[0] != b[0]:
            left_out["unscored"] += 1
        elif not vote.is_about(apps):
            left_out["other_apps" if vote.apps else "unknown_apps"] += 1
        elif vote.winner == "tie":
            left_out["ties"] += 1
        else:
            choices.append((abs(a[1] - b[1]), a[1] > b[1] if vote.winner == "a" else b[1] > a[1]))
    bands = []
    for over, up_to in [(None, 0), *pairwise(_GAPS), (None, _GAPS[-1])]:
        agreed = [agrees for gap, agrees in choices if (over is None or gap > over) and gap <= up_to]
        share = sum(agreed) / len(agreed) if agreed else None
        bands.append(VoteAgreement(over=over, up_to=up_to, choices=len(agreed), agreeing=sum(agreed), agreement=share))
    return bands, dict(left_out)
