"""The weights that are built on nearest neighbours: a random walk, and an interpolation."""

import numpy as np
from scipy import sparse

from shda.core.arrays import sparse_rows
from shda.core.neighbours import Neighbours, take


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
