"""The columns that `shda label` adds, and what they tell when its output is read again."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.data.formats.contents import (
    AS_WRITTEN,
    Earlier,
    Table,
    find_column,
    fold,
    is_text,
    matches,
    texts,
)
from shda.data.meaning.classes import ESCAPE, class_name
from shda.errors import InputError

PREDICTED = re.compile(r"predicted(_\d+)?")
# A spreadsheet translates true and false, and a person may type any of these.
YES = ("true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro")
NO = ("false", "f", "no", "n", "0", "", "falsch", "faux", "falso", "onwaar")
# The notes of the review column.
NEXT, WRONG, UNLIKE = "label next", "looks wrong", "unlike any class"
ANSWERED, CORRECTED = "answered", "corrected"
INCOMPLETE = (
    "It is an output of shda label without all of the added columns, so its predicted labels "
    "would count as given. Use the whole output or the original file. To accept every "
    "prediction, delete the other added columns too."
)


def added_names(label: str, taken: list[str]) -> list[str]:
    """Name the added columns, with a number if the table has any of the names already."""
    number = 1
    while {*map(fold, taken)} & {*map(fold, _names(label, f"_{number}" * (number > 1)))}:
        number += 1
    return _names(label, f"_{number}" * (number > 1))


def _names(label: str, suffix: str) -> list[str]:
    names = ["confidence", "predicted", "review", f"{label.strip()}_as_written"]
    return [name + suffix for name in names]


def without_predictions(table: Table, labels: str | None) -> tuple[Table, Earlier | None]:
    """Take the added columns off an earlier output, and empty the labels that it predicted.

    A label is the user's if it is not marked as predicted, or is no longer as it was written.
    """
    if not any(map(AS_WRITTEN.fullmatch, table.names)):
        if has_predictions(table):
            raise InputError(INCOMPLETE)
        return table, None
    table = _unescaped(table)
    *_, copy = filter(None, map(AS_WRITTEN.fullmatch, table.names))
    names = _names(copy[1], copy[2] or "")
    added = {name: places[-1] for name in names if (places := matches(name, table.names))}
    if names[1] not in added:
        raise InputError(INCOMPLETE)
    confidence, predicted, review, written = (
        texts(table.columns[added[name]]) if name in added else [""] * len(table.rows)
        for name in names
    )
    table = table.without(added.values())
    j = _label_column(table, copy[1], labels)
    typed = texts(table.columns[j])
    classes = set(typed) - {"", ANSWERED, CORRECTED}
    _check_no_label(table, names[1], predicted, [fold(cell) not in YES + NO for cell in predicted])
    _check_no_label(table, names[2], review, [cell in classes for cell in review])

    marked = np.array([fold(cell) in YES for cell in predicted])
    pairs = zip(typed, written, strict=True)
    changed = np.array([a != b and class_name(a) != class_name(b) for a, b in pairs])
    given = (~marked | changed) & _filled(typed)
    answered = marked | _filled(confidence) | ~_filled(written) | _has(review, ANSWERED)
    corrected = changed | _has(review, CORRECTED)
    notes = np.select([~given, answered, corrected], ["", ANSWERED, CORRECTED], "")
    columns = list(table.columns)
    columns[j] = pc.if_else(given, pa.chunked_array([typed]), "")
    unanswered = int((_has(review, NEXT) & marked & ~given).sum())
    return replace(table, columns=columns), Earlier(j, notes.tolist(), unanswered)


def _label_column(table: Table, written: str, wanted: str | None) -> int:
    """The column that the output was written for, unless it has been renamed since."""
    j = find_column(wanted or written, table)
    if (own := matches(written, table.names)) and j not in own:
        raise InputError(f"It is an output of shda label for {written!r}, not {wanted!r}.")
    return j


def _check_no_label(table: Table, name: str, cells: list[str], misplaced: list[bool]) -> None:
    if any(misplaced):
        row = misplaced.index(True)
        raise InputError(
            f"Row {table.rows[row]}, column {name!r} holds {cells[row]!r}. Type a label in the "
            "label column, and true or false in the one that marks predictions."
        )


def _unescaped(table: Table) -> Table:
    def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
        escaped = is_text(column) and pc.any(pc.starts_with(column, "'")).as_py()
        return pc.replace_substring_regex(column, ESCAPE, r"\1") if escaped else column

    names = plain(pa.chunked_array([table.names])).to_pylist()
    return replace(table, names=names, columns=list(map(plain, table.columns)))


def has_predictions(table: Table) -> bool:
    """Whether a column marks predicted rows, beside a confidence that only those rows have."""
    for j, name in enumerate(table.names):
        found = PREDICTED.fullmatch(name)
        if found and (beside := matches(f"confidence{found[1] or ''}", table.names)):
            marks = np.array([fold(mark) for mark in texts(table.columns[j])])
            unrated = ~_filled(texts(table.columns[beside[0]]))
            if np.isin(marks, YES + NO).all() and (unrated & np.isin(marks, NO)).any():
                return bool(np.isin(marks, YES).any())
    return False


def _filled(cells: list[str]) -> np.ndarray:
    return np.array([bool(cell.strip()) for cell in cells])


def _has(review: list[str], note: str) -> np.ndarray:
    return np.array([note in cell.split("; ") for cell in review])
