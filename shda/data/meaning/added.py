"""The columns that `shda label` adds, and what they tell when its output is read again."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.data.formats.contents import Earlier, Table, find_column, fold, is_text, matches, texts
from shda.data.meaning.classes import ESCAPE, class_name
from shda.errors import InputError

AS_WRITTEN = re.compile(r"(.*)_as_written(_\d+)?", re.DOTALL)
PREDICTED = re.compile(r"predicted(_\d+)?")
# A spreadsheet translates true and false, and a person may type any of these.
YES = ("true", "t", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro")
NO = ("false", "f", "no", "n", "0", "", "falsch", "faux", "falso", "onwaar")
# The notes of the review column.
NEXT, WRONG, UNLIKE = "label next", "looks wrong", "unlike any class"
ANSWERED, CORRECTED = "answered", "corrected"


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
    if any(AS_WRITTEN.fullmatch(name.strip()) for name in table.names):
        table = _unescaped(table)
    copies = [found for name in table.names if (found := AS_WRITTEN.fullmatch(name.strip()))]
    names = _names(copies[-1][1], copies[-1][2] or "") if copies else []
    if not copies or not matches(names[1], table.names):
        if copies or has_predictions(table):
            raise InputError(
                "It is an output of shda label without all of the added columns, so its predicted "
                "labels would count as given. Use the whole output or the original file. To "
                "accept every prediction, delete the other added columns too."
            )
        return table, None
    added = {name: places[-1] for name in names if (places := matches(name, table.names))}
    confidence, predicted, review, written = (
        texts(table.columns[added[name]]) if name in added else [""] * len(table.rows)
        for name in names
    )
    table = table.without(added.values())
    renamed = labels is not None and not matches(copies[-1][1], table.names)
    j = find_column(labels if labels and renamed else copies[-1][1], table)
    if labels is not None and find_column(labels, table) != j:
        raise InputError(
            f"It is an output of shda label for the column {table.names[j]!r}, not {labels!r}."
        )
    typed = texts(table.columns[j])
    if misplaced := ({*review} & {*typed}) - {"", ANSWERED, CORRECTED}:
        raise InputError(
            f"Row {table.rows[review.index(min(misplaced))]}, column {names[2]!r} holds "
            f"{min(misplaced)!r}. A label belongs in the label column."
        )
    marked = _is_marked(predicted, table.rows, names[1])
    changed = np.array(
        [a != b and class_name(a) != class_name(b) for a, b in zip(typed, written, strict=True)]
    )
    given = ~marked | changed
    was_open = marked | _filled(confidence) | ~_filled(written)
    notes = np.where(was_open | _has(review, ANSWERED), ANSWERED, "")
    notes = np.where((notes == "") & (changed | _has(review, CORRECTED)), CORRECTED, notes)
    columns = list(table.columns)
    columns[j] = pa.chunked_array(
        [[t if keep else "" for t, keep in zip(typed, given, strict=True)]]
    )
    return replace(table, columns=columns), Earlier(
        label_column=j,
        notes=np.where(given & _filled(typed), notes, "").tolist(),
        unanswered=int((_has(review, NEXT) & ~given).sum()),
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


def _is_marked(cells: list[str], rows: np.ndarray, name: str) -> np.ndarray:
    marks = np.array([fold(cell) for cell in cells])
    if not (known := np.isin(marks, YES + NO)).all():
        raise InputError(
            f"Row {rows[known.argmin()]}, column {name!r} holds {cells[known.argmin()]!r}, not "
            "true or false. A label belongs in the label column."
        )
    return np.isin(marks, YES)


def _filled(cells: list[str]) -> np.ndarray:
    return np.array([bool(cell.strip()) for cell in cells])


def _has(review: list[str], note: str) -> np.ndarray:
    return np.array([note in cell.split("; ") for cell in review])
