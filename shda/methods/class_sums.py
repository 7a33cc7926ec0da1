"""Sums of rows, class by class."""

import numpy as np
from scipy import sparse


def class_sums(
    X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the weighted sum of each class's rows, as (n_classes, n_features)."""
    weights = np.ones(len(y)) if weights is None else weights
    columns = (weights.astype(X.dtype), y, np.arange(len(y) + 1))
    return sparse.csc_array(columns, shape=(n_classes, len(y))) @ X
