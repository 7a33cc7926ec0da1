import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, rosen, rosen_der
from scipy.special import log_softmax

from shda import DDACL, InputError, fit_many
from shda.methods import ddacl
from shda.methods.ddacl import Side, mean_terms, means_of, objective, separation_limit, unpack
from shda.methods.lbfgs import minimise
from tests import reference as authors
from tests.awkward import CASES, check_learns
from tests.problems import blobs, hide

DOMAINS = [blobs((4, 6, 5), 5), blobs((5, 7, 4), 6, seed=1)]
SIDES = [Side(X, y, means_of(X, y, 3)) for X, y in DOMAINS]
ALIGNING, SEPARATING = mean_terms(*(np.bincount(y) for _, y in DOMAINS))


@pytest.mark.parametrize("case", CASES)
def test_learns_on_awkward_shapes(case):
    check_learns(DDACL(random_state=0), case)


def test_objective_and_gradient_match_the_form_with_full_matrices():
    shapes = [(3, 4), (3, 1), (0,), (4, 5), (4, 6)]
    (_, y_source), (_, y_target) = DOMAINS
    masks = [(y_source >= 0, y_target >= 0)] + [(y_source == c, y_target == c) for c in range(3)]
    contrasts = np.array([np.r_[s / s.sum(), t / -t.sum()] for s, t in masks])
    discrepancy = contrasts.T @ contrasts / np.linalg.norm(contrasts.T @ contrasts)

    def plain(flat):
        W, b, _, *maps = unpack(flat, shapes)
        embedded = [X @ P.T for (X, _), P in zip(DOMAINS, maps, strict=True)]
        both = np.vstack(embedded)
        total = 0.3 / 2 * np.trace(both.T @ discrepancy @ both)
        total += 0.1 / 2 * (flat @ flat - np.sum(b**2))
        for rows, (_, y) in zip(embedded, DOMAINS, strict=True):
            total -= log_softmax(rows @ W.T + b.T, axis=1)[np.arange(len(y)), y].mean()
            means = np.array([rows[y == c].mean(axis=0) for c in range(3)])
            total -= 0.2 / 2 * 1.5 * np.sum((means - means.mean(axis=0)) ** 2)
        return total

    flat = 0.3 * np.random.default_rng(0).standard_normal(59)
    value, gradient = objective(shapes, SIDES, 0.3 * ALIGNING - 0.2 * SEPARATING, 0.1, flat)
    assert value == pytest.approx(plain(flat))
    assert np.allclose(gradient, approx_fprime(flat, plain), atol=1e-5)


def test_working_in_the_span_of_the_rows_changes_nothing(monkeypatch):
    (X, y), source = blobs(width=60), blobs((5, 5, 5), 50, seed=1)
    model = DDACL(n_rounds=2, n_steps=4, random_state=0)
    reduced = model.fit(X, hide(y), *source).coef_
    monkeypatch.setattr(ddacl, "MAX_SPAN", 0)
    assert np.allclose(model.fit(X, hide(y), *source).coef_, reduced, atol=1e-3)


def test_separation_limit_is_where_the_quadratic_part_turns_indefinite():
    limit = separation_limit(SIDES, 0.3 * ALIGNING, SEPARATING, 0.1)
    means = ddacl.block_diag(*(side.means for side in SIDES))
    hessian = means.T @ (0.3 * ALIGNING - limit * SEPARATING) @ means + 0.1 * np.eye(11)
    assert np.linalg.eigvalsh(hessian)[0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("spread", "lowered"), [(0.01, True), (2, False)])
def test_separation_is_lowered_only_for_tight_classes(spread, lowered):
    X, y = blobs(spread=spread)
    model = DDACL(random_state=0).fit(X, hide(y), *blobs(spread=spread, seed=1))
    assert (model.separation_ < model.separation) == lowered
    assert np.abs(model.coef_).max() < 100


def test_lbfgs_finds_the_minimum_of_rosenbrocks_function():
    assert np.allclose(minimise(lambda x: (rosen(x), rosen_der(x)), np.zeros(4), 100), 1)


@given(st.integers(0, 1000))
def test_lbfgs_solves_a_convex_quadratic(seed):
    rng = np.random.default_rng(seed)
    scales, centre = rng.uniform(0.1, 10, 6), rng.standard_normal(6)
    found = minimise(lambda x: (scales @ (x - centre) ** 2, 2 * scales * (x - centre)), scales, 60)
    assert np.allclose(found, centre, atol=1e-4)


def test_refuses_to_run_without_weight_decay():
    X, y = blobs()
    with pytest.raises(InputError, match="weight_decay"):
        DDACL(weight_decay=0).fit(X, hide(y))


@pytest.mark.parametrize("task", authors.TASKS, ids="-".join)
def test_labels_agree_with_the_authors(task, reference):
    runs = authors.runs(*task)
    assert authors.agreement("ddacl", *task, fit_many(DDACL(), runs), runs) >= 93
