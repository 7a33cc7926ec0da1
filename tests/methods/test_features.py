"""Columns that would swamp a row or be erased with its length, in both kinds of method."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import shda
from shda import InputError
from shda.core.columns import centred
from shda.methods import cdls, shfa
from shda.registry import METHODS, UNIVERSAL_METHODS
from tests import reference
from tests.methods.quick import quick
from tests.problems import blobs, hide

X, TRUTH = blobs()
Y, (XS, YS) = hide(TRUTH), blobs(seed=1)
SCALING = [key for key, method in METHODS.items() if key != "graph_self_training"]


def beside(rows, column):
    return np.column_stack([rows, np.broadcast_to(column, len(rows))])


@pytest.mark.parametrize("key", METHODS)
def test_constant_and_nearly_constant_columns_do_no_harm(key):
    # GraphSelfTraining may bring columns to one range, so to it the year would be a feature.
    years = 2023 + np.arange(len(X)) % (2 if key in SCALING else 1)
    target, source = beside(beside(X + 300, 2024), years), beside(beside(XS, -7e8), 5)
    model = quick(key).fit(target, Y, source, YS)
    assert (model.transduction_ == TRUTH).mean() > 0.9
    assert (model.predict(target) == model.transduction_)[Y < 0].all()
    if key in SCALING:
        target[:, -2] = 0
        assert (model.predict(target) == model.transduction_)[Y < 0].all()


@pytest.mark.parametrize("key", UNIVERSAL_METHODS)
def test_a_constant_column_changes_no_universal_score(key):
    model = UNIVERSAL_METHODS[key].load()()
    settings = {"steps": 5, "random_state": 0, "discriminator_width": 8}
    model.set_params(**{name: settings[name] for name in settings.keys() & model.get_params()})

    def scores(in_source, in_target, later):
        fitted = clone(model).fit(beside(X[:30], in_target), None, beside(X, in_source), TRUTH)
        return fitted.score_samples(beside(X, later))

    np.testing.assert_allclose(scores(2023, 2024, 2025), scores(0, 0, 0), atol=1e-6)


@given(st.floats(100, 1e9), st.floats(-3, 3))
def test_domains_that_share_features_keep_a_small_gap(offset, gap):
    (source, *_), (target, *_) = centred(X + offset, X + offset + gap)
    assert np.abs(source).max() < 10
    np.testing.assert_allclose(target - source, gap, atol=1e-5)


def test_ordinary_features_are_left_alone():
    for rows in (X, np.maximum(X, 0), np.eye(3), beside(X, 0), X + 5):
        assert centred(rows)[0][0] is rows


@pytest.mark.parametrize("name", [*reference.TASKS[0], "nuswide_text", "office31_dslr"])
def test_the_papers_features_are_left_alone(name, real_data):
    rows = reference.load(name)[0]
    assert centred(rows)[0][0] is rows


LENGTH = 1 + 3 * TRUTH[:, None] + X[:, :1] / 10
ERASED = [LENGTH, LENGTH - 4, LENGTH * [1, 2.54], beside(LENGTH, 9), np.ones((60, 3))]


@pytest.mark.parametrize("key", SCALING)
def test_rows_that_differ_only_in_length_are_refused(key):
    for rows in ERASED:
        with pytest.raises(InputError, match="^X has .* the same once scaled to length 1"):
            quick(key).fit(rows, Y)


def test_such_a_source_is_refused_too_but_a_binary_feature_is_not():
    with pytest.raises(InputError, match="^X_source has 1 feature"):
        shda.DDACL().fit(X, Y, LENGTH, TRUTH)
    two = TRUTH % 2
    assert (shda.NNt(random_state=0).fit(two[:, None], hide(two)).transduction_ == two).all()


@pytest.mark.parametrize(
    ("key", "module", "name", "value"),
    [
        ("shfa", shfa.squared_hinge, "MAX_NEWTON_STEPS", 1),
        ("shfa", shfa, "MAX_MIXTURE_STEPS", 1),
        ("cdls", cdls, "cg", lambda *given, cg=cdls.cg, **more: cg(*given, **more, maxiter=1)),
    ],
)
@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_a_solver_warns_only_if_it_runs_out_of_steps(key, module, name, value, monkeypatch):
    quick(key).fit(X, Y, XS, YS)
    monkeypatch.setattr(module, name, value)
    with pytest.warns(ConvergenceWarning, match=f"{key.upper()}.*did not converge"):
        quick(key).fit(X, Y, XS, YS)
