"""Nearest neighbours in time linear in the rows, and the weights that are built on them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.utils import gen_batches

from shda.core.arrays import sample_rows, sparse_rows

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
    return model.fit(sample).cluster_centers_


def group(cells: np.ndarray, n_cells: int) -> list[np.ndarray]:
    """Given some cells for each row, return the rows of each cell."""
    rows = cells.argsort(axis=None, kind="stable") // cells.shape[1]
    return np.split(rows, np.bincount(cells.ravel(), minlength=n_cells).cumsum()[:-1])


def take(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, columns, axis=1)


def random_walk(found: Neighbours, k: int, decay: float) -> sparse.csr_array:
    """Return the transition matrix of a symmetric graph that joins each point to ``k`` others.

    ``found`` holds the neighbours of the points themselves, more than ``k`` if possible. In many
    dimensions a few hubs are near to everything, so distances are first divided by the local
    scale of the neighbour.
    """
    n_points = len(found.rows)
    if n_points == 1:
        return sparse.eye_array(1, dtype=np.float32, format="csr")
    rows, squared = found.rows[:, 1:], found.squared[:, 1:] + resolution(found)
    scale = np.sqrt(squared[:, :k].mean(axis=1))
    corrected = squared / scale[rows]
    best = corrected.argsort(axis=1)[:, :k]
    corrected = take(corrected, best)
    weights = np.exp(-decay * corrected / corrected[:, -1:]).astype(np.float32)
    graph = sparse_rows(weights, take(rows, best), n_points)
    # An edge that both ends chose counts four times as much as a one-sided one.
    graph = graph + graph.T + 2 * graph.multiply(graph.T).sqrt()
    damping = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    graph = damping @ graph @ damping
    return sparse.csr_array(sparse.diags_array(1 / graph.sum(axis=1)) @ graph, dtype=np.float32)


def interpolate(found: Neighbours, scores: np.ndarray) -> np.ndarray:
    """Shepard's interpolation: a query that equals a point takes nearly all from that point.

    The weights fall to almost zero at the last neighbour, so a tie there changes nothing.
    """
    squared = found.squared + resolution(found) + 1e-3 * found.squared[:, -1:]
    weights = squared[:, -1:] / squared - 1 + 1e-6
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return sparse_rows(weights, found.rows, len(scores)) @ scores


def resolution(found: Neighbours) -> float:
    """The squared distance below which rounding errors matter."""
    return 100 * float(np.finfo(found.squared.dtype).eps)
