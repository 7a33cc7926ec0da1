"""Sorting the columns of a table into labels, identifiers and features."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.data.formats.classes import class_name
from shda.data.formats.contents import (
    ADDED_COLUMNS,
    MARKS,
    USUAL_LABEL_NAMES,
    Contents,
    Options,
    Table,
    as_text,
    fold,
    listing,
    matches,
)
from shda.data.formats.numbers import ANY_NUMBER, find_decimal, parse_numbers
from shda.errors import InputError

MISSING = re.compile(r"|-+|\?|\.|#.*[!?]|#?n/?a|null|none|[-+]?(nan|inf|infinity)", re.IGNORECASE)
WITH_UNIT = re.compile(r"[-+−(<>~$€£¥ ]*[0-9]+([., ][0-9]+)*[-) ]*[^\d\s]{0,3}")
DATE = re.compile(r"[0-9]+\.[0-9]{1,2}\.[0-9]+")
TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
DECORATED = "numbers with units or symbols"


def split_columns(table: Table, options: Options) -> Contents:
    """Return the features and labels of a table, or name the first cell that prevents it."""
    if not len(table.rows):
        raise InputError("It has no rows.")
    _check_not_predicted(table)
    label = _label_column(table, options)
    filters = {find_column(name, table): value for name, value in options.where.items()}
    identifiers = {find_column(name, table): "named" for name in options.id_columns}
    identifiers |= {j: "named" for name in options.maybe_ids for j in matches(name, table.names)}
    if label in identifiers:
        raise InputError(f"{table.names[label]!r} cannot be both the labels and an identifier.")
    _check_not_total(table, label)
    others = [j for j in range(len(table.names)) if j not in {label, *filters, *identifiers}]
    text = ((table.names[j], table.columns[j]) for j in others if is_text(table.columns[j]))
    decimal = options.decimal or find_decimal(text, table.rows, table.delimiter)
    table = replace(table, decimal=decimal)
    keep = _rows_where(table, filters)

    features = {}
    for j in others:
        values = _values(table, j)
        if reason := _identifier_reason(table, j, values):
            identifiers[j] = reason
        else:
            _check_finite(table, j, values, keep)
            features[j] = values[keep]
    if not features:
        raise InputError(
            f"It has no column of numbers to use as features: {listing(map(repr, table.names))}."
        )
    if filters:
        columns = [column.filter(keep) for column in table.columns]
        table = replace(table, columns=columns, rows=table.rows[keep])
    positions = list(features)
    by_column = np.vstack([features.pop(j).T for j in positions])
    return Contents(
        X=np.ascontiguousarray(by_column.T),
        labels=texts(table.columns[label]),
        table=table,
        label_column=label,
        feature_columns=positions,
        identifiers=dict(sorted(identifiers.items())),
    )


def find_column(name: str, table: Table) -> int:
    """Find a column by name, or else by a negative position: -1 is the last."""
    found = matches(name, table.names)
    if len(found) > 1:
        raise InputError(
            f"Columns {listing(str(j + 1) for j in found)} are all named {name!r}. Rename all "
            "but one."
        )
    if found:
        return found[0]
    if re.fullmatch("-[1-9][0-9]*", name) and -int(name) <= len(table.names):
        return len(table.names) + int(name)
    raise InputError(f"It has no column {name!r}, only {listing(map(repr, table.names))}.")


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def texts(column: pa.ChunkedArray) -> list[str]:
    # NumPy knows the shortest text of a float32, which a Python float would lengthen.
    values = column.to_numpy() if pa.types.is_floating(column.type) else column.to_pylist()
    return [as_text(value) for value in values]


def _check_not_predicted(table: Table) -> None:
    """Predicted labels, read back as given ones, would make any accuracy meaningless."""
    if tuple(re.sub(r"_\d+$", "", name) for name in table.names[-2:]) != ADDED_COLUMNS:
        return
    confidence, marks = (texts(column) for column in table.columns[-2:])
    given = {text for text, mark in zip(confidence, marks, strict=True) if fold(mark) == MARKS[0]}
    if set(map(fold, marks)) == set(MARKS) and given == {""}:
        raise InputError(
            "It is an output of shda label, whose predicted labels would count as given. Add new "
            "labels to the original file, or delete the last two columns to accept them all."
        )


def _check_not_total(table: Table, label: int) -> None:
    last = [fold(column[-1].as_py() or "") for column in table.columns[:2] if is_text(column)]
    word = next((cell for cell in last if cell.rstrip(":") in TOTALS), None)
    labels = [fold(text) for text in texts(table.columns[label])] if word else []
    if word and (not labels[-1] or labels.count(labels[-1]) == 1):
        raise InputError(
            f"Row {table.rows[-1]} ({word!r}) looks like a total. Delete or rename it."
        )


def _label_column(table: Table, options: Options) -> int:
    if options.labels is not None:
        return find_column(options.labels, table)
    found = [j for j, name in enumerate(table.names) if fold(name) in USUAL_LABEL_NAMES]
    if not found:
        found = [j for j in range(len(table.names)) if _could_name_classes(table, j)]
    if len(found) != 1:
        raise InputError(
            "It is unclear which column holds the labels. Name one of "
            f"{listing(map(repr, table.names))}, or give its position from the end, such as -1."
        )
    return found[0]


def _could_name_classes(table: Table, j: int) -> bool:
    """Whether a column holds words, each on two rows or more on average."""
    column = table.columns[j]
    if not is_text(column) or 2 * pc.count_distinct(column).as_py() > len(column):
        return False
    return all(np.isnan(parse_numbers(column, decimal)).all() for decimal in ".,")


def _rows_where(table: Table, filters: dict[int, str]) -> np.ndarray:
    keep = np.ones(len(table.rows), dtype=bool)
    for j, wanted in filters.items():
        values = np.array([class_name(text) for text in texts(table.columns[j])], dtype=object)
        choices = sorted(set(values[keep]))
        keep &= values == class_name(str(wanted))
        if not keep.any():
            raise InputError(
                f"No row has {wanted!r} in column {table.names[j]!r}, which holds "
                f"{listing(map(repr, choices))}."
            )
    return keep


def _values(table: Table, j: int) -> np.ndarray:
    """The numbers of a column, with NaN for any other cell. Lists of numbers give a matrix."""
    column = table.columns[j]
    if is_text(column):
        return parse_numbers(column, table.decimal)
    if _is_numeric(column.type):
        return column.cast(pa.float64(), safe=False).to_numpy()
    if not _is_numeric(getattr(column.type, "value_type", pa.null())):
        return np.full(len(column), np.nan)
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        row = (lengths != usual).argmax()
        raise InputError(
            f"Row {table.rows[row]}, column {table.names[j]!r} holds {lengths[row]} numbers, but "
            f"most rows hold {usual}."
        )
    values = pc.list_flatten(column).cast(pa.float64(), safe=False).to_numpy()
    return values.reshape(len(column), usual)


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _identifier_reason(table: Table, j: int, values: np.ndarray) -> str | None:
    """Why a column is no feature. ``None`` means that every cell has to be a number."""
    numeric = np.isfinite(values)
    if table.names[j].startswith("__index_level_"):
        return "pandas index"
    if numeric.all():
        counts_up = values.ndim == 1 and values[0] % 1 == 0 and (np.diff(values) == 1).all()
        return "counts up by one" if counts_up else None
    cells = texts(table.columns[j].filter(~numeric)) if is_text(table.columns[j]) else []
    cells = [cell for cell in map(str.strip, cells) if not MISSING.fullmatch(cell)]
    words = sum(not WITH_UNIT.fullmatch(cell) or bool(DATE.fullmatch(cell)) for cell in cells)
    if numeric.any():
        return "mostly text" if words > len(cells) - words + numeric.sum() else None
    if cells and all(re.match(ANY_NUMBER, cell) for cell in cells):
        return None  # Numbers with the other decimal mark.
    return DECORATED if cells and not words else "no numbers"


def _check_finite(table: Table, j: int, values: np.ndarray, keep: np.ndarray) -> None:
    bad = np.flatnonzero(keep & ~np.isfinite(values).reshape(len(values), -1).all(axis=1))
    if not len(bad):
        return
    cell = table.columns[j][bad[0]].as_py()
    found = "is empty" if cell is None or not str(cell).strip() else f"holds {cell!r:.60}"
    more = f" (the first of {len(bad):,} such cells)" if len(bad) > 1 else ""
    raise InputError(
        f"Row {table.rows[bad[0]]}, column {table.names[j] or j + 1!r} {found}, where a finite "
        f"number is needed{more}. Correct it, or declare the column an identifier (--id-column)."
    )
