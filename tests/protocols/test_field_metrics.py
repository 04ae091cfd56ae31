"""The metrics of verification, anomaly and regression, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import interp1d
from scipy.optimize import brentq
from sklearn.metrics import det_curve, roc_auc_score, roc_curve

from earmark.task_types.detection import windows
from earmark.task_types.embedding.roc import Roc
from earmark.task_types.regression.correlations import pearson, spearman


def equal_error(positive, scores, weights=None):
    """As the VoxCeleb challenges compute it."""
    alarms, hits, _ = roc_curve(positive, scores, sample_weight=weights)
    return brentq(lambda rate: 1 - rate - interp1d(alarms, hits)(rate), 0, 1)


def trials(seed, digits, size=300):
    """Uneven classes with uneven spreads. Few digits make ties."""
    rng = np.random.default_rng(seed)
    positive = rng.random(size) < 0.3
    return positive, np.where(positive, rng.normal(1.5, 2, size), rng.normal(0, 1, size)).round(digits)


@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("seed", range(5))
def test_the_roc_metrics_equal_scikit_learns(seed, digits):
    positive, scores = trials(seed, digits)
    curve = Roc(scores, positive)
    assert curve.equal_error().mean() == pytest.approx(equal_error(positive, scores), abs=1e-9)
    for limit in (0.1, 0.5, 1.0):
        assert curve.area(limit).mean() == pytest.approx(roc_auc_score(positive, scores, max_fpr=limit))
    alarms, misses, _ = det_curve(positive, scores)
    for prior in (0.01, 0.05, 0.9):
        costs = (prior * misses + (1 - prior) * alarms) / min(prior, 1 - prior)
        assert curve.least_cost(prior) == pytest.approx(min(costs.min(), 1))


@pytest.mark.parametrize(
    ("scores", "eer", "auc", "cost"), [([1, 1, 0], 0, 1, 0), ([0, 0, 1], 1, 0, 1), ([1, 1, 1], 0.5, 0.5, 1)]
)
def test_perfect_reversed_and_constant_scores(scores, eer, auc, cost):
    curve = Roc(np.array(scores, float), np.array([True, True, False]))
    assert curve.equal_error().tolist() == [eer] * 3 and curve.area().tolist() == [auc] * 3
    assert curve.least_cost(0.01) == cost


@pytest.mark.parametrize("digits", [0, 9])
@pytest.mark.parametrize("limit", [0.1, 1.0])
def test_a_units_influence_on_the_area_is_what_more_weight_on_it_would_do(limit, digits):
    positive, scores = trials(0, digits, size=47)
    values = Roc(scores, positive).area(limit)
    moved = [roc_auc_score(positive, scores, max_fpr=limit, sample_weight=1 + 1e-6 * it) for it in np.eye(47)]
    assert values - values.mean() == pytest.approx((moved - values.mean()) * 47e6, abs=1e-3)


def test_the_spread_of_the_values_is_that_of_the_equal_error_rate_over_samples():
    samples = [Roc(*trials(seed, 9, size=1000)[::-1]).equal_error() for seed in range(400)]
    expected = np.sqrt(np.mean([values.var() / len(values) for values in samples]))
    assert np.std([values.mean() for values in samples]) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("digits", [0, 9])
@pytest.mark.parametrize(("ours", "theirs"), [(pearson, stats.pearsonr), (spearman, stats.spearmanr)])
def test_correlations_and_their_influences_equal_scipys(ours, theirs, digits):
    rng = np.random.default_rng(0)
    x = rng.normal(size=30).round(digits)
    y = (np.exp(x) + rng.normal(size=30)).round(digits)
    values = ours(x, y)
    assert values.mean() == pytest.approx(theirs(x, y).statistic)
    rows = np.tile(np.arange(30), 100)
    moved = np.array([theirs(x[np.r_[rows, row]], y[np.r_[rows, row]]).statistic for row in range(30)])
    assert values - values.mean() == pytest.approx((moved - values.mean()) * len(rows), abs=0.02)
    assert not ours(x, np.full(30, 0.1)).any()


@pytest.mark.parametrize(
    ("length", "window", "hop", "starts"),
    [(3, 1, 1, [0, 1, 2]), (2.5, 1, 1, [0, 1, 1.5]), (0.4, 1, 1, [0]), (0.5, 0.2, 0.1, [0, 0.1, 0.2, 0.3])],
)
def test_windows_cover_the_recording(length, window, hop, starts):
    found, ends = windows.cut(length, window, hop)
    assert found.tolist() == starts and ends[-1] == length
    assert ends - found == pytest.approx(min(window, length))


def test_a_codecs_padding_makes_no_window_of_its_own():
    assert windows.cut(2.02, 1, 1)[1].tolist() == [1, 2.02]


@pytest.mark.parametrize(
    ("events", "held"),
    [
        ([(1, 2)], [1]),
        ([(0.6, 2.5)], [1, 2]),
        ([(0.9, 1.2)], [1]),
        ([(2.3, 2.3)], [2]),
        ([(0, 1.3), (1.7, 3)], [0, 1, 2]),
        ([(0, 1.3), (0.2, 1.3)], [0]),
    ],
)
def test_a_window_is_half_filled_or_holds_half_an_event(events, held):
    assert windows.holding(*windows.cut(4, 1, 1), events).tolist() == held
