"""The files of the authors' data release, which hold their features and their ten splits."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shda.data.domain import Domain
from shda.data.readers import read_variables
from shda.errors import InputError

SOURCE = ("source_features", "source_labels")
TARGET = ("training_features", "training_labels", "testing_features", "testing_labels")


def read_release(path: str | Path) -> Domain:
    """Read a source file in its true class order, or a target file with its splits."""
    variables = read_variables(path)
    if all(name in variables for name in SOURCE):
        X, labels = (variables[name] for name in SOURCE)
        return _domain(np.asarray(X), np.ravel(_cells(labels)[0]))
    if all(name in variables for name in TARGET):
        return _target(*(_cells(variables[name]) for name in TARGET))
    raise InputError(
        f"{path} is not a file of the authors' release: it needs the variables {SOURCE} or "
        f"{TARGET}, but has {sorted(variables)}."
    )


def _cells(value: Any) -> list[np.ndarray]:
    """The entries of a MATLAB cell array. A plain array counts as one entry."""
    return list(value.ravel()) if value.dtype == object else [value]


def _domain(X: np.ndarray, labels: np.ndarray) -> Domain:
    return Domain.from_labels(X.astype(np.float32), labels.astype(int))


def _target(*cells: list[np.ndarray]) -> Domain:
    """Each trial lists its own rows. Pool the distinct ones, and turn the trials into indices."""
    pool: dict[tuple[bytes, int, int], int] = {}
    features: list[np.ndarray] = []
    labels, splits = [], []
    for X_labelled, y_labelled, X_rest, y_rest in zip(*cells, strict=True):
        copies: dict[tuple[bytes, int], int] = {}
        rows = []
        y = np.concatenate([np.ravel(y_labelled), np.ravel(y_rest)])
        for x, label in zip(np.vstack([X_labelled, X_rest]), y, strict=True):
            # A row that a trial holds twice is two rows of the pool.
            content = (x.tobytes(), int(label))
            copies[content] = copies.get(content, 0) + 1
            rows.append(pool.setdefault((*content, copies[content]), len(pool)))
            if len(pool) > len(features):
                features.append(x)
                labels.append(label)
        order = np.argsort(rows)
        splits.append({"rows": sorted(rows), "labelled": (order < len(X_labelled)).tolist()})
    return replace(_domain(np.array(features), np.array(labels)), notes={"splits": splits})
