"""All that GraphSelfTraining learns from a table before it reads a label."""

import math

import numpy as np
from sklearn.kernel_approximation import Nystroem

from shda.core.arrays import unit_rows
from shda.core.neighbours import Index, Neighbours
from shda.methods.graph_self_training.tuning import Tuning
from shda.methods.graph_self_training.views import Embedding, Scaling
from shda.methods.graph_self_training.weights import interpolate, random_walk


class Locator:
    """Finds the nodes nearest to any row. It is all of a graph that ``predict`` needs."""

    def __init__(self, embedding: Embedding, index: Index, count: int) -> None:
        self.embedding, self.index, self.count = embedding, index, count

    def __call__(self, X: np.ndarray) -> Neighbours:
        return self.index.query(self.embedding(X), self.count)


class Graph:
    """The distinct rows of a table, as nodes with neighbours and features.

    Attributes
    ----------
    node_of_row : ndarray of shape (n_rows,)
        Duplicate rows share a node, so they neither crowd out neighbours nor disagree.
    walk : sparse array of shape (n_nodes, n_nodes)
        Transition probabilities between neighbours.
    features : ndarray of shape (n_nodes, n_features)
        Centred, uncorrelated inputs for the linear models.
    found : Neighbours
        What ``locator`` finds for the nodes themselves.
    """

    def __init__(
        self,
        X: np.ndarray,
        scaling: Scaling,
        n_components: int,
        n_neighbors: int,
        exact: bool,
        tuning: Tuning,
    ) -> None:
        self.tuning = tuning
        embedding, angles = Embedding(X, scaling, n_components), scaling.view.angles
        points, self.node_of_row = distinct(embedding(X))
        k = min(n_neighbors, math.isqrt(len(points)))
        self.locator = Locator(embedding, Index(points, exact), count=2 * k + 4)
        self.found = self.locator.index.query(points, self.locator.count)
        self.walk = random_walk(self.found, k, tuning.edge_decay)
        if points.shape[1] > tuning.coarse_width:
            # The leading components are less noisy, and the rest tell similar classes apart.
            coarse = points[:, : tuning.coarse_width]
            coarse = unit_rows(coarse) if angles else coarse
            found = Index(coarse, exact).query(coarse, self.locator.count)
            self.walk = 0.5 * (self.walk + random_walk(found, k, tuning.edge_decay))

        features = points if angles else kernel_features(points, n_components, tuning.kernel_gamma)
        features = unit_rows(features)
        features = unit_rows(features + self.walk @ features)
        features -= features.mean(axis=0)
        variances, axes = np.linalg.eigh(features.T @ features)
        self.features = features @ axes
        self._precision = 1 / (np.maximum(variances, 0) + tuning.shrinkage * variances.sum() + 1e-6)

    def discriminant(self, weights: np.ndarray) -> np.ndarray:
        """Score the nodes by their nearness to each class's weighted mean, after whitening.

        Unlike a regression on the weights, this gives a large class no advantage.
        """
        means = self.features.T @ weights / weights.sum(axis=0)
        directions = self._precision[:, None] * means
        return self.features @ directions - (directions * means).sum(axis=0) / 2

    def at_rows(self, scores: np.ndarray) -> np.ndarray:
        """Carry the nodes' scores to the table's rows, as they are carried to new rows."""
        return interpolate(self.found, scores)[self.node_of_row]


def distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the points that differ by more than rounding, and each point's index among them."""
    grid = np.rint(points * 2**16).astype(np.int32)
    # Sorting by the leading signs puts neighbours near each other in memory.
    grid = np.hstack([grid[:, :16] > 0, grid])
    keys = grid.view(f"V{grid.shape[1] * grid.itemsize}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return points[first], inverse


def kernel_features(points: np.ndarray, width: int, gamma: float) -> np.ndarray:
    """Features of a wide Gaussian kernel, since few columns seldom part classes by planes."""
    gamma /= max(points.var(axis=0).sum(), 1e-12)
    kernel = Nystroem(gamma=gamma, n_components=min(width, len(points)), random_state=0)
    return kernel.fit_transform(points).astype(np.float32)
