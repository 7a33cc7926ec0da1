"""The arguments of a fit, and their checked and encoded form."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from shda.core.labels import UNLABELLED
from shda.errors import InputError

T = TypeVar("T")
MAX_CELLS = 1_000_000_000


@dataclass(frozen=True)
class Run:
    """The arguments of one ``fit``. A ``random_state`` replaces the estimator's own."""

    X: Any
    y: Any
    X_source: Any = None
    y_source: Any = None
    random_state: int | None = None


@dataclass(frozen=True)
class Problem:
    """A checked run: classes are numbered from 0, and each has a row in both domains.

    ``y`` is -1 on unlabelled rows. The source is empty for a target-only method. Runs that
    were given the same array hold the same array here, so methods must not write into it.
    """

    X: np.ndarray
    y: np.ndarray
    n_classes: int
    X_source: np.ndarray = field(default_factory=lambda: np.empty((0, 0), dtype=np.float32))
    y_source: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    @property
    def labelled(self) -> np.ndarray:
        return self.y != UNLABELLED


class Shared:
    """Work that the runs of one call have in common.

    ``shared(function, *arguments)`` calls the function once for the same arguments. Arrays and
    other unhashable arguments count as the same only if they are the same object.
    """

    def __init__(self) -> None:
        self._results: dict[tuple[Any, ...], tuple[Any, Any]] = {}

    def __call__(self, function: Callable[..., T], *arguments: Any) -> T:
        key = (function, *(a if isinstance(a, Hashable) else ("id", id(a)) for a in arguments))
        if key not in self._results:
            # Holding the arguments keeps their ids from being given to other objects.
            self._results[key] = (function(*arguments), arguments)
        return self._results[key][0]


def check_features(X: Any, name: str) -> np.ndarray:
    """Return ``X`` as a dense, finite matrix of floats."""
    if sparse.issparse(X):
        check_cells(X.shape, name)
        X = X.toarray()
    try:
        X = check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers: {error}") from error
    check_cells(X.shape, name)
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        kind = "NaN" if np.isnan(X[row, column]) else "infinity"
        raise InputError(
            f"{name} contains {kind}, first at row {row}, column {column} (counting from 0). "
            "Fill in or drop such values."
        )
    return X


def check_cells(shape: tuple[int, ...], name: str) -> None:
    if shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"{name} is {shape[0]:,} × {shape[1]:,}, past the limit of {MAX_CELLS:,} cells. "
            "Reduce its width first, for instance with sklearn.decomposition.TruncatedSVD."
        )
