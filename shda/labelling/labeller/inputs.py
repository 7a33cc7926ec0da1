"""Checking the arguments of ``Labeller.fit``."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, check_random_state, column_or_1d

from shda.core.labels import MAX_CLASSES, UNLABELLED, encode_labels, is_labelled
from shda.core.problem import check_cells
from shda.errors import InputError


def as_table(X: Any) -> pd.DataFrame | sparse.csr_array:
    """A sparse matrix stays one. All else becomes a DataFrame whose names are text."""
    if not isinstance(X, pd.DataFrame):
        try:
            X = check_array(
                X, accept_sparse="csr", dtype=None, ensure_all_finite=sparse.issparse(X)
            )
        except ValueError as error:
            raise InputError(f"X must be a table or a matrix: {error}") from error
        if sparse.issparse(X):
            return sparse.csr_array(X)
        X = pd.DataFrame(X, copy=False).infer_objects()
    if 0 in X.shape:
        raise InputError(f"X has {X.shape[0]} rows and {X.shape[1]} columns.")
    check_cells(X.shape, "X")
    return X.set_axis(X.columns.map(str), axis="columns").reset_index(drop=True)


def read_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes and each row's index among them, even if there is one class or none."""
    if y is None:
        return np.array([]), np.full(n_rows, UNLABELLED)
    if np.asarray(y, dtype=object).shape == (n_rows, 1):
        y = column_or_1d(y, warn=True)
    labelled = is_labelled(y)
    given = np.asarray(y, dtype=object).ravel()[labelled]
    if labelled.shape == (n_rows,) and len(set(given)) < 2:
        return np.array(given[:1].tolist()), np.where(labelled, 0, UNLABELLED)
    classes, codes = encode_labels(y, n_rows, "y")
    if (
        classes.dtype.kind == "f"
        and not np.isin(classes, np.rint(classes[np.isfinite(classes)])).all()
    ):
        raise InputError("y is continuous, but labels must be whole numbers or text.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"Labeller takes at most {MAX_CLASSES:,} classes, but got {len(classes):,}. "
            "Are the labels measurements?"
        )
    return classes, codes


def read_mask(suggested: Any, n_rows: int) -> np.ndarray:
    mask = np.zeros(n_rows, dtype=bool) if suggested is None else np.asarray(suggested)
    if mask.dtype != bool or mask.shape != (n_rows,):
        raise InputError(f"suggested must hold True or False for each of {n_rows:,} rows.")
    return mask


def read_seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def check_method(method: Any) -> None:
    if method is not None and (isinstance(method, type) or not hasattr(method, "fit")):
        raise InputError(f"method must be an estimator, such as SVC(), not {method!r}.")
