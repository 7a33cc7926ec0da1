"""All that GraphSelfTraining learns from a table before it reads a label."""

import math

import numpy as np
from scipy import sparse
from sklearn.kernel_approximation import Nystroem

from shda.core.arrays import unit_rows
from shda.methods.graph_self_training.neighbours import Index, interpolation, random_walk
from shda.methods.graph_self_training.views import Embedding, Scaling

COARSE_WIDTH = 32
RIDGE = 0.004


class Graph:
    """The distinct rows of a table, as nodes with neighbours and features.

    Attributes
    ----------
    node_of_row : ndarray of shape (n_rows,)
        Duplicate rows share a node, so they neither crowd out neighbours nor disagree.
    walk : sparse array of shape (n_nodes, n_nodes)
        Transition probabilities between neighbours.
    features : ndarray of shape (n_nodes, n_features)
        Centred, uncorrelated inputs for the ridge regressions.
    to_nodes : sparse array of shape (n_nodes, n_nodes)
        The weights by which ``predict`` would interpolate scores at the nodes themselves.
    """

    def __init__(
        self, X: np.ndarray, scaling: Scaling, n_components: int, n_neighbors: int, exact: bool
    ) -> None:
        self.embedding = Embedding(X, scaling, n_components)
        points, self.node_of_row = distinct(self.embedding(X))
        k = min(n_neighbors, math.isqrt(len(points)))
        self.n_candidates = 2 * k + 4
        self.index = Index(points, exact)
        found = self.index.query(points, self.n_candidates)
        self.to_nodes = interpolation(found, len(points))
        self.walk = random_walk(found, k)
        if points.shape[1] > COARSE_WIDTH:
            # The leading components are less noisy, and the rest tell similar classes apart.
            coarse = points[:, :COARSE_WIDTH]
            coarse = unit_rows(coarse) if scaling.view.angles else coarse
            found = Index(coarse, exact).query(coarse, self.n_candidates)
            self.walk = 0.5 * (self.walk + random_walk(found, k))

        features = points if scaling.view.angles else kernel_features(points, n_components)
        features = smooth(features, self.walk)
        features -= features.mean(axis=0)
        variances, axes = np.linalg.eigh(features.T @ features)
        self.features = features @ axes
        self._inverse = 1 / (np.maximum(variances, 0) + RIDGE * variances.sum() + 1e-6)
        self._leverage = np.einsum("ij,ij,j->i", self.features, self.features, self._inverse)

    def regress(self, targets: np.ndarray) -> np.ndarray:
        """Predict each node's centred targets by ridge regression, less its own contribution."""
        coefficients = self._inverse[:, None] * (self.features.T @ targets)
        return self.features @ coefficients - self._leverage[:, None] * targets


def distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the points that differ by more than rounding, and each point's index among them."""
    grid = np.rint(points * 2**16).astype(np.int32)
    # Sorting by the leading signs puts neighbours near each other in memory.
    grid = np.hstack([grid[:, :16] > 0, grid])
    keys = grid.view(f"V{grid.shape[1] * grid.itemsize}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return points[first], inverse


def smooth(features: np.ndarray, walk: sparse.csr_array) -> np.ndarray:
    """Shrink the directions in which neighbours differ, then blend each node with its own."""
    scatter = features.T @ (features - walk @ features)
    roughness, axes = np.linalg.eigh(scatter + scatter.T)
    roughness = np.maximum(roughness, 1e-6)
    features = unit_rows(features @ (axes / np.sqrt(roughness + roughness.mean())))
    return unit_rows(features + walk @ features)


def kernel_features(points: np.ndarray, width: int) -> np.ndarray:
    """Features of a wide Gaussian kernel, since few columns seldom part classes by planes."""
    gamma = 0.25 / max(points.var(axis=0).sum(), 1e-12)
    kernel = Nystroem(gamma=gamma, n_components=min(width, len(points)), random_state=0)
    return kernel.fit_transform(points).astype(np.float32)
