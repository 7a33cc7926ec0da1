import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.universal import STANDARD_SPLIT, TASKS, run, shuffled_orders, standard_order
from shda.data.digits import digits
from shda.universal import OpenPrototypes, open_prototypes
from shda.universal.open_prototypes import otsu_means, rejection_threshold
from tests.problems import blobs


def test_otsu_means():
    assert otsu_means(np.array([9, 1, 2, 8, 3])) == (2, 8.5)


@pytest.mark.parametrize(
    ("scores", "threshold"),
    [
        ([0.25, 0.75], 0.5),  # Half are near chance: Otsu's cut.
        ([0.55, 0.75], 0.2),  # None is: the chance level.
        ([0.25] + [0.75] * 7, 0.35),  # An eighth are: half way between.
        ([0.2, 0.3], 0.4),  # All are: above both groups.
        ([0.5] + [1.0] * 99, 0.6),  # Perfect matches leave no doubt about one stray row.
    ],
)
def test_threshold(scores, threshold):
    assert rejection_threshold(np.array(scores), chance=0.2) == pytest.approx(threshold)


@pytest.mark.parametrize(("width", "per_class"), [(200, 30), (24, 4), (10, 30)])
@pytest.mark.parametrize(
    "split", [(4, 3, 3), (10, 0, 0), (5, 5, 0), (0, 5, 5), (9, 0, 1), (1, 1, 1)]
)
def test_every_kind_of_split(width, per_class, split):
    X, y = blobs([2 * per_class] * 10, width, spread=0.2)
    X, y = X[np.argsort(y)], np.sort(y)
    common, known, used = np.cumsum(split)
    half = np.arange(len(y)) % 2 == 0
    source, target = half & (y < known), ~half & ((y < common) | ((y >= known) & (y < used)))
    model = OpenPrototypes().fit(X[target] + 0.05, X_source=X[source], y_source=y[source])
    assert (model.transduction_ == np.where(y < common, y, -1)[target]).mean() > 0.97


def test_an_unknown_class_behind_a_known_one_in_the_plane():
    y = np.tile([0, 1, 2], 40)
    X = np.array([[0, 0], [8, 0], [20, 0]])[y] + np.random.default_rng(0).normal(size=(120, 2))
    source = (y < 2) & (np.arange(120) < 60)
    model = OpenPrototypes().fit(X[60:], X_source=X[source], y_source=y[source])
    assert (model.transduction_ == np.where(y < 2, y, -1)[60:]).mean() > 0.95


def test_a_large_target_is_sampled_and_predicted_in_blocks(monkeypatch):
    monkeypatch.setattr(open_prototypes, "GRAPH_ROWS", 60)
    monkeypatch.setattr(open_prototypes, "ROWS_PER_BLOCK", 70)
    X, y = blobs([60] * 4, width=24, spread=0.2)
    model = OpenPrototypes().fit(X, X_source=X[y < 3], y_source=y[y < 3])
    np.testing.assert_array_equal(model.transduction_, np.where(y < 3, y, -1))


@pytest.mark.filterwarnings("error")
@given(arrays(float, st.tuples(st.integers(3, 9), st.integers(1, 30)), elements=st.integers(-2, 2)))
def test_degenerate_rows_give_finite_scores(X):
    model = OpenPrototypes().fit(X[2:], X_source=X[:2], y_source=[0, 1])
    assert (np.abs(model.score_samples(X)) <= 1.0001).all()


@pytest.mark.slow
def test_office31(real_data):
    def mean(metric, orders, split):
        return np.mean([run(OpenPrototypes(), t, o, split)[metric] for o in orders for t in TASKS])

    assert mean("h_score", [standard_order()], STANDARD_SPLIT) >= 92.5
    assert mean("h_score", shuffled_orders(range(10)), STANDARD_SPLIT) >= 82
    assert mean("rejected", [standard_order()], (31, 0, 0)) < 5
    assert mean("rejected", [standard_order()], (10, 21, 0)) < 5


def test_an_offset_between_the_domains_does_not_reject_everything():
    source, target = digits("faded"), digits("pixels")
    known, rows = np.flatnonzero(source.y[:400] < 7), 400 + np.flatnonzero(target.y[400:] < 4)[:80]
    model = OpenPrototypes().fit(target.X[rows], X_source=source.X[known], y_source=source.y[known])
    assert (model.transduction_ == target.y[rows]).mean() > 0.5
