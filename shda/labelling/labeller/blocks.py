"""The encoder of each kind of column.

A column of numbers gets a variance of 1, and so, roughly, does a category or a date. Sentences
and wide blocks of numbers say more than one column does, and count as ``NARROW`` of them.
"""

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.preprocessing import OneHotEncoder

from shda.core.arrays import sample_rows
from shda.errors import InputError
from shda.labelling.labeller.columns import (
    MOST_CATEGORIES,
    Column,
    Kind,
    are_sentences,
    as_numbers,
    as_texts,
    as_vectors,
)
from shda.labelling.labeller.text import Grams, Sentences
from shda.methods.graph_self_training.views import NARROW

SAMPLE_ROWS = 2048
CYCLES = (365.2425, 7, 1)
"""The days in a year, a week and a day."""


def encoder_for(
    column: pd.Series, kind: Kind, text_model: str | None
) -> "Categories | Dates | Texts":
    if kind == "text":
        return Texts(column, text_model)
    return Dates(column) if kind == "date" else Categories(column, kind)


class Numbers:
    """All columns of numbers. A gap gets the median and, in a narrow table, a mark of its own.

    Beyond four median deviations, values grow only as their logarithm, so a long tail does not
    crush the rest of its column.
    """

    def __init__(self, table: pd.DataFrame, columns: list[Column]) -> None:
        self.names = [c.name for c in columns if c.kind == "number"]
        vectors = (table[c.name].dropna() for c in columns if c.kind == "vector")
        self.widths = {str(column.name): len(column.iloc[0]) for column in vectors}
        self.gap_words = {name: strays(table[name], "number") for name in self._not_numeric(table)}
        values = self._read(table)
        gaps = ~np.isfinite(values)
        self.wide = values.shape[1] > NARROW
        self.marked = gaps.any(axis=0) & (not self.wide)
        sample = sample_rows(values, SAMPLE_ROWS).astype(np.float64)
        sample[~np.isfinite(sample)] = np.nan
        self.median = pd.DataFrame(sample).median().fillna(0).to_numpy(values.dtype)
        sample = np.nan_to_num(sample - self.median)
        distances = np.sort(np.abs(sample), axis=0)
        self.spread = or_else(4 * distances[len(sample) // 2], or_else(distances[-1], 1))
        deviation = or_else(np.arcsinh(sample / self.spread).std(axis=0), 1)
        self.weights = np.sqrt(NARROW / max(len(deviation), NARROW)) / deviation

    def __call__(self, table: pd.DataFrame) -> np.ndarray:
        values, gaps = self.filled(table)
        scaled = np.arcsinh((values - self.median) / self.spread) * self.weights
        return np.hstack([scaled, gaps[:, self.marked]], dtype=np.float32)

    def filled(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        for name in self._not_numeric(table):
            check_strays(table[name], "number", self.gap_words.get(name, set()))
        values = self._read(table)
        gaps = ~np.isfinite(values)
        return (np.where(gaps, self.median, values) if gaps.any() else values), gaps

    def _not_numeric(self, table: pd.DataFrame) -> list[str]:
        dtypes = table.dtypes[self.names]
        return [name for name, dtype in dtypes.items() if not types.is_numeric_dtype(dtype)]

    def _read(self, table: pd.DataFrame) -> np.ndarray:
        parsed = {name: as_numbers(table[name], "number") for name in self._not_numeric(table)}
        block = table[self.names].assign(**parsed)
        dtype = np.float32 if (block.dtypes == np.float32).all() else np.float64
        values = block.to_numpy(dtype, na_value=np.nan)
        vectors = [as_vectors(table[name], width) for name, width in self.widths.items()]
        return np.hstack([values, *vectors]) if vectors else np.ascontiguousarray(values)


def or_else(values: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    return np.where(values > 0, values, others)


def strays(column: pd.Series, kind: Kind) -> set[str]:
    """The texts in a column of numbers or dates that are none."""
    return set(as_texts(column[np.isnan(as_numbers(column, kind))]).dropna())


def check_strays(column: pd.Series, kind: Kind, known: set[str]) -> None:
    if new := strays(column, kind) - known:
        raise InputError(
            f"Column {column.name!r} held {kind}s when the model was fitted, but now holds "
            f"{min(new)!r:.60}. Correct that cell, or leave it empty."
        )


class Categories:
    """One mark for each common value, and for a gap. Any other value has none."""

    def __init__(self, column: pd.Series, kind: Kind) -> None:
        self.name, self.kind = str(column.name), kind
        values = self._read(column).value_counts().index[:MOST_CATEGORIES]
        self.marks = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
        self.marks.fit(values.to_numpy(object)[:, None])

    def __call__(self, column: pd.Series) -> np.ndarray:
        return self.marks.transform(self._read(column).to_numpy(object)[:, None])

    def _read(self, column: pd.Series) -> pd.Series:
        if self.kind == "boolean":
            column = pd.Series(as_numbers(column, "boolean"))
        return as_texts(column).fillna("")


class Dates:
    """The time itself, and the place in each of ``CYCLES`` that the dates go round twice."""

    def __init__(self, column: pd.Series) -> None:
        self.name, self.gap_words = str(column.name), strays(column, "date")
        days = as_numbers(column, "date")
        days = days[np.isfinite(days)]
        self.centre, self.spread = days.mean(), days.std() or 1
        self.cycles = np.array([c for c in CYCLES if np.ptp(days) > 1.5 * c and np.ptp(days % c)])

    def __call__(self, column: pd.Series) -> np.ndarray:
        check_strays(column, "date", self.gap_words)
        days = as_numbers(column, "date")[:, None]
        angles = 2 * np.pi * days / self.cycles
        circles = np.hstack([np.sin(angles), np.cos(angles)]) / 2**0.5
        known = np.hstack([np.arcsinh((days - self.centre) / self.spread), circles])
        return np.hstack([np.nan_to_num(known), np.isnan(days)])


class Texts:
    """Sentences, or short texts with too many values for categories. A gap is all zeros."""

    def __init__(self, column: pd.Series, text_model: str | None) -> None:
        texts = as_texts(column).dropna().drop_duplicates()
        self.name, self.sentences = str(column.name), are_sentences(texts)
        self.embed = Sentences(text_model) if text_model else Grams(texts.to_numpy())

    def __call__(self, column: pd.Series) -> np.ndarray:
        codes, texts = pd.factorize(as_texts(column))
        # The extra text, which gaps point to, keeps a column of nothing but gaps from failing.
        vectors = self.embed(np.array([*texts, "gap"], dtype=object))
        vectors[-1] = 0
        return (vectors * np.float32(NARROW**0.5 if self.sentences else 1))[codes]
