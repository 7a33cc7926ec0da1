import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.decomposition import PCA
from sklearn.svm import NuSVC

from shda import CDLS, InputError, fit_many
from shda.methods.cdls import (
    ClassTotals,
    fit_map,
    frank_wolfe,
    landmark_gradient,
    nu_svm,
    principal_subspace,
)
from tests import reference as authors
from tests.awkward import CASES, check_learns
from tests.problems import blobs, hide


@pytest.mark.parametrize("case", CASES)
def test_learns_on_awkward_shapes(case):
    check_learns(CDLS(), case)


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_subspace_is_pca_without_centring_the_projection(shape):
    X = 1 + np.random.default_rng(0).standard_normal(shape)
    directions, Z = principal_subspace(X, 4)
    assert np.allclose(np.abs(PCA(4).fit(X).components_ @ directions), np.eye(4))
    assert np.allclose(Z, X @ directions)
    assert principal_subspace(X, 100)[0].shape[1] == min(shape[0] - 1, shape[1])


def test_map_is_a_stationary_point_of_the_objective_summed_pair_by_pair():
    rng = np.random.default_rng(0)
    (X, y), (Z, y_target) = blobs((4, 6, 5), 5), blobs((5, 7, 4), 3, seed=1)
    labelled = hide(y_target, 2) >= 0
    alpha, beta = rng.random(len(X)), np.where(labelled, 1, rng.random(len(Z)))

    def objective(flat):
        P = X @ flat.reshape(5, 3)
        total = np.sum((alpha @ P / alpha.sum() - beta @ Z / beta.sum()) ** 2) + flat @ flat / 2
        for c in range(3):
            p, a, z, b = P[y == c], alpha[y == c], Z[y_target == c], beta[y_target == c]
            total += np.sum((a @ p / a.sum() - b @ z / b.sum()) ** 2)
            n_pairs = a.sum() * b.sum() + 2 * (b.sum() - 2)
            total += a @ ((p[:, None] - z) ** 2).sum(axis=2) @ b / n_pairs
        return total

    target = ClassTotals.of(Z, y_target, 3, beta)
    A = fit_map(X, y, alpha, np.full((3, 1), 2), target, beta @ Z / beta.sum(), 0.5)
    assert np.abs(approx_fprime(A.ravel(), objective)).max() < 1e-3


def test_landmark_gradient_is_that_of_the_authors_programme():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(4), [3, 4, 5, 2])
    rows, known = rng.standard_normal((14, 3)), rng.standard_normal((2, 3))
    n_known = np.array([1, 2])
    a_c, b_c = np.array([1.5, 2]), np.array([2.5, 1])
    w_c, e_c = n_known + b_c, 1 / (a_c * b_c + b_c * n_known + n_known * a_c)
    a, w = a_c.sum(), w_c.sum()

    def programme(weights):
        sums = np.array([(weights * (groups == g)) @ rows for g in range(4)])
        norms = np.bincount(groups, weights * (rows**2).sum(axis=1))
        u_c, v_c = sums[:2], sums[2:]
        u, v, ell = u_c.sum(axis=0), v_c.sum(axis=0), known.sum(axis=0)
        return (
            u @ u / (2 * a**2)
            + (v @ v / 2 - u @ (v + ell)) / (a * w)
            + v @ ell / w**2
            + np.sum((u_c / a_c[:, None] - (v_c + known) / w_c[:, None]) ** 2) / 2
            - e_c @ (u_c * v_c + u_c * known + v_c * known).sum(axis=1)
            + (w * e_c @ norms[:2] + (3 + a) * e_c @ norms[2:]) / 2
        )

    weights = rng.random(14)
    gradient = landmark_gradient(rows, groups, ClassTotals(known, n_known[:, None]), 0.5)
    assert np.allclose(gradient(weights), approx_fprime(weights, programme), atol=1e-5)


def test_frank_wolfe_takes_the_cheapest_half_under_a_linear_cost():
    costs = np.array([3.0, 9, 1, 2, 4])
    weights = frank_wolfe(lambda _: costs, np.array([0, 2, 0, 0, 2]), 0.5)
    assert weights.tolist() == [0, 0, 1, 0.5, 1]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=20), st.floats(0.05, 1))
def test_frank_wolfe_stays_feasible_and_descends_an_indefinite_quadratic(groups, share):
    groups = np.array(groups)
    square = np.random.default_rng(0).standard_normal((len(groups),) * 2)
    square += square.T
    weights = frank_wolfe(square.dot, groups, share)
    assert weights.min() >= 0 and weights.max() <= 1 + 1e-12
    assert np.allclose(np.bincount(groups, weights), share * np.bincount(groups))
    assert weights @ square @ weights <= share**2 * square.sum() + 1e-9


@pytest.mark.parametrize("gram_rows", [0, 1000])
@pytest.mark.parametrize("counts", [(20, 20), (20, 15, 25)])
def test_hyperplanes_are_scikit_learns(counts, gram_rows, monkeypatch):
    monkeypatch.setattr(nu_svm, "MAX_GRAM_ROWS", gram_rows)
    X, y = blobs(counts)
    weights = np.random.default_rng(0).uniform(0.5, 1, len(y))
    ours, theirs = nu_svm.LinearNuSVM(X, y, weights, 0.5), NuSVC(kernel="linear").fit(X, y, weights)
    assert np.allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert np.allclose(ours.intercept_, theirs.intercept_, atol=1e-4)


@pytest.mark.parametrize("setting", [{"nu": 1}, {"landmark_share": 0}, {"ridge": 0}])
def test_refuses_bad_settings(setting):
    X, y = blobs()
    with pytest.raises(InputError, match=next(iter(setting))):
        CDLS(**setting).fit(X, hide(y))


def test_says_why_identical_rows_cannot_be_fitted():
    with pytest.raises(InputError, match="the same once scaled"):
        CDLS().fit(np.ones((4, 3)), [0, 1, -1, -1])


@pytest.mark.parametrize("task", authors.TASKS, ids="-".join)
def test_labels_agree_with_the_authors(task, reference):
    runs = authors.runs(*task)
    assert authors.agreement("cdls", *task, fit_many(CDLS(), runs), runs) >= 98
