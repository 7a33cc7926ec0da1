from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag, cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from shda import SHFA, InputError, Run, fit_many
from shda.core.problem import Problem
from shda.methods import shfa
from shda.methods.shfa.kernels import Kernels, Spectrum
from shda.methods.shfa.mixture import WorkingSet
from shda.methods.shfa.squared_hinge import Hessians, solve
from tests import reference as authors
from tests.awkward import CASES, check_learns
from tests.problems import blobs, hide

SOURCE, Y_SOURCE = blobs((8, 6, 7), 5, seed=1)
TARGET, TRUTH = blobs((5, 4, 5), 7)
PROBLEM = Problem(TARGET, hide(TRUTH, 2), 3, SOURCE, Y_SOURCE)
N = len(SOURCE) + len(TARGET)


def dense_kernel(*domains):
    distances = [cdist(X, X, "sqeuclidean") for X in domains]
    return block_diag(*(np.exp(-squares / squares.mean()) for squares in distances))


def root(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values.clip(min=0)) @ vectors.T


@pytest.fixture
def kernels():
    return Kernels(Spectrum(SOURCE), Spectrum(TARGET), 2.0)


@pytest.mark.parametrize("case", CASES)
def test_learns_on_awkward_shapes(case):
    check_learns(SHFA(), case)


@pytest.mark.parametrize("source", [SOURCE, np.eye(3)[Y_SOURCE]], ids=["blobs", "singular"])
def test_roots_match_the_decomposition_of_the_joint_matrix(source):
    kernels, K = Kernels(Spectrum(source), Spectrum(TARGET), 2.0), dense_kernel(source, TARGET)
    F, rows = root(3 * K + 1), np.array([1, 5])
    assert np.allclose(kernels.times(np.eye(N)), K)
    assert np.allclose(kernels.times_root(np.eye(N)), F, atol=1e-5)
    assert np.allclose(kernels.root_columns(rows), F[:, len(source) + rows], atol=1e-5)
    assert np.allclose(K @ kernels.first_coupling, root(K).sum(axis=1), atol=1e-5)


def test_working_set_acts_like_its_dense_kernels(kernels):
    rng, K = np.random.default_rng(0), dense_kernel(SOURCE, TARGET)
    search, planes = shfa.LabellingSearch(kernels, PROBLEM, [3, 2, 3]), WorkingSet(kernels, 3, 4)
    dense = []
    for _ in range(4):
        y, coefficients = search.signs_from(rng.random((3, 8))), rng.normal(0, 0.1, (3, N))
        g = coefficients @ K
        planes.add(y, coefficients, g)
        dense.append((K + 1 + g[:, :, None] * g[:, None]) * y[:, :, None] * y[:, None])
    weights, a = rng.random((3, 4)), rng.random((3, N))

    margins = np.einsum("cm,mcij,cj->ci", weights, dense, a)
    assert np.allclose(planes.mixture(weights).times(a), margins, atol=1e-4)
    assert np.allclose(
        planes.quadratic_forms(a), np.einsum("ci,mcij,cj->cm", a, dense, a), atol=1e-4
    )
    coefficients, intercepts = planes.expansion(weights, a)
    signed_scores = (coefficients @ K + intercepts[:, None]) * search.known_signs
    assert np.allclose(signed_scores[:, : len(SOURCE)], margins[:, : len(SOURCE)], atol=1e-4)


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(0, 3))
def test_solver_matches_non_negative_least_squares(seed, n, rank):
    rng = np.random.default_rng(seed)
    factors, costs = rng.standard_normal((2, 6, n)), rng.choice([1e-3, 1, 10], n)
    H = factors.mT @ factors
    hessians = Hessians(lambda a: (H @ a[:, :, None])[:, :, 0], factors[:, :rank], np.ones((2, n)))
    a, margins = solve(hessians, costs, rng.random((2, n)), 1e-7)
    assert np.allclose(margins, hessians.times(a))
    for ours, matrix in zip(a, H, strict=True):
        R = cholesky(matrix + np.diag(1 / costs))
        assert np.allclose(ours, nnls(R, solve_triangular(R, np.ones(n), trans="T"))[0], atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_pruned_search_finds_the_best_of_all_labellings(seed, kernels, monkeypatch):
    monkeypatch.setattr(shfa, "SEARCH_BLOCK", 2)
    F, counts = root(3 * dense_kernel(SOURCE, TARGET) + 1), [3, 0, 5]
    search = shfa.LabellingSearch(kernels, PROBLEM, counts)
    a = np.random.default_rng(seed).random((3, N)) ** 4
    for c, found in enumerate(search.most_violated(a)):
        merits = []
        for positive in combinations(search.unlabelled, counts[c]):
            signs = np.where(np.isin(np.arange(N), positive), 1, search.known_signs[c])
            merits.append(np.abs(F @ (a[c] * signs)).max())
        assert (found[search.unlabelled] == 1).sum() == counts[c]
        assert np.abs(F @ (a[c] * found)).max() == pytest.approx(max(merits), rel=1e-5)


def test_mixture_weights_have_unit_norm():
    model = SHFA(n_rounds=5).fit(TARGET, PROBLEM.y, SOURCE, Y_SOURCE)
    assert model.mixture_weights_.shape == (3, 5)
    assert np.allclose(np.linalg.norm(model.mixture_weights_, 1.5, axis=1), 1)


def test_class_proportions_default_to_those_of_the_labelled_rows():
    def coefficients(proportions):
        model = SHFA(n_rounds=3, class_proportions=proportions)
        return model.fit(TARGET, PROBLEM.y, SOURCE, Y_SOURCE).dual_coef_

    assert np.array_equal(coefficients(None), coefficients([1, 1, 1]))
    assert np.array_equal(coefficients({2: 0.75, 0: 0.25, 1: 0}), coefficients([2, 0, 6]))
    assert not np.array_equal(coefficients(None), coefficients([2, 0, 6]))


@pytest.mark.parametrize("given", [[1, 1], [1, -1, 1], [0, 0, 0], {0: 1}, "even", [1, 1, np.inf]])
def test_refuses_bad_class_proportions(given):
    with pytest.raises(InputError, match="class_proportions"):
        SHFA(class_proportions=given).fit(TARGET, PROBLEM.y)


def test_runs_share_their_kernels_and_nothing_else():
    runs = [Run(TARGET, hide(TRUTH, labels), SOURCE, Y_SOURCE) for labels in (1, 2)]
    first, second = fit_many(SHFA(n_rounds=3), runs)
    assert first.kernel_ is second.kernel_
    assert np.array_equal(second.dual_coef_, fit_many(SHFA(n_rounds=3), runs[1:])[0].dual_coef_)


@pytest.mark.parametrize(
    "task",
    [pytest.param(task, marks=pytest.mark.slow) for task in authors.TASKS[:2]] + authors.TASKS[2:],
    ids="-".join,
)
def test_labels_agree_with_the_authors_given_their_class_counts(task, reference):
    runs = authors.runs(*task)
    counts = np.bincount(authors.load(task[1])[1][runs[0].y == -1])
    models = fit_many(SHFA(class_proportions=counts), runs)
    assert authors.agreement("shfa", *task, models, runs) >= 98
