"""Choosing the features and the labels among a file's named arrays."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from shda.data.formats.contents import (
    MAX_COLUMNS,
    USUAL_LABEL_NAMES,
    Contents,
    Options,
    Table,
    Unreadable,
    as_text,
    check_limit,
    fold,
    listing,
    matches,
)
from shda.data.identifiers import matrix_identifiers
from shda.data.meaning.classes import class_name
from shda.errors import InputError


def split_variables(found: Mapping[str, Any], options: Options, first_class: int) -> Contents:
    """Return one matrix and its labels. Other vectors as long are identifiers."""
    arrays = {name: value for name, value in found.items() if not isinstance(value, Unreadable)}
    if options.cell is not None and not any(map(_is_cell_of_arrays, arrays.values())):
        raise InputError(f"It has no cell array to take entry {options.cell} from.")
    vectors = [name for name, value in arrays.items() if _is_vector(value)]
    likely = [name for name in found if fold(name) in USUAL_LABEL_NAMES] or [
        name for name in found if name not in arrays or (name in vectors and name != "classes")
    ]
    named = matches(options.labels, list(found)) if options.labels else likely
    if not named and (options.layout or not (options.needs_labels or likely)):
        label_name, labels = options.labels or USUAL_LABEL_NAMES[0], None
    else:
        label_name = _choose(found, options.labels, likely, "labels")
        labels = _label_vector(_entry(arrays, label_name, options.cell), label_name, first_class)
    fitting = [name for name in arrays if name != label_name and _fits(arrays[name], labels)]
    # One new row for a saved model looks like a vector.
    wide = [name for name in fitting if name not in vectors] or (fitting if options.layout else [])
    name = _choose(found, options.features, wide, "features (--features)")
    if name == label_name:
        raise InputError(f"{name!r} cannot be both the labels and the features.")
    X = _entry(arrays, name, options.cell)
    if labels is None:
        is_transposed = options.layout and X.shape[0] == options.layout.width != X.shape[-1]
        labels = np.full(X.shape[-1 if is_transposed else 0], "")
    check_limit(labels.size, options.max_rows, "rows")
    beside = {
        other: _texts(arrays[other])
        for other in vectors
        if arrays[other].size == labels.size and other not in (name, label_name, "classes")
    }
    texts, classes = _named(_texts(labels), arrays.get("classes"), labels.dtype.kind in "iuf")
    X, rows = _oriented(X, name, labels.size), np.arange(1, labels.size + 1)
    contents = from_matrix(X, name, beside | {label_name: texts}, rows, options)
    return replace(contents, classes=classes)


def _fits(value: Any, labels: np.ndarray | None) -> bool:
    is_matrix = _is_numeric(value) and value.ndim == 2 and math.prod(value.shape) > 1
    as_long = labels is None or labels.size in value.shape
    return _is_cell_of_arrays(value) or (is_matrix and as_long)


def from_matrix(
    X: Any,
    name: str,
    vectors: dict[str, list[str]],
    rows: np.ndarray,
    options: Options,
    skipped: int = 0,
) -> Contents:
    """Set a matrix's identifiers aside. The last of ``vectors`` is the labels.

    The matrix's columns are named ``X_1``, ``X_2`` and so on, after the ``skipped`` ones.
    """
    _check_finite(X, rows, name, skipped)
    found = {} if options.layout else matrix_identifiers(X)
    for wanted in options.id_columns:
        number = wanted.removeprefix(f"{name}_")
        if number.isdecimal() and 0 < int(number) <= X.shape[1] - skipped:
            found[int(number) + skipped - 1] = "named"
        elif not matches(wanted, list(vectors)[:-1]):
            raise InputError(f"It has no vector {wanted!r} with an identifier for each row.")
    if sparse.issparse(X):
        shown = {j: X[:, [j]].toarray()[:, 0] for j in sorted(found)}
    else:
        check_limit(X.shape[1], MAX_COLUMNS, "columns")
        shown = dict(enumerate(X.T))
    names = [*vectors, *(f"{name}_{j + 1 - skipped}" for j in shown)]
    columns = [*(np.array(texts, dtype=object) for texts in vectors.values()), *shown.values()]
    identifiers = dict.fromkeys(range(len(vectors) - 1), "beside the matrix")
    identifiers |= {len(vectors) + i: found[j] for i, j in enumerate(shown) if j in found}
    dropped = sorted({*range(skipped), *found})
    if options.layout:
        X, dropped = _as_wide(X, name, options.layout.width), options.layout.dropped
    return Contents(
        table=Table(names=names, columns=columns, rows=rows),
        labels=list(vectors.values())[-1],
        label_column=len(vectors) - 1,
        X=_without(X, dropped),
        dropped=dropped,
        identifiers=identifiers,
    )


def _as_wide(X: Any, name: str, width: int) -> Any:
    if not width:
        raise InputError("It holds a matrix, but the model was not fitted on one.")
    if sparse.issparse(X):
        X.resize(X.shape[0], width)  # A column that the model never saw can tell it nothing.
    if X.shape[1] != width:
        raise InputError(f"The model needs {width:,} columns, but {name!r} has {X.shape[1]:,}.")
    return X


def _without(X: Any, columns: list[int]) -> Any:
    if not columns or not sparse.issparse(X):
        return np.delete(X, columns, axis=1) if columns else X
    X.data[np.isin(X.indices, columns)] = 0
    X.eliminate_zeros()
    indices = X.indices - np.searchsorted(columns, X.indices).astype(X.indices.dtype)
    return sparse.csr_array((X.data, indices, X.indptr), (X.shape[0], X.shape[1] - len(columns)))


def _label_vector(labels: Any, name: str, first_class: int) -> np.ndarray:
    """A one-hot matrix has its rows along its longer side. A row without a 1 has no label."""
    if _is_vector(labels):
        # In an array without signs, -1 wraps round to the greatest value.
        top = np.iinfo(labels.dtype).max if labels.dtype.kind == "u" else None
        if top is not None and top in labels and top - 1 not in labels:
            return np.where(labels == top, -1, labels.astype(np.int64))
        return labels
    if labels.ndim == 2 and _is_numeric(labels) and min(labels.shape) > 1:
        matrix = labels.toarray() if sparse.issparse(labels) else labels
        ones = (matrix if len(matrix) >= matrix.shape[1] else matrix.T) == 1
        if np.isin(np.nan_to_num(matrix), (-1, 0, 1)).all() and ones.sum(axis=1).max() == 1:
            return np.where(ones.any(axis=1), ones.argmax(axis=1) + first_class, np.nan)
    raise InputError(
        f"The labels must be a vector, or a matrix with at most one 1 in a row among zeros, not "
        f"{_describe(name, labels)}."
    )


def _check_finite(X: Any, rows: np.ndarray, name: str, skipped: int) -> None:
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        cells = sparse.coo_array(X)
        k = np.isfinite(cells.data).argmin()
        raise InputError(
            f"Row {rows[cells.row[k]]}, column {cells.col[k] + 1 - skipped} of {name!r} (counting "
            f"from 1) is {cells.data[k]}. Fill in or drop such values."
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
    if isinstance(value, Unreadable):
        return f"{name!r} ({value})"
    kind = " cell" if _is_cell_of_arrays(value) else ""
    return f"{name!r} ({' × '.join(map(str, value.shape)) or 'scalar'}{kind})"


def _choose(variables: Mapping[str, Any], wanted: str | None, likely: list[str], role: str) -> str:
    names = list(variables)
    found = likely if wanted is None else [names[i] for i in matches(wanted, names)]
    if len(found) == 1 and isinstance(variables[found[0]], Unreadable):
        raise InputError(
            f"{_describe(found[0], variables[found[0]])} is of a type that only MATLAB reads. Save "
            f"cellstr({found[0]}) instead, or name another variable with the {role}."
        )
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
