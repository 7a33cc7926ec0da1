"""Nearest neighbours among rows of length 1, and smoothing over their graph."""

import numpy as np
from scipy import sparse

from shda.core.arrays import sparse_rows
from shda.core.neighbours import Index, take

# A row that is near no other keeps to itself.
OWN_WEIGHT = 1e-3
ROUNDS = 20


class Search:
    """Finds the distances and indices of the nearest among some rows."""

    def __init__(self, rows: np.ndarray) -> None:
        # Among equal rows the first would win, and those are all of one domain or class.
        self.rows, self.order = rows, np.random.default_rng(0).permutation(len(rows))
        self.index = Index(rows[self.order])

    def nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        found = self.index.query(queries, count)
        return np.sqrt(found.squared), self.order[found.rows]

    def others(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The same for each of the rows themselves, without that row."""
        distances, indices = self.nearest(self.rows, count + 1)
        is_own = indices == np.arange(len(indices))[:, None]
        kept = is_own.argsort(axis=1, kind="stable")[:, :-1]
        return take(distances, kept), take(indices, kept)


def links(indices: np.ndarray, width: int) -> sparse.csr_array:
    return sparse_rows(np.ones(indices.shape, np.float32), indices, width)


class Graph:
    """Joins each row to its nearest, by a power of their cosine."""

    def __init__(self, rows: np.ndarray, neighbours: int, power: float) -> None:
        self.rows, self.neighbours, self.power = rows, neighbours, power
        self.search = Search(rows)
        found = self.search.nearest(rows, neighbours + 1)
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
        return self._shares(*self.search.nearest(queries, self.neighbours + 1))

    def _shares(self, distances: np.ndarray, indices: np.ndarray) -> sparse.csr_array:
        weights = self._affinity(distances, indices)
        return sparse.csr_array(weights / (OWN_WEIGHT + weights.sum(axis=1))[:, None])

    def _affinity(self, distances: np.ndarray, indices: np.ndarray) -> sparse.csr_array:
        cosines = np.maximum(1 - distances**2 / 2, 0)
        return sparse_rows(cosines**self.power, indices, len(self.rows))
