"""Nearest neighbours in time linear in the rows."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches

from shda.core.arrays import sample_rows

EXACT_ROWS = 8192
CELL_ROWS = 512
SEARCHED_ROWS = 4096
MOST_CELLS = 16
BATCH_PAIRS = 2**20


@dataclass(frozen=True)
class Neighbours:
    """For each query, the ``rows`` nearest to it and their ``squared`` distances, ascending."""

    rows: np.ndarray
    squared: np.ndarray


class Index:
    """Points in k-means cells. A query searches its nearest cells, up to ``SEARCHED_ROWS``.

    Up to ``EXACT_ROWS`` points share one cell, so the search is exact.
    """

    def __init__(self, points: np.ndarray, exact: bool = False) -> None:
        self.points = points
        if exact or len(points) <= EXACT_ROWS:
            self.cells = [np.arange(len(points))]
            return
        centres = k_means(points, len(points) // CELL_ROWS)
        used, homes = np.unique(nearest(points, centres, 1).rows, return_inverse=True)
        self.centres, self.cells = centres[used], group(homes.reshape(-1, 1), len(used))

    def query(self, queries: np.ndarray, k: int) -> Neighbours:
        """Find ``k`` neighbours of each query. What a query finds does not depend on the rest."""
        if len(self.cells) == 1:
            return nearest(queries, self.points, k)
        rows = np.zeros((len(queries), k), dtype=np.intp)
        squared = np.full((len(queries), k), np.finfo(np.float32).max, dtype=queries.dtype)
        for cell, who in zip(self.cells, self._visitors(queries), strict=True):
            if len(who):
                found = nearest(queries[who], self.points[cell], k)
                merged = np.hstack([squared[who], found.squared])
                best = merged.argsort(axis=1, kind="stable")[:, :k]
                rows[who] = take(np.hstack([rows[who], cell[found.rows]]), best)
                squared[who] = take(merged, best)
        return Neighbours(rows, squared)

    def _visitors(self, queries: np.ndarray) -> list[np.ndarray]:
        """The queries that search each cell. Counting rows, not cells, bounds a query's work."""
        visits = nearest(queries, self.centres, MOST_CELLS).rows
        sizes = np.array([len(cell) for cell in self.cells])[visits]
        nowhere = len(self.cells)
        visits[sizes.cumsum(axis=1) - sizes >= SEARCHED_ROWS] = nowhere
        return group(visits, nowhere + 1)[:nowhere]


def nearest(queries: np.ndarray, points: np.ndarray, k: int) -> Neighbours:
    """Compare each query with every point, and keep the nearest ``k``."""
    k = min(k, len(points))
    rows = np.empty((len(queries), k), dtype=np.intp)
    squared = np.empty((len(queries), k), dtype=queries.dtype)
    lengths, doubled = np.einsum("ij,ij->i", points, points), -2 * points.T
    for batch in gen_batches(len(queries), max(64, BATCH_PAIRS // len(points))):
        partial = queries[batch] @ doubled
        partial += lengths
        best = partial.argpartition(k - 1, axis=1)[:, :k]
        rows[batch] = take(best, take(partial, best).argsort(axis=1))
        squared[batch] = take(partial, rows[batch])
    squared += np.einsum("ij,ij->i", queries, queries)[:, None]
    return Neighbours(rows, np.maximum(squared, 0))


def k_means(points: np.ndarray, n_cells: int) -> np.ndarray:
    sample = sample_rows(points, 40 * n_cells)
    model = KMeans(n_cells, init="random", n_init=1, max_iter=8, random_state=0)
    # Equal rows leave cells empty, which does no harm.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(sample).cluster_centers_


def group(cells: np.ndarray, n_cells: int) -> list[np.ndarray]:
    """Given some cells for each row, return the rows of each cell."""
    rows = cells.argsort(axis=None, kind="stable") // cells.shape[1]
    return np.split(rows, np.bincount(cells.ravel(), minlength=n_cells).cumsum()[:-1])


def take(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, columns, axis=1)
