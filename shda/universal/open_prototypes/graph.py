"""Nearest neighbours among rows of length 1, and smoothing over their graph."""

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from shda.core.arrays import sparse_rows

# A row that is near no other keeps to itself.
OWN_WEIGHT = 1e-3
ROUNDS = 20


def nearest(
    rows: np.ndarray, count: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Distances and indices of the ``count`` rows nearest to each query, or to each other row."""
    # Among equal rows the first would win, and those are all of one domain or class.
    order = np.random.default_rng(0).permutation(len(rows))
    index = NearestNeighbors(algorithm="brute").fit(rows[order])
    distances, found = index.kneighbors(queries, min(count, len(rows) - (queries is None)))
    back = np.argsort(order) if queries is None else slice(None)
    return distances[back], order[found][back]


def links(indices: np.ndarray, width: int) -> sparse.csr_array:
    return sparse_rows(np.ones(indices.shape, np.float32), indices, width)


class Graph:
    """Joins each row to its nearest, by a power of their cosine."""

    def __init__(self, rows: np.ndarray, neighbours: int, power: float) -> None:
        self.rows, self.neighbours, self.power = rows, neighbours, power
        found = nearest(rows, neighbours + 1, rows)
        self.own_shares = self._shares(*found)
        weights = self._affinity(*found)
        own = sparse.diags_array(OWN_WEIGHT - weights.diagonal())
        weights = (weights + own) + (weights + own).T
        self.walk = sparse.csr_array(weights / weights.sum(axis=1)[:, None])

    def smooth(self, values: np.ndarray, share: float) -> np.ndarray:
        """Repeat v ← (1 − share) · values + share · (the neighbours' mean of v)."""
        smoothed = values
        for _ in range(ROUNDS):
            smoothed = (1 - share) * values + share * (self.walk @ smoothed)
        return smoothed

    def shares(self, queries: np.ndarray) -> sparse.csr_array:
        """The weights by which other rows average their neighbours among the graph's."""
        return self._shares(*nearest(self.rows, self.neighbours + 1, queries))

    def _shares(self, distances: np.ndarray, indices: np.ndarray) -> sparse.csr_array:
        weights = self._affinity(distances, indices)
        return sparse.csr_array(weights / (OWN_WEIGHT + weights.sum(axis=1))[:, None])

    def _affinity(self, distances: np.ndarray, indices: np.ndarray) -> sparse.csr_array:
        cosines = np.maximum(1 - distances.astype(np.float32) ** 2 / 2, 0)
        return sparse_rows(cosines**self.power, indices, len(self.rows))
