import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from shda import InputError, Labeller, SVMt
from shda.labelling.labeller import members
from shda.labelling.labeller.blend import estimate_shares, weigh
from tests.labelling.labeller.problems import first, groups, mixed
from tests.problems import hide

EXCEPTIONS = {
    "check_classifiers_classes": "-1 marks an unlabelled row, and is no class",
    "check_supervised_y_no_nan": "NaN marks an unlabelled row",
    "check_classifiers_one_label": "with one class, fit can still suggest rows, but not predict",
}


def test_keeps_the_conventions_of_scikit_learn(monkeypatch):
    monkeypatch.setattr(members, "FOLDS", 2)
    results = check_estimator(Labeller(), expected_failed_checks=EXCEPTIONS, on_skip=None)
    assert {r["check_name"] for r in results if r["status"] == "xfail"} == set(EXCEPTIONS)


def test_labels_a_mixed_table_and_later_rows():
    table, y = mixed()
    table.index = table.index[::-1]
    model = Labeller().fit(table[:100], pd.Series(first(y[:100], 20), dtype="string"))
    assert model.feature_names_in_.tolist() == list(table)
    np.testing.assert_array_equal(model.transduction_, y[:100])
    np.testing.assert_allclose(
        model.predict_proba(table[20:100]).max(axis=1), model.confidence_[20:], atol=1e-3
    )
    later = model.label(table[100:].iloc[:, ::-1].assign(extra=1))
    assert later["label"].equals(pd.Series(y, table.index, dtype=later["label"].dtype)[100:])
    assert model.score(table[100:], first(y[100:], 10)) == 1


def test_the_graph_leads_where_classes_lie_together():
    angles = np.random.default_rng(0).uniform(0, 4 * np.pi, 800)
    y = np.arange(800) % 2
    X = (angles + 2)[:, None] * np.c_[np.cos(angles + np.pi * y), np.sin(angles + np.pi * y)]
    model = Labeller().fit(X, first(y, 40))
    assert model.weights_["graph"] > 0.6
    assert (model.transduction_ == y).mean() > 0.99


def test_supervised_models_lead_where_classes_cut_across_the_groups():
    X, _ = groups([100] * 4, spread=1, width=12)
    y = (X[:, -1] > 0).astype(int)
    model = Labeller().fit(X, first(y, 60))
    assert model.weights_["graph"] < 0.25
    assert (model.transduction_ == y).mean() > 0.93


def test_random_labels_bring_their_class_shares():
    X, y = groups([540, 60], spread=3)
    model = Labeller().fit(X, first(y, 60))
    assert "class shares were used" in model.notes_[0]
    assert (model.transduction_ == y).mean() > 0.88


def test_shares_are_not_taken_from_labels_of_another_mix():
    X, y = groups([100, 400], spread=1)
    model = Labeller().fit(X, np.where(y == 0, hide(y, 30), hide(y, 8)))
    assert "estimated from all rows" in model.notes_[0]
    assert (model.transduction_ == y).mean() > 0.95


def test_weights_are_those_of_the_mixture_that_made_the_labels():
    likelihoods = np.repeat(np.eye(3), [7000, 3000, 0], axis=1)
    np.testing.assert_allclose(weigh(likelihoods), [0.7, 0.3, 0], atol=1e-3)
    np.testing.assert_allclose(weigh(np.empty((3, 0))), 1 / 3)


def test_shares_move_towards_the_rows():
    probabilities = np.repeat([[0.9, 0.1], [0.1, 0.9]], [90, 10], axis=0)
    assert 0.85 < estimate_shares(probabilities, np.array([0.5, 0.5]))[0] < 0.95


class Nearest:
    """A user's semi-supervised method, without probabilities or scikit-learn."""

    def fit(self, X, y):
        assert (y == -1).any()
        self.X, self.y = X[y != -1], y[y != -1]
        return self

    def predict(self, X):
        return self.y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]


@pytest.mark.parametrize(
    ("method", "supervised"),
    [(SVMt(), False), (LabelSpreading(gamma=1), False), (Nearest(), False), (SVC(), True)],
)
def test_runs_any_kind_of_method(method, supervised):
    X, y = groups([30, 30, 30])
    model = Labeller(method).fit(X, hide(y, 5))
    np.testing.assert_array_equal(model.transduction_, y)
    np.testing.assert_array_equal(model.predict(X), y)
    assert model.confidence_.mean() > 0.9
    assert any("only the labelled rows" in note for note in model.notes_) == supervised


def test_an_ordinary_classifier_gives_its_own_probabilities():
    X, y = groups([60, 60], spread=2, width=40)
    model = Labeller(LogisticRegression()).fit(X, first(y, 30))
    expected = LogisticRegression().fit(X[:30], y[:30]).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-6)


class SourceReader(BaseEstimator):
    def fit(self, X, y, X_source=None, y_source=None):
        self.transduction_ = np.where(y == -1, 0, y)
        SourceReader.source = X_source, y_source
        return self


def test_a_source_is_encoded_on_its_own_or_said_to_be_unused():
    table, y = mixed(60)
    source = {"X_source": pd.DataFrame({"a": [*"uvwu"]}), "y_source": ["cat", "bee", "ant", "cat"]}
    Labeller(SourceReader()).fit(table, first(y, 12), **source)
    X_source, y_source = SourceReader.source
    assert (X_source.shape, y_source.tolist()) == ((4, 3), [2, 1, 0, 2])
    assert "played no part" in Labeller(SVMt()).fit(table, first(y, 12), **source).notes_[0]


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"y": [0, 1]}, "one label for each of 20 rows"),
        ({}, {"y": np.linspace(0, 1, 20)}, "continuous"),
        ({}, {"suggested": [3, 4]}, "True or False"),
        ({}, {"X_source": np.eye(2)}, "together"),
        ({}, {"X": np.ones((20, 2))}, "constant"),
        ({"ignore": ["nmber"]}, {}, "lacks the column 'nmber'"),
        ({"method": KNeighborsClassifier(30)}, {}, "KNeighborsClassifier failed"),
        ({"method": SVC}, {}, "must be an estimator"),
    ],
)
def test_names_what_is_wrong_with_the_arguments(settings, arguments, message):
    X, y = groups([10, 10])
    with pytest.raises(InputError, match=message):
        Labeller(**settings).fit(**({"X": X, "y": y} | arguments))


def test_a_refit_without_labels_forgets_the_earlier_model():
    X, y = groups([10, 10])
    model = Labeller().fit(X, y).fit(X)
    assert not hasattr(model, "transduction_")
    with pytest.raises(InputError, match="two classes"):
        model.predict(X)
