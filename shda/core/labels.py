"""Which rows have a label, and the classes that the labels name."""

from numbers import Real
from typing import Any

import numpy as np

from shda.errors import InputError

UNLABELLED = -1
UNKNOWN = -1
MAX_CLASSES = 1000
# What None, NaN, pd.NA, NaT and a masked entry print as.
MISSING = ("None", "nan", "<NA>", "NaT", "--")


def is_labelled(y: Any, name: str = "y") -> np.ndarray:
    """Return whether each label names a class. -1, missing values and empty text do not.

    What is left of such a mark after a conversion is refused, since it might be a class.
    """
    # NumPy would turn the NaN of a list of strings into "nan".
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None).ravel()
    given = ~np.ma.getmaskarray(y).ravel() if np.ma.isMaskedArray(y) else np.ones(len(labels), bool)
    if labels.dtype.kind in "iuf":
        given &= (labels != UNLABELLED) & ~np.isnan(labels)
    else:
        given &= np.array([_names_a_class(label, name) for label in labels.tolist()], dtype=bool)
    _check_no_damaged_mark(set(labels[given].tolist()), labels.dtype, name)
    return given


def _names_a_class(label: Any, name: str) -> bool:
    if isinstance(label, str | bytes):
        return _text(label) not in ("", "-1", "-1.0")
    if str(label) in MISSING:
        return False
    if not isinstance(label, Real | np.bool_):
        raise InputError(f"{name} holds {label!r}, but a label must be a number or text.")
    return bool(label != UNLABELLED)


def _text(label: str | bytes) -> str:
    return (label.decode("latin-1") if isinstance(label, bytes) else label).strip()


def _check_no_damaged_mark(classes: set[Any], dtype: np.dtype, name: str) -> None:
    causes = dict.fromkeys(["nan", "NaN", "<NA>", "NaT"], "a missing value turns into as text")
    if dtype.kind == "u" and np.iinfo(dtype).max - 1 not in classes:
        causes[str(np.iinfo(dtype).max)] = f"-1 turns into in {dtype}"
    texts = {_text(label) if isinstance(label, bytes) else str(label) for label in classes}
    # Beside other signs, as in + and -, a sign is a class.
    if sum(not any(map(str.isalnum, text)) for text in texts) == 1:
        causes["?"] = "many files give for an unknown label"
        if all(len(text) == 1 for text in texts):
            causes["-"] = "-1 is cut to in an array of single letters"
    if text := min(texts & causes.keys(), default=None):
        raise InputError(
            f"{name} holds {text!r}, which is what {causes[text]}. Mark unlabelled rows with -1 "
            "or None, in an array of signed integers or of objects. If it is a class, rename it."
        )


def labelled_accuracy(predicted: np.ndarray, y: Any, sample_weight: Any) -> float:
    """The accuracy on the rows that have a label in ``y``."""
    from sklearn.metrics import accuracy_score  # A tenth of a second that a fit can spare.

    rows = is_labelled(y)
    if len(rows) != len(predicted) or not rows.any():
        raise InputError("y must hold a label or -1 for each row of X, and at least one label.")
    truth = np.asarray(y, dtype=object).ravel()[rows]
    weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
    return float(accuracy_score(truth.tolist(), predicted[rows].tolist(), sample_weight=weights))


def encode_labels(y: Any, n_rows: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes of ``y``, and each row's index among them (-1: unlabelled)."""
    labels = np.asarray(y)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"{name} must hold one label for each of {n_rows} rows, not {labels.shape}."
        )
    labelled = is_labelled(y, name)
    try:
        classes, indices = np.unique(labels.ravel()[labelled], return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes numbers and text as class names.") from error
    if classes.dtype == object and not any(isinstance(c, str | bytes) for c in classes):
        classes = np.array(classes.tolist())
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
        raise InputError("y_source contains -1 or a missing label. Label every source row.")
    ours, theirs = set(classes.tolist()), set(source_classes.tolist())
    if theirs - ours:
        raise InputError(
            f"The source classes {sorted(theirs - ours)} have no labelled row in y, whose classes "
            f"are {sorted(ours)}. Label a target row of each, or drop them from the source."
        )
    if ours - theirs:
        raise InputError(f"The target classes {sorted(ours - theirs)} have no row in the source.")
    return codes
