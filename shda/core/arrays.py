"""Small pieces of arithmetic that data, methods and tables share."""

import hashlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse

NOISE_WIDTH = 300
"""The width of the paper's noise domains, wherever a study does not vary it."""
COMMON_WIDTH = 256
"""The width of its common space."""


def class_sums(
    X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the weighted sum of each class's rows, as (n_classes, n_features)."""
    weights = np.ones(len(y)) if weights is None else weights
    columns = (weights.astype(X.dtype), y, np.arange(len(y) + 1))
    return sparse.csc_array(columns, shape=(n_classes, len(y))) @ X


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Return a float32 copy of ``X`` whose rows have length 1. A zero row stays zero."""
    # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
    largest = np.abs(X).max(axis=1, keepdims=True)
    X = (X / np.where(largest > 0, largest, 1)).astype(np.float32, order="C", copy=False)
    X /= np.maximum(np.sqrt(np.einsum("ij,ij->i", X, X)), 1)[:, None]
    return X


def gaussian_mixture(
    counts: Sequence[int] | np.ndarray, width: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their classes: standard normal class means, and unit covariance around each."""
    y = np.repeat(np.arange(len(counts)), counts)
    means = rng.standard_normal((len(counts), width))[y]
    return (means + rng.standard_normal(means.shape)).astype(np.float32), y


def sparse_rows(values: np.ndarray, columns: np.ndarray, width: int) -> sparse.csr_array:
    """A sparse matrix from each row's equally many ``values`` and their ``columns``."""
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return sparse.csr_array((values.flatten(), columns.flatten(), starts), (len(columns), width))


def row_blocks(X: np.ndarray, size: int) -> list[np.ndarray]:
    return np.split(X, range(size, len(X), size))


def sample_rows(X: np.ndarray, most: int) -> np.ndarray:
    """Return ``X`` or, if it has more rows than ``most``, always the same random ones."""
    if len(X) <= most:
        return X
    return X[np.sort(np.random.default_rng(0).choice(len(X), most, replace=False))]


def evenly_spaced(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: 1 + max(len(rows) - 1, 0) // most]


def seed_from(*names: object) -> int:
    """Return a 32-bit seed that depends on nothing but the text of ``names``."""
    text = "\0".join(str(name) for name in names)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "big")
