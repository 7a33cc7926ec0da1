"""What kind of values each column of a table holds, and reading them as that kind."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from shda.errors import InputError

Kind = Literal["number", "category", "boolean", "date", "text", "vector", "unused"]
TRUTH = dict.fromkeys(["true", "yes", "t", "y", "1"], 1.0) | dict.fromkeys(
    ["false", "no", "f", "n", "0"], 0.0
)
ISO_DATE = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?"
MOST_CATEGORIES = 50
SENTENCE_WORDS = 3
MOSTLY = 0.9
"""A column is of numbers, or of dates, if this share of its cells is. The others are gaps."""


@dataclass(frozen=True)
class Column:
    """How a column was used. The ``note`` counts its values and gaps, or says why it was not."""

    name: str
    kind: Kind
    note: str = ""


def kind_of(column: pd.Series) -> Kind:
    """The kind of a column that has a value."""
    if types.is_bool_dtype(column):
        return "boolean"
    if types.is_complex_dtype(column):
        raise InputError(f"Complex data not supported, as in column {column.name!r}.")
    if types.is_numeric_dtype(column) or types.is_timedelta64_dtype(column):
        return "number"
    if types.is_datetime64_any_dtype(column):
        return "date"
    if isinstance(column.dropna().iloc[0], list | tuple | np.ndarray):
        return "vector" if is_vector(column.dropna().iloc[0]) else "text"
    counts = as_texts(column).value_counts()
    values = counts.index.to_series()

    def mostly(matches: pd.Series) -> bool:
        return counts[matches].sum() >= MOSTLY * counts.sum()

    if values.str.lower().isin(TRUTH).all():
        return "boolean"
    if isinstance(column.dtype, pd.CategoricalDtype) and len(values) <= MOST_CATEGORIES:
        return "category"
    if mostly(pd.to_numeric(values, errors="coerce").notna()):
        return "number"
    if mostly(values.str.fullmatch(ISO_DATE)):
        return "date"
    if are_sentences(values):
        few = len(values) <= min(MOST_CATEGORIES, counts.sum() / 5)
    else:
        few = counts.iloc[:MOST_CATEGORIES].sum() >= MOSTLY * counts.sum()
    return "category" if few else "text"


def is_vector(cell: Any) -> bool:
    return all(isinstance(value, int | float | np.number) for value in cell)


def are_sentences(texts: pd.Series) -> bool:
    """Whether texts run to several words, or to as many characters in a script without spaces."""
    words = texts.iloc[:1000].str.count(
        r"[\u0e00-\u0eff\u3040-\u9fff]{2}|[^\s\u0e00-\u0eff\u3040-\u9fff]+"
    )
    return bool(words.mean() >= SENTENCE_WORDS)


def as_texts(column: pd.Series) -> pd.Series:
    """Each cell's text, or None. 1, 1.0 and "1" are alike, since readers of files disagree."""
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    codes, values = pd.factorize(column)
    texts = [str(value).strip() for value in values]
    texts = [t[:-2] if t.endswith(".0") and t[:-2].lstrip("-").isdigit() else t for t in texts]
    lookup = np.array([*(text or None for text in texts), None], dtype=object)
    return pd.Series(lookup[codes], dtype=object, name=column.name)


def as_numbers(column: pd.Series, kind: Kind) -> np.ndarray:
    """Floats, with NaN for any cell that is not of the ``kind``. Dates count days since 1970."""
    if kind == "boolean":
        return as_texts(column).str.lower().map(TRUTH).to_numpy(float, na_value=np.nan)
    if kind == "date":
        if not types.is_datetime64_any_dtype(column):
            # The time on the local clock says more about a row than the time in Greenwich.
            local = as_texts(column).str.replace(
                r"(?<=:\d\d)(\.\d+)? ?(Z|[-+][\d:]+)$", "", regex=True
            )
            column = pd.to_datetime(local, format="ISO8601", errors="coerce")
        return (
            column.dt.tz_localize(None).to_numpy("datetime64[s]") - np.datetime64(0, "s")
        ) / np.timedelta64(1, "D")
    if types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    elif not types.is_numeric_dtype(column):
        column = pd.to_numeric(as_texts(column), errors="coerce")
    return column.to_numpy(float, na_value=np.nan)


def as_vectors(column: pd.Series, width: int) -> np.ndarray:
    rows = np.full((len(column), width), np.nan, dtype=np.float32)
    for row, cell in zip(np.flatnonzero(column.notna()), column.dropna(), strict=True):
        if np.shape(cell) != (width,):
            raise InputError(
                f"Column {column.name!r} holds lists of {width} numbers, but not in row {row} "
                "(counting from 0)."
            )
        rows[row] = cell
    return rows
