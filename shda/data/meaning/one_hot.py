"""A labelled table as the matrix of numbers that the workflow's methods take."""

import numpy as np

from shda.data.formats.contents import Contents, listing
from shda.data.meaning.features import MAX_CATEGORIES, bad_cell
from shda.errors import InputError

MIN_ROWS = 20
ROWS_PER_CLASS = 3


def as_matrix(contents: Contents, y: np.ndarray) -> tuple[np.ndarray, dict[int, str], list[str]]:
    """Return the labelled rows as numbers, with a column of 0 and 1 for each category.

    The reasons for the columns that are left out come second, and the categories' names third.
    """
    table, keep = contents.table, y >= 0
    rows = slice(None) if keep.all() else keep
    blocks, left_out, categories, y = [], {}, [], y[rows]
    n_classes = y.max() + 1
    is_long = len(y) >= max(MIN_ROWS, ROWS_PER_CLASS * n_classes)
    is_sorted = is_long and 0 < np.count_nonzero(np.diff(y)) < n_classes
    for j, column in contents.features.items():
        values = column[rows]
        if values.dtype.kind == "f" and np.isnan(values).any():
            raise bad_cell(table, j, np.isnan(column) & keep, "a finite number")
        if values.dtype.kind == "M":
            left_out[j] = "dates"
        elif is_long and _restates(values, y, n_classes):
            left_out[j] = "the labels again"
        elif is_sorted and len(contents.features) > 1 and _follows_rows(values):
            left_out[j] = "follows the order of the rows, as the labels do"
        elif values.dtype.kind == "f":
            blocks.append(values.T)
        elif 1 < len(names := sorted(set(values), key=str)) <= min(MAX_CATEGORIES, len(values) / 2):
            blocks += [values == name for name in names[len(names) == 2 :]]
            categories.append(table.names[j])
        else:
            left_out[j] = "text that is no category"
    if not blocks:
        raise InputError(
            "It has no column of numbers or categories to use as features: "
            f"{listing(map(repr, table.names))}."
        )
    return np.ascontiguousarray(np.vstack(blocks, dtype=float).T), left_out, categories


def _restates(values: np.ndarray, y: np.ndarray, count: int) -> bool:
    """Whether a column is the classes under other names, as a class's name is to its number."""
    if values.ndim > 1 or len(set(values[: 2 * count].tolist())) > count:
        return False
    is_code = values.dtype == object or set(values - values.min()) == set(range(count))
    return is_code and len(set(values)) == len(set(zip(values, y, strict=True))) == count


def _follows_rows(values: np.ndarray) -> bool:
    """Whether numbers rise or fall from each row to the next, as the times of recording do."""
    if values.dtype == object or values.ndim > 1:
        return False
    return bool((np.diff(values) > 0).all() or (np.diff(values) < 0).all())
