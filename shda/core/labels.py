"""Which rows have a label, and the classes that the labels name."""

from numbers import Real
from typing import Any

import numpy as np

from shda.errors import InputError

UNLABELLED = -1
MAX_CLASSES = 1000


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
