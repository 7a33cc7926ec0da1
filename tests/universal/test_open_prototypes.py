import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks import universal as benchmark
from shda.analysis.open_set import mark_unknown
from shda.core.arrays import unit_rows
from shda.data.digits import digits
from shda.errors import InputError
from shda.universal import OpenPrototypes, open_prototypes
from shda.universal.open_prototypes.constants import Constants
from shda.universal.open_prototypes.overlap import cheapest_cut, segregation
from shda.universal.open_prototypes.prototypes import prototypes, rejection_threshold
from tests.problems import blobs

ROUND = Constants(cautious=0.2, bold=0.6, doubt=0.4, evidence=0.2, false_alarm_cost=3)


@pytest.mark.parametrize(
    ("scores", "source", "threshold"),
    [
        ([0.1] * 5 + [0.8] * 5, [0.7], 0.1 + 0.6 * 0.7),  # Many are in doubt: bold.
        ([0.4] * 5 + [0.8] * 5, [0.7], 0.1 + 0.2 * 0.7),  # None is: cautious.
        ([0.1] * 1 + [0.8] * 9, [0.7], 0.1 + 0.4 * 0.7),  # A tenth are: half way between.
        ([0.1, 0.2], [0.7], 0.1 + 0.6 * 0.6),  # All are: the source says how known rows score.
        ([0.1] * 5 + [0.8] * 5, [0.2, 0.2, 0.9], 0.2),  # The source's own rows score low.
    ],
)
def test_the_threshold_between_shifted_domains(scores, source, threshold):
    assert rejection_threshold(np.array(scores), 0.1, np.array(source), ROUND) == pytest.approx(
        threshold
    )


def test_a_prototype_leans_to_rare_rows_and_a_loose_class_has_a_longer_one():
    cosines = np.array([0.3, 0.1, 0.6, 0.6])
    found = prototypes(np.eye(4), np.array([0, 0, 1, 1]), cosines, Constants())
    directions = unit_rows(np.array([[1, 3, 0, 0], [0, 0, 1, 1]]))
    np.testing.assert_allclose(found, directions * np.sqrt([[0.4 / 0.2], [0.4 / 0.6]]), rtol=1e-6)


@pytest.mark.parametrize("neighbours", [0, 2.5, "ten"])
def test_neighbours_are_a_count_or_none(neighbours):
    X, y = blobs([5, 5], width=4)
    with pytest.raises(InputError, match="neighbours must be a whole number"):
        OpenPrototypes(neighbours=neighbours).fit(X, X_source=X, y_source=y)


def test_the_threshold_between_overlapping_domains():
    def cut(scores, known, weights=1.0):
        known = np.array(known, float)
        return cheapest_cut(np.array(scores), known, weights * np.ones(len(known)), ROUND)

    known = [3, *[10] * 9]
    assert cut([10], known) == 5  # Nothing stands out.
    assert cut([1, 1, 4, 10], known) == 5  # Half the median is the most.
    assert cut([1, 1, 4, 10], [3, 3, 10, 10, 10]) == 2.5  # Rejecting 4 costs too many known rows,
    assert cut([1, 1, 4, 10], [3, 3, 10, 10, 10], np.array([0, 0, 1, 1, 1])) == 5  # if they count.


def test_segregation_sees_a_shift_and_not_private_classes():
    X, y = blobs([200] * 3, width=24)
    source, target = X[:300][y[:300] != 0], X[300:][y[300:] != 2]
    assert segregation(unit_rows(target), unit_rows(source)) < 0.03
    assert segregation(unit_rows(target + 0.4), unit_rows(source)) > 2 * ROUND.segregation


@pytest.mark.parametrize(("width", "per_class"), [(200, 30), (24, 4), (10, 30)])
@pytest.mark.parametrize(
    "split", [(4, 3, 3), (10, 0, 0), (5, 5, 0), (0, 5, 5), (9, 0, 1), (1, 1, 1)]
)
def test_every_kind_of_split(width, per_class, split):
    X, y, X_source, y_source = benchmark.clusters(width, split, per_class)
    model = OpenPrototypes().fit(X, X_source=X_source, y_source=y_source)
    assert (model.transduction_ == mark_unknown(y, y_source)).mean() > 0.97


def test_without_a_shift_a_class_may_have_any_shape():
    rng, y = np.random.default_rng(0), np.tile([0, 1, 2], 300)
    angles = rng.uniform(0, 2 * np.pi, len(y))
    rings = np.array([1, 5, 3])[y, None] * np.c_[np.cos(angles), np.sin(angles)]
    source = (y < 2) & (np.arange(len(y)) < 450)
    model = OpenPrototypes().fit(rings[450:], X_source=rings[source], y_source=y[source])
    assert model.rule_ == "overlap"
    assert (model.transduction_ == mark_unknown(y[450:], [0, 1])).mean() > 0.95
    np.testing.assert_array_equal(model.predict(rings[450:]), model.transduction_)


def test_many_equal_rows_and_other_class_shares_are_no_sign_of_a_new_class():
    y_source, y = np.repeat([0, 1, 2], [200, 30, 100]), np.repeat([0, 1, 3], [30, 200, 50])
    patterns = np.eye(20)
    model = OpenPrototypes().fit(patterns[y], X_source=patterns[y_source], y_source=y_source)
    np.testing.assert_array_equal(model.transduction_, mark_unknown(y, y_source))


def test_constant_columns_do_not_count_as_features():
    def scores(extra):
        X, X_source = (
            np.c_[rows, np.full((len(rows), extra), 7)] for rows in (narrow.X, narrow.X_source)
        )
        return OpenPrototypes().fit(X, X_source=X_source, y_source=narrow.y_source).score_samples(X)

    narrow = benchmark.clusters(10, (4, 3, 3))
    np.testing.assert_allclose(scores(20), scores(0), atol=1e-4)


def test_an_unknown_class_behind_a_known_one_in_the_plane():
    y = np.tile([0, 1, 2], 40)
    X = np.array([[0, 0], [8, 0], [20, 0]])[y] + np.random.default_rng(0).normal(size=(120, 2))
    source = (y < 2) & (np.arange(120) < 60)
    model = OpenPrototypes().fit(X[60:], X_source=X[source], y_source=y[source])
    assert (model.transduction_ == np.where(y < 2, y, -1)[60:]).mean() > 0.95


@pytest.mark.parametrize(("limit", "rule"), [(-1, "prototypes"), (2, "overlap")])
def test_large_domains_are_sampled_and_predicted_in_blocks(monkeypatch, limit, rule):
    monkeypatch.setattr(OpenPrototypes, "constants", Constants(segregation=limit))
    monkeypatch.setattr(open_prototypes, "GRAPH_ROWS", 120)
    monkeypatch.setattr(open_prototypes, "ROWS_PER_BLOCK", 70)
    X, y = blobs([60] * 4, width=24, spread=0.2)
    model = OpenPrototypes().fit(X, X_source=X[y < 3], y_source=y[y < 3])
    assert model.rule_ == rule
    np.testing.assert_array_equal(model.transduction_, np.where(y < 3, y, -1))


@pytest.mark.filterwarnings("error")
@given(arrays(float, st.tuples(st.integers(3, 9), st.integers(1, 30)), elements=st.integers(-2, 2)))
def test_degenerate_rows_give_finite_scores(X):
    model = OpenPrototypes().fit(X[2:], X_source=X[:2], y_source=[0, 1])
    assert (np.abs(model.score_samples(X)) <= 1.0001).all()


@pytest.mark.slow
def test_office31(real_data):
    def mean(orders, split):
        problems = (benchmark.shifted(task, o, split) for task in benchmark.TASKS for o in orders)
        return np.mean([benchmark.run(OpenPrototypes(), problem).main for problem in problems])

    standard = [benchmark.standard_order()]
    assert mean(standard, (10, 10, 11)) >= 93
    for split, least in {(10, 10, 11): 85, (10, 18, 3): 75, (20, 8, 3): 75}.items():
        assert mean(benchmark.shuffled_orders(range(10)), split) >= least
    assert mean(standard, (31, 0, 0)) < 5
    assert mean(standard, (10, 21, 0)) < 5


@pytest.mark.parametrize("name", ["soybean", "ecoli"])
def test_tables_score_above_the_nearest_neighbour_rule(real_data, name):
    ours, theirs = (
        np.mean([benchmark.run(model, benchmark.halved(name, t, 0.3)).h_score for t in range(3)])
        for model in (OpenPrototypes(), benchmark.NearestNeighbourRule())
    )
    assert ours > theirs


def test_an_offset_between_the_domains_does_not_reject_everything():
    source, target = digits("faded"), digits("pixels")
    known, rows = np.flatnonzero(source.y[:400] < 7), 400 + np.flatnonzero(target.y[400:] < 4)[:80]
    model = OpenPrototypes().fit(target.X[rows], X_source=source.X[known], y_source=source.y[known])
    assert (model.transduction_ == target.y[rows]).mean() > 0.5
