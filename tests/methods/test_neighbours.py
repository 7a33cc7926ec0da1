import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from shda.core.neighbours import Index, nearest
from shda.methods.graph_self_training.weights import interpolate, random_walk


def points(n_rows, width=4, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, width))


@given(st.integers(1, 60), st.integers(1, 70), st.integers(0, 99))
def test_nearest_matches_all_distances(n_rows, k, seed):
    X, queries = points(n_rows, seed=seed), points(9, seed=seed + 1)
    squared = cdist(queries, X, "sqeuclidean")
    found = nearest(queries, X, k)
    np.testing.assert_array_equal(found.rows, squared.argsort(axis=1)[:, :k])
    np.testing.assert_allclose(found.squared, np.sort(squared, axis=1)[:, :k], atol=1e-12)


def test_cells_find_nearly_all_neighbours():
    X = points(20_000, width=8)
    index = Index(X)
    assert len(index.cells) > 16
    found, true = index.query(X[:300], 10).rows, nearest(X[:300], X, 10).rows
    assert (found[:, :, None] == true[:, None]).any(axis=1).mean() > 0.97


@pytest.mark.parametrize("n_rows", [1, 2, 50])
def test_walk_is_stochastic_on_symmetric_edges(n_rows):
    X = points(n_rows)
    walk = random_walk(nearest(X, X, 10), 4, decay=3).toarray()
    np.testing.assert_allclose(walk.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_array_equal(walk > 0, walk.T > 0)


def test_interpolation_returns_a_point_to_itself():
    X = points(50)
    weights = interpolate(nearest(X, X, 10), np.eye(len(X)))
    assert weights.diagonal().min() > 0.9
    np.testing.assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)
