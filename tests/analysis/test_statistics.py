"""The error bars, tried on simulated models whose true means are known."""

import numpy as np
import pytest
from scipy import stats

from evalray.analysis.statistics import holm, interval, kept_in_order, paired, pass_at, spearman

TRIALS = 2000


def spread(random, tasks, samples):
    return np.clip(random.normal(50, 12, (tasks, 1)) + random.normal(0, 8, (tasks, samples)), 0, 100), 50


def often_zero(random, tasks, samples):
    works = random.random((tasks, samples)) < random.beta(4, 1, (tasks, 1))
    return 100 * works * random.beta(8, 2, (tasks, 1)), 64


def all_or_nothing(random, tasks, samples):
    return 100.0 * (random.random((tasks, samples)) < random.beta(1, 3, (tasks, 1))), 25


@pytest.mark.parametrize("model", [spread, often_zero, all_or_nothing])
@pytest.mark.parametrize(("tasks", "samples"), [(25, 1), (40, 3), (400, 5)])
def test_intervals_cover_the_truth(model, tasks, samples):
    random, covered = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        scores, truth = model(random, tasks, samples)
        kept = random.random(scores.shape) < 0.9  # some samples are lost to faults
        kept[:, 0] = True
        low, high = interval((scores * kept).sum(axis=1), kept.sum(axis=1))
        covered += low <= truth <= high
    print(f"{model.__name__} {tasks}x{samples}: {covered / TRIALS:.1%}")
    assert 0.93 <= covered / TRIALS <= 0.97


@pytest.mark.parametrize("scores", [[10.0, 70, 35, 90], [100.0] * 5, [0.0] * 5, [73.1] * 9])
def test_repeating_each_sample_does_not_narrow_an_interval(scores):
    sums, counts = np.array(scores), np.ones(len(scores))
    low, high = interval(sums, counts)
    assert low <= sums.mean() <= high and high - low > 10
    assert interval(sums * 7, counts * 7) == pytest.approx((low, high))


def test_one_task_has_no_interval():
    assert interval(np.array([150.0]), np.array([3.0])) == (None, None)


def test_equal_models_seldom_have_any_winner_and_a_better_one_wins():
    random, false_wins = np.random.default_rng(0), 0
    for _ in range(400):
        scores = random.normal(50, 15, (30, 1)) + random.normal(0, 10, (30, 6))
        ps = [paired(scores[:, a] - scores[:, b]).p for a in range(6) for b in range(a)]
        false_wins += min(holm(ps)) < 0.05
    assert false_wins / 400 <= 0.06
    differences = random.normal(8, 10, 30)
    assert (
        paired(differences).p == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)
        and paired(differences).p < 0.01
    )


def test_an_interval_holds_no_difference_that_cannot_be():
    wide = paired(np.array([0.0, 0, -100]))
    assert (wide.low, wide.high) == (-100, 100)


def test_a_few_unanimous_tasks_prove_little():
    assert [paired(np.full(tasks, 40.0)).p for tasks in (1, 3, 6)] == [1, 0.25, 1 / 32]
    assert paired(np.zeros(50)).p == 1


def test_pass_at_k_leaves_out_tasks_with_too_few_samples():
    counts, passes = np.array([4.0, 4, 1]), np.array([1.0, 0, 1])
    assert [pass_at(k, counts, passes) for k in (1, 2, 4, 5)] == [pytest.approx(1.25 / 3), 0.25, 0.5, None]


def test_ranks_with_ties():
    first, second = np.random.default_rng(0).integers(0, 5, (2, 60)).astype(float)
    assert spearman(first, second) == pytest.approx(stats.spearmanr(first, second).statistic)
    assert spearman(first, np.ones(60)) is None
    assert kept_in_order(np.array([1.0, 2, 3]), np.array([1.0, 3, 2])) == (2, 3)
