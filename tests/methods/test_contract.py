"""What every estimator in the registry promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import shda
from shda import InputError, Run, fit_many
from shda.registry import METHODS
from tests.awkward import CASES
from tests.methods.quick import quick
from tests.problems import blobs, hide

X, TRUTH = blobs()
Y = hide(TRUTH)
SOURCE = blobs(seed=1)


@pytest.fixture(params=METHODS)
def model(request):
    return quick(request.param)


def test_the_registry_describes_each_class():
    for method in METHODS.values():
        estimator = getattr(shda, method.class_name)
        assert estimator.uses_source == method.uses_source
        assert ("device" in estimator().get_params()) == method.neural


def test_learns_predicts_new_rows_clones_and_pickles(model):
    arguments = [X[:45].copy(), Y[:45].copy(), *(array.copy() for array in SOURCE)]
    for array in arguments:
        array.flags.writeable = False
    assert model.fit(*arguments) is model
    assert model.classes_.tolist() == [0, 1, 2]
    assert (model.transduction_ == TRUTH[:45]).mean() > 0.9
    assert (model.transduction_ == Y[:45])[Y[:45] >= 0].all()
    assert (model.predict(X[45:]) == TRUTH[45:]).mean() > 0.9
    assert model.predict(X[50:51]) == model.predict(X)[50]
    assert (pickle.loads(pickle.dumps(model)).predict(X) == model.predict(X)).all()
    twin = clone(model).fit(sparse.csr_array(X[:45]), list(Y[:45]), *SOURCE)
    assert (twin.transduction_ == model.transduction_).all()
    if hasattr(model, "predict_proba"):
        probabilities = model.predict_proba(np.vstack([X, 0 * X[:1], 1e6 * X[:1]]))
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        assert (probabilities[:60].argmax(axis=1) == model.predict(X)).all()
        np.testing.assert_allclose(twin.predict_proba(X), probabilities[:60], atol=1e-4)


@pytest.mark.parametrize("names", [["猫", "NA", "007"], [30, 1, 7]])
def test_labels_come_back_unchanged(model, names):
    y = [names[code] if code >= 0 else -1 for code in Y]
    model.fit(X, y, SOURCE[0], np.array(names)[SOURCE[1]])
    assert model.classes_.tolist() == sorted(names)
    assert (model.transduction_ == np.array(names)[TRUTH]).mean() > 0.9
    assert set(model.predict(X).tolist()) == set(names)


@pytest.mark.parametrize("name", CASES)
def test_awkward_shapes(model, name):
    X, y, X_source, y_source, truth = CASES[name]
    if isinstance(model, shda.HoCN) and X_source is not None and X_source.shape[1] != X.shape[1]:
        with pytest.raises(InputError, match="shares one projector"):
            model.fit(X, y, X_source, y_source)
        return
    predicted = model.fit(X, y, X_source, y_source).predict(X)
    assert (predicted == model.transduction_)[y == -1].all()
    assert (model.transduction_ == truth).mean() >= 0.7


def test_many_runs_equal_single_fits(model):
    runs = [Run(X, hide(TRUTH, n), *blobs([5 * n] * 3, seed=n), random_state=n) for n in (2, 3)]
    for run, fitted in zip(runs, fit_many(model, runs), strict=True):
        [single] = fit_many(model, [run])
        assert (fitted.transduction_ == single.transduction_).all()


def with_nan(X):
    X = X.copy()
    X[4, 2] = np.nan
    return X


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((with_nan(X), Y), "NaN, first at row 4, column 2"),
        ((X, np.where(TRUTH == 0, 1, -1)), r"recode the classes \{-1, \+1\}"),
        ((X, np.full(60, -1)), "at least two classes"),
        ((X, Y[:-1]), "one label for each of 60 rows"),
        ((np.ones((20_000, 2)), np.arange(20_000)), "at most 1,000 classes"),
        ((X, X[:, 0]), "continuous"),
        ((X[:, 0], Y), "matrix of numbers"),
        ((sparse.csr_array((60, 10**8)), Y), "past the limit"),
    ],
)
def test_bad_targets_are_explained(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.fit(*arguments)


@pytest.mark.parametrize(
    ("y", "source", "message"),
    [
        (np.where(Y == 2, -1, Y), SOURCE, r"source classes \[2\] have no labelled row"),
        (Y, (SOURCE[0], SOURCE[1] % 2), r"target classes \[2\] have no row in the source"),
        (Y, (with_nan(SOURCE[0]), SOURCE[1]), "X_source contains NaN"),
        (Y, (SOURCE[0], None), "together"),
    ],
)
def test_bad_sources_are_explained_or_ignored(model, y, source, message):
    if model.uses_source:
        with pytest.raises(InputError, match=message):
            model.fit(X, y, *source)
    else:
        assert (model.fit(X, y, *source).predict(X) == clone(model).fit(X, y).predict(X)).all()


def test_predict_checks_its_rows(model):
    with pytest.raises(NotFittedError):
        model.predict(X)
    table = pd.DataFrame(X).add_prefix("x")
    model.fit(table, Y, *SOURCE)
    with pytest.raises(InputError, match="is expecting 12 features"):
        model.predict(X[:, :9])
    with pytest.raises(InputError, match="columns of X differ"):
        model.predict(table.iloc[:, ::-1])


def test_input_past_the_limit_is_refused(model):
    with pytest.raises(InputError, match=f"at most {model.max_width:,} features"):
        wide = np.ones((2, model.max_width + 1), dtype=np.float32)
        model.fit(wide, [0, 1], wide, [0, 1])
    rows = model.max_rows + 1
    with pytest.raises(InputError, match=f"at most {model.max_rows:,} rows.*(Graph|sample)"):
        model.fit(np.ones((rows, 1), dtype=np.float32), np.arange(rows) % 2)


def test_bad_settings_are_named():
    with pytest.raises(InputError, match="steps must be a whole number of at least 1"):
        shda.STN(steps=0).fit(X, Y)
    with pytest.raises(InputError, match="C must be a number that is not negative"):
        shda.SVMt(C=-1).fit(X, Y)
