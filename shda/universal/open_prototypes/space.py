"""The space in which OpenPrototypes compares rows."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.kernel_approximation import RBFSampler
from sklearn.utils.extmath import randomized_range_finder

from shda.core.arrays import class_sums, unit_rows


class Sphere:
    """Maps rows to length 1, so that a cosine measures how alike two of them are.

    Features that are never negative, such as counts and ReLU outputs, are square-rooted first.
    With few features an angle says too little, so those go through a Gaussian kernel's map.
    """

    def __init__(self, X: np.ndarray, X_source: np.ndarray, y: np.ndarray, narrow: int) -> None:
        self.varies = (np.ptp(X, axis=0) > 0) | (np.ptp(X_source, axis=0) > 0)
        width = int(self.varies.sum())
        self.root = min(X.min(), X_source.min()) >= 0
        self.kernel = None
        if 0 < width <= narrow:
            X, source = X[:, self.varies], X_source[:, self.varies].astype(np.float64)
            within = (source - class_means(source, y)[y]).std(axis=0)
            spread = np.hypot(within, 0.1 * np.vstack([X, source]).std(axis=0))
            self.spread = np.where(spread > 0, spread, 1)
            self.kernel = RBFSampler(gamma=1 / (8 * width), n_components=512, random_state=0).fit(X)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if self.kernel is not None:
            return unit_rows(self.kernel.transform(X[:, self.varies] / self.spread))
        return unit_rows(np.copysign(np.sqrt(np.abs(X)), X) if self.root else X)


def principal_axes(X: np.ndarray, count: int) -> np.ndarray:
    if X.shape[1] <= count:
        return np.eye(X.shape[1], dtype=np.float32)
    return randomized_range_finder(X.T, size=count, n_iter=1, random_state=0)


def class_means(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    counts = np.bincount(y)
    return class_sums(X, y, len(counts), 1 / counts[y])


def second_moment(X: np.ndarray) -> np.ndarray:
    return (X.T @ X).astype(np.float64) / len(X)


def whitener(covariance: np.ndarray) -> np.ndarray:
    """A matrix W for which Wᵀ · covariance · W is the identity."""
    return solve_triangular(cholesky(covariance), np.eye(len(covariance))).astype(np.float32)
