"""Sorting the columns of a table into labels, identifiers and features."""

import re
from dataclasses import replace
from difflib import get_close_matches
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.data.formats.contents import (
    USUAL_LABEL_NAMES,
    Contents,
    Options,
    Table,
    find_column,
    fold,
    is_text,
    listing,
    matches,
    texts,
    unique_names,
)
from shda.data.formats.numbers import find_decimal, parse_numbers
from shda.data.formats.sheets import is_number
from shda.data.identifiers import find_identifiers
from shda.data.meaning.added import without_predictions
from shda.data.meaning.classes import class_name
from shda.data.meaning.features import (
    NO_TEXT,
    NUMBER,
    UNCLEAR_DATE,
    plain_numbers,
    read_columns,
    without_units,
)
from shda.errors import InputError

TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
FOOTER_ROWS = 4
# In the output for a set of images, each row's image.
IMAGE_COLUMN = "shda_image"


def split_columns(table: Table, options: Options) -> Contents:
    """Return the features and labels of a table, or name the first cell that prevents it."""
    if not len(table.rows):
        raise InputError("It has no rows.")
    table, earlier = without_predictions(table, options.labels)
    filters = {find_column(name, table): str(value) for name, value in options.where.items()}
    identifiers = {find_column(name, table): "named" for name in options.id_columns}
    identifiers |= {j: "named" for name in options.maybe_ids for j in matches(name, table.names)}
    label = earlier.label_column if earlier else _label_column(table, options)
    notes = []
    if label is None:
        label, name = len(table.names), options.labels or USUAL_LABEL_NAMES[0]
        empty = pa.chunked_array([[""] * len(table.rows)])
        table = replace(table, names=[*table.names, name], columns=[*table.columns, empty])
        notes += [] if options.layout else [f"It has no column {name!r}, so one was added."]
    identifiers |= _beside_features(table, label) if earlier else {}
    if label in identifiers:
        raise InputError(f"{table.names[label]!r} cannot be both the labels and an identifier.")
    others = [j for j in range(len(table.names)) if j not in {label, *filters, *identifiers}]
    kinds = _kinds_as_before(table, others, options)
    for j, wanted in filters.items():
        table = _rows_where(table, j, wanted)

    plain = _with_plain_numbers(table, kinds, options)
    table = replace(table, decimal=plain.decimal)
    for row, what in _not_data(plain, label, list(kinds)):
        notes.append(f"Row {table.rows[row]} is {what}, and was left out.")
        keep = np.arange(len(table.rows)) != row
        table, plain = table.filter(keep), plain.filter(keep)
        earlier = earlier and replace(earlier, notes=list(compress(earlier.notes, keep)))
    _check_not_total(table, label)
    found = read_columns(plain, kinds)
    identifiers |= {} if options.layout else _set_aside(table, found)
    used = [j for j in found if j not in identifiers]
    return Contents(
        table=table,
        labels=texts(table.columns[label]),
        label_column=label,
        features={j: found[j][1] for j in used},
        kinds={j: found[j][0] for j in used},
        identifiers=dict(sorted(identifiers.items())),
        earlier=earlier,
        notes=notes,
    )


def _beside_features(table: Table, label: int) -> dict[int, str]:
    """In the output for images or for a matrix, the columns that are not those."""
    if IMAGE_COLUMN in table.names:
        return {j: "beside the images" for j in range(len(table.names)) if j != label}
    after = table.names[label + 1 :]
    stem = after[0].removesuffix("1") if after and after[0].endswith("_1") else None
    is_matrix = after and after == [f"{stem}{j + 1}" for j in range(len(after))]
    return dict.fromkeys(range(label), "beside the matrix") if is_matrix else {}


def _with_plain_numbers(table: Table, kinds: dict[int, str | None], options: Options) -> Table:
    """The table without units, and with the decimal mark that its numbers call for."""
    numeric = [j for j in kinds if kinds[j] in (None, NUMBER) and is_text(table.columns[j])]
    bare = {j: without_units(table.columns[j]) for j in numeric}
    named = ((table.names[j], column) for j, column in bare.items())
    return replace(
        table,
        columns=[bare.get(j, column) for j, column in enumerate(table.columns)],
        decimal=options.decimal or find_decimal(named, table.rows, table.delimiter),
    )


def _set_aside(table: Table, found: dict[int, tuple[str, np.ndarray]]) -> dict[int, str]:
    reasons = {}
    for j, (kind, values) in found.items():
        if kind == UNCLEAR_DATE:
            reasons[j] = "dates that may have the day or the month first"
        elif not values.size or (kind == NUMBER and np.isnan(values).all()):
            reasons[j] = "empty"
    rest = [j for j in found if j not in reasons]
    named = ((table.names[j], found[j][1]) for j in rest)
    return reasons | {rest[i]: reason for i, reason in find_identifiers(named).items()}


def _kinds_as_before(table: Table, others: list[int], options: Options) -> dict[int, str | None]:
    """The columns to read. For a saved model they are its own, and have the kinds it knows."""
    if not options.layout:
        return dict.fromkeys(others)
    if options.layout.width:
        raise InputError("It is a table, but the model was fitted on a matrix. Give it one too.")
    names, kinds = unique_names(table.names), options.layout.kinds
    exact = {name: j for j, name in enumerate(names)}
    found = {name: [exact[name]] if name in exact else matches(name, names) for name in kinds}
    if missing := [name for name in kinds if len(found[name]) != 1]:
        spare = [names[j] for j in others if names[j] not in kinds]
        close = get_close_matches(missing[0], spare, 1)
        hint = f", so is {missing[0]!r} now {close[0]!r}?" if close else "."
        raise InputError(
            f"It lacks the model's columns {listing(map(repr, missing))}. It has "
            f"{listing(map(repr, table.names))}{hint}"
        )
    return {found[name][0]: kind for name, kind in kinds.items()}


def _label_column(table: Table, options: Options) -> int | None:
    """``None`` says that the table plainly has no labels, and need not have any."""
    usual = [j for j, name in enumerate(table.names) if fold(name) in USUAL_LABEL_NAMES]
    wanted = options.labels
    if wanted is not None:
        absent = not matches(wanted, table.names) and not wanted.lstrip("-").isdecimal()
        if absent and (options.layout or not usual and _may_lack_labels(table, options)):
            return None
        return find_column(wanted, table)
    found = usual or [j for j in range(len(table.names)) if _could_name_classes(table, j)]
    if not found and _may_lack_labels(table, options):
        return None
    if len(found) != 1:
        raise InputError(
            "It is unclear which column holds the labels. Name one of "
            f"{listing(map(repr, table.names))}, or give its position from the end, such as -1."
            + ("" if options.needs_labels else " If there are no labels yet, give a new name.")
        )
    return found[0]


def _may_lack_labels(table: Table, options: Options) -> bool:
    """A column with a like name, or with many empty cells, may be the one that was meant."""
    if options.needs_labels or get_close_matches(
        fold(options.labels or ""), map(fold, table.names), cutoff=0.7
    ):
        return False
    return all(3 * texts(column[:1000]).count("") < len(column[:1000]) for column in table.columns)


def _could_name_classes(table: Table, j: int) -> bool:
    """Whether a column holds words, each on two rows or more on average."""
    column = table.columns[j]
    if not is_text(column) or 2 * pc.count_distinct(column).as_py() > len(column):
        return False
    return all(np.isnan(parse_numbers(column, decimal)).all() for decimal in ".,")


def _rows_where(table: Table, j: int, wanted: str) -> Table:
    values = [class_name(text) for text in texts(table.columns[j])]
    keep = np.zeros(len(values), dtype=bool)
    keep[matches(class_name(wanted), values)] = True
    if not keep.any():
        raise InputError(
            f"No row has {wanted!r} in column {table.names[j]!r}, which holds "
            f"{listing(map(repr, sorted(set(values))))}."
        )
    return table.filter(keep)


def _not_data(table: Table, label: int, columns: list[int]) -> list[tuple[int, str]]:
    """The rows that are no data, from the bottom up: a note set apart, a total, or units."""
    labels, found = texts(table.columns[label]), []
    numbers = np.array([plain_numbers(table.columns[j], table.decimal) for j in columns[:8]])
    for row in range(len(labels) - 1, max(len(labels) - 1 - FOOTER_ROWS, 2), -1):
        if labels[row].strip() and labels.count(labels[row]) > 1:
            break
        if _is_note(table, row):
            found.append((row, "a note"))
        elif numbers.size and _adds_up(numbers[:, :row], numbers[:, row]):
            found.append((row, "a total"))
    if len(labels) > 2 and not labels[0].strip() and _holds_units(table, columns[:50]):
        found.append((0, "a row of units"))
    elif len(labels) > 10 and (not labels[0].strip() or labels.count(labels[0]) == 1):
        found += (
            [(0, "a total")] if numbers.size and _adds_up(numbers[:, 1:], numbers[:, 0]) else []
        )
    return found


def _holds_units(table: Table, columns: list[int]) -> bool:
    """Whether the first row has words above several numbers, and nothing else."""
    pairs = [texts(table.columns[j][:2]) for j in columns]
    filled = [(unit.strip(), below) for unit, below in pairs if unit.strip()]
    return len(filled) > 1 and all(
        is_number(below) and not is_number(unit) and not re.match(NO_TEXT, unit)
        for unit, below in filled
    )


def _is_note(table: Table, row: int) -> bool:
    """Whether a row comes after an empty one, and has only its first cell."""
    is_apart = (np.diff(table.rows[-FOOTER_ROWS - 1 : row + 1]) > 1).any()
    rest = (texts(column[row : row + 1])[0].strip() for column in table.columns[1:])
    return bool(is_apart) and len(table.names) > 2 and not any(rest)


def _adds_up(above: np.ndarray, last: np.ndarray) -> bool:
    """Whether most numbers of a row are their columns' sums. In a long table, 10% off will do."""
    above, last = np.nan_to_num(above[~np.isnan(last)]), last[~np.isnan(last)]
    sums, is_long = above.sum(axis=1), above.shape[1] >= 10
    exact = (abs(last - sums) < 1e-4 * abs(sums)) & (np.count_nonzero(above, axis=1) >= 3)
    near = (abs(last - sums) < 0.1 * abs(sums)) & (abs(last) > 3 * abs(above).max(axis=1))
    fits = (exact | (near & is_long)).sum()
    return bool(2 * fits > len(last) and (fits > 1 or is_long))


def _check_not_total(table: Table, label: int) -> None:
    last = [fold(column[-1].as_py() or "") for column in table.columns[:2] if is_text(column)]
    word = next((cell for cell in last if cell.rstrip(":") in TOTALS), None)
    labels = [fold(text) for text in texts(table.columns[label])] if word else []
    if word and (not labels[-1] or labels.count(labels[-1]) == 1):
        raise InputError(
            f"Row {table.rows[-1]} ({word!r}) looks like a total. Delete or rename it."
        )
