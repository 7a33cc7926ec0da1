"""Choosing the features and the labels among a file's named arrays."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from shda.data.formats.classes import class_name
from shda.data.formats.contents import (
    MAX_COLUMNS,
    USUAL_LABEL_NAMES,
    Contents,
    Options,
    Table,
    as_text,
    check_limit,
    fold,
    listing,
    matches,
)
from shda.errors import InputError


def split_variables(variables: Mapping[str, Any], options: Options) -> Contents:
    """Return one matrix and one label vector. Other vectors as long are identifiers."""
    if options.cell is not None and not any(map(_is_cell_of_arrays, variables.values())):
        raise InputError(f"It has no cell array to take entry {options.cell} from.")
    vectors = [name for name, value in variables.items() if _is_vector(value)]
    usual = [name for name in variables if fold(name) in USUAL_LABEL_NAMES]
    likely = usual or [name for name in vectors if name != "classes"]
    label_name = _choose(variables, options.labels, likely, "labels")
    labels = _entry(variables, label_name, options.cell)
    if not _is_vector(labels):
        raise InputError(f"The labels must be a vector, not {_describe(label_name, labels)}.")
    n_rows = labels.size
    check_limit(n_rows, options.max_rows, "rows")

    fitting = [
        name
        for name, value in variables.items()
        if name != label_name
        and name not in vectors
        and (_is_cell_of_arrays(value) or (_is_numeric(value) and n_rows in value.shape))
    ]
    name = _choose(variables, options.features, fitting, "features (--features)")
    if name == label_name:
        raise InputError(f"{name!r} cannot be both the labels and the features.")
    X = _oriented(_entry(variables, name, options.cell), name, n_rows)
    rows = np.arange(1, n_rows + 1)
    check_finite(X, rows, f"of {name!r} (counting from 1)")

    beside = [
        other
        for other in vectors
        if variables[other].size == n_rows and other not in (name, label_name, "classes")
    ]
    for wanted in options.id_columns:
        if not matches(wanted, beside):
            raise InputError(f"It has no vector {wanted!r} with an identifier for each row.")
    texts, classes = _named(_texts(labels), variables.get("classes"), labels.dtype.kind in "iuf")
    names = [*beside, label_name]
    columns = [np.array(_texts(variables[other]), dtype=object) for other in beside]
    columns.append(np.array(texts, dtype=object))
    if not sparse.issparse(X):
        check_limit(X.shape[1], MAX_COLUMNS, "columns")
        names += [f"{name}_{j + 1}" for j in range(X.shape[1])]
        columns += list(X.T)
    return Contents(
        X=X,
        labels=texts,
        table=Table(names=names, columns=columns, rows=rows),
        label_column=len(beside),
        feature_columns=range(len(beside) + 1, len(names)),
        identifiers=dict.fromkeys(range(len(beside)), "beside the matrix"),
        classes=classes,
    )


def check_finite(X: Any, rows: np.ndarray, where: str) -> None:
    if np.isfinite(X.data if sparse.issparse(X) else X).all():
        return
    if sparse.issparse(X):
        entry = np.isfinite(X.data).argmin()
        row, column = np.searchsorted(X.indptr, entry, side="right") - 1, X.indices[entry]
    else:
        row, column = np.unravel_index(np.isfinite(X).argmin(), X.shape)
    kind = "NaN" if np.isnan(X[row, column]) else "infinite"
    raise InputError(
        f"Row {rows[row]}, column {column + 1} {where} is {kind}. Fill in or drop such values."
    )


def _is_numeric(value: Any) -> bool:
    return value.dtype.kind in "biuf"


def _is_cell_of_arrays(value: Any) -> bool:
    """Whether this is a cell of matrices or vectors, and not a cell of single labels."""
    return value.dtype == object and any(math.prod(np.shape(entry)) > 1 for entry in value.flat)


def _is_vector(value: Any) -> bool:
    return (
        not sparse.issparse(value)
        and value.size > 1
        and value.size in value.shape
        and not _is_cell_of_arrays(value)
    )


def _describe(name: str, value: Any) -> str:
    kind = " cell" if _is_cell_of_arrays(value) else ""
    return f"{name!r} ({' × '.join(map(str, value.shape)) or 'scalar'}{kind})"


def _choose(variables: Mapping[str, Any], wanted: str | None, likely: list[str], role: str) -> str:
    names = list(variables)
    found = likely if wanted is None else [names[i] for i in matches(wanted, names)]
    if len(found) == 1:
        return found[0]
    problem = f"It has no variable {wanted!r}" if wanted else f"Name the variable with the {role}"
    held = listing(_describe(name, value) for name, value in variables.items())
    raise InputError(f"{problem}. It holds {held or 'no arrays'}.")


def _entry(variables: Mapping[str, Any], name: str, cell: int | None) -> Any:
    value = variables[name]
    if not _is_cell_of_arrays(value):
        return value
    if cell is None and value.size == 1:
        cell = 0
    if cell is None or not 0 <= cell < value.size:
        raise InputError(
            f"{name!r} is a cell array. Choose its entry (--cell), from 0 to {value.size - 1}."
        )
    return value.ravel(order="F")[cell]


def _oriented(X: Any, name: str, n_rows: int) -> Any:
    """Return a matrix of floats with a row for each label. A square one is taken as it is."""
    if X.ndim != 2 or not _is_numeric(X) or n_rows not in X.shape or 0 in X.shape:
        raise InputError(
            f"The features must be a matrix of real numbers with a row or a column for each of "
            f"the {n_rows:,} labels, not {_describe(name, X)} of type {X.dtype}."
        )
    X = X if X.shape[0] == n_rows else X.T
    dtype = np.result_type(X.dtype, np.float32)
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=dtype)
        X.check_format()
        return X
    return np.ascontiguousarray(X, dtype=dtype)


def _texts(vector: np.ndarray) -> list[str]:
    # Each entry of a MATLAB cell is itself an array, of one label or none.
    entries = (next(e.flat, None) if isinstance(e, np.ndarray) else e for e in vector.flat)
    return [as_text(entry) for entry in entries]


def _named(labels: list[str], classes: Any, numeric: bool) -> tuple[list[str], Sequence[str]]:
    """Replace integer labels by their names in a ``classes`` variable. -1 stays as it is."""
    if classes is None or not numeric:
        return labels, ()
    names = [class_name(name) for name in _texts(classes)]
    used = set(labels) - {"", "-1"}
    if _is_numeric(classes) and (classes.size == 1 or used <= set(names)):
        return labels, ()  # It counts or lists the labels, and does not name them.
    if len(set(names) - {""}) < len(names):
        raise InputError(f"'classes' has empty or repeated names: {listing(map(repr, names))}.")
    # Labels count from 0, unless they reach the number of classes, as they do in MATLAB.
    first = int(str(len(names)) in used)
    by_label = {str(code): name for code, name in enumerate(names, start=first)}
    if unnamed := used - set(by_label):
        raise InputError(
            f"'classes' has {len(names)} names, and none for the label {min(unnamed)}."
        )
    if not first and "0" not in used:
        raise InputError(
            f"No label is 0 or {len(names)}, so it is unclear whether the labels count "
            "'classes' from 0 or from 1. Keep only the names that are used."
        )
    return [by_label.get(label, label) for label in labels], names
