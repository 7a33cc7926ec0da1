import numpy as np
import pytest
from scipy.stats import binomtest

from shda import Labeller
from shda.labelling.labeller.members import Task, draw_folds
from shda.labelling.labeller.sampling import Interval, Sample, find_interval
from shda.labelling.labeller.validation import Suspect, find_suspects, validate
from tests.labelling.labeller.problems import first, groups
from tests.problems import hide


@pytest.mark.parametrize("labels", [None, [None] * 300])
def test_without_labels_it_suggests_a_row_of_each_group(labels):
    X, y = groups([150, 80, 40, 30])
    assert set(y[Labeller().fit(X, labels).suggest(4)]) == {0, 1, 2, 3}


@pytest.mark.parametrize("known", [1, 3])
def test_a_class_without_labels_is_suggested_first(known):
    X, y = groups([100] * known + [10])
    model = Labeller().fit(X, np.where(y < known, hide(y, 5), -1))
    assert y[model.suggest(1)] == [known]


def test_suggests_no_labelled_row_and_no_copy():
    X = np.tile(groups([3, 3])[0], (10, 1))
    rows = Labeller().fit(X, first(np.arange(60), 2)).suggest(10)
    assert sorted(rows % 6) == [2, 3, 4, 5]


def test_names_a_wrong_label_and_rows_unlike_any_class():
    X, y = groups([100, 100, 100, 10])
    given = np.where(y < 3, hide(y, 10), -1)
    slip = int(np.flatnonzero(given == 0)[0])
    given[slip] = 1
    model = Labeller().fit(X, given)
    assert model.suspects_ == [Suspect(slip, 0)]
    assert model.transduction_[slip] == 1
    assert model.outliers_[y == 3].all()
    assert model.outliers_[y < 3].mean() < 0.03
    assert model.label(X[y == 3])["outlier"].all()


def task_of(y):
    return Task(np.empty((len(y), 0)), y, None, draw_folds(y, np.random.default_rng(0)), 0)


def test_a_model_that_is_often_wrong_accuses_few():
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.full(10, 0.3), 200)
    task = task_of(rng.multinomial(1, probabilities).argmax(axis=1))
    assert len(find_suspects(task, probabilities[task.held], np.arange(10))) <= 3


def test_every_label_with_a_classmate_is_held_out_once():
    y = np.repeat([-1, 0, 1, 2], [20, 7, 2, 1])
    task = task_of(y)
    assert sorted(task.held) == list(range(29))
    assert all(set(task.without(fold)) == {-1, 0, 1, 2} for fold in task.folds)


def test_the_figures_of_a_known_validation():
    y = np.repeat([0, 1, 2], [12, 8, 1])
    task, ours = task_of(y), np.where(np.arange(21) < 3, 1, y)
    baselines = {"zero": np.eye(3)[0 * y][task.held], "one": np.eye(3)[0 * y + 1][task.held]}
    found = validate(task, np.eye(3)[ours][task.held], baselines, Interval(None, ""))
    assert (found.n_rows, found.accuracy) == (20, 0.85)
    assert found.baselines == {"zero": 0.6, "one": 0.4}
    assert (found.best_baseline, found.majority_share) == ("zero", 0.6)
    assert found.p_value == pytest.approx(2 * (1 + 11 + 55 + 165) / 2**11)
    np.testing.assert_array_equal(found.recall, [0.75, 1, np.nan])


@pytest.mark.parametrize(
    ("random", "shares", "counts", "checked"),
    [(True, [1, 0, 0], (17, 20), 20 / 21), (False, [0.9, 0, 0.1], (9, 12), 0.9)],
)
def test_the_interval_is_for_the_mix_of_the_rows(random, shares, counts, checked):
    y = np.repeat([0, 1, 2], [12, 8, 1])
    task, ours = task_of(y), np.eye(3)[np.where(np.arange(21) < 3, 1, y)]
    found = find_interval(task, ours[task.held], y >= 0, Sample(True, random), np.array(shares))
    low, high = binomtest(*counts).proportion_ci(method="wilson")
    assert found.ends == pytest.approx((checked * low, high), abs=1e-4)


def test_meaningless_labels_validate_at_chance():
    X, y = groups([150, 150])
    model = Labeller().fit(X, first(np.random.default_rng(0).permutation(y), 100))
    assert model.validation_.interval[0] < 0.5 < model.validation_.interval[1]
    assert model.confidence_[100:].mean() < 0.65


def test_one_label_per_class_is_not_validated():
    X, y = groups([20, 20])
    model = Labeller().fit(X, hide(y, 1))
    assert model.validation_ is None
    np.testing.assert_array_equal(model.transduction_, y)


def test_suggested_rows_stay_out_of_the_interval():
    X, y = groups([200, 200], spread=1.5)
    suggested = np.isin(np.arange(400), Labeller().fit(X).suggest(30))
    for mark in (None, suggested):
        model = Labeller().fit(X, np.where(suggested, y, -1), suggested=mark)
        assert model.validation_.interval is None
        assert "suggested" in model.validation_.caveat
    at_random = ~suggested & (np.arange(400) < 40)
    model = Labeller().fit(X, np.where(suggested | at_random, y, -1), suggested=suggested)
    low, high = model.validation_.interval
    assert low < (model.transduction_ == y).mean() < high
    assert f"the {at_random.sum()} labels" in model.validation_.caveat
