"""The arguments of a fit, and their checked and encoded form."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from shda.errors import InputError

T = TypeVar("T")
UNLABELLED = -1
MAX_CELLS = 1_000_000_000
MAX_CLASSES = 1000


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


def encode_labels(y: Any, n_rows: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes of ``y``, and each row's index among them (-1: unlabelled)."""
    y = np.asarray(y)
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.shape != (n_rows,):
        raise InputError(f"{name} must hold one label for each of {n_rows} rows, not {y.shape}.")
    values = y.tolist()
    for row, value in enumerate(values):
        if not isinstance(value, str | bytes | Real) or value != value:
            raise InputError(f"{name} has {value} at row {row}. Mark an unlabelled row with -1.")
    # NumPy turns the -1 of a list of strings into "-1".
    labelled = np.array([value not in (UNLABELLED, "-1", b"-1") for value in values])
    try:
        classes, indices = np.unique(y[labelled], return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes numbers and text as class names.") from error
    if len(classes) < 2:
        raise InputError(
            f"{name} needs labelled rows of at least two classes, but has {classes.tolist()}. "
            "-1 marks an unlabelled row, so recode the classes {-1, +1} as {0, 1}."
        )
    codes = np.full(n_rows, UNLABELLED)
    codes[labelled] = indices
    return classes, codes


def encode_source_labels(y_source: Any, n_rows: int, classes: np.ndarray) -> np.ndarray:
    """Return the source's class indices. It must have exactly the target's ``classes``."""
    source_classes, codes = encode_labels(y_source, n_rows, "y_source")
    if (codes == UNLABELLED).any():
        raise InputError("y_source contains -1, which means unlabelled. Label every source row.")
    ours, theirs = set(classes.tolist()), set(source_classes.tolist())
    if theirs - ours:
        raise InputError(
            f"The source classes {sorted(theirs - ours)} have no labelled row in y, whose classes "
            f"are {sorted(ours)}. Label a target row of each, or drop them from the source."
        )
    if ours - theirs:
        raise InputError(f"The target classes {sorted(ours - theirs)} have no row in the source.")
    return codes
