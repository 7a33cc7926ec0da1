"""From a table as it comes to a matrix in which distances mean something."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from shda.data.identifiers import find_identifiers, matrix_identifiers
from shda.errors import InputError
from shda.labelling.labeller.blocks import Numbers, encoder_for
from shda.labelling.labeller.columns import (
    Column,
    as_numbers,
    as_texts,
    kind_of,
)

MAX_DENSIFIED_CELLS = 100_000_000
REDUCED_WIDTH = 256


class SparseEncoder:
    """Drops the columns that no row uses, and reduces what is still too large by an SVD."""

    plain, wide = True, True

    def __init__(self, X: sparse.csr_array, ignore: Collection[Any], identifiers: bool) -> None:
        self.used = np.unique(X.indices)
        found = matrix_identifiers(self._select(X)) if identifiers else {}
        unused = {int(self.used[j]): reason for j, reason in found.items()}
        unused |= dict.fromkeys(map(int, ignore), "ignored")
        self.columns = [Column(str(j), "unused", reason) for j, reason in unused.items()]
        self.used = self.used[~np.isin(self.used, list(unused))]
        if not len(self.used):
            raise InputError("Every feature is constant, so nothing tells the classes apart.")
        self.svd = None
        if X.shape[0] * len(self.used) > MAX_DENSIFIED_CELLS and len(self.used) > REDUCED_WIDTH:
            self.svd = TruncatedSVD(REDUCED_WIDTH, n_iter=3, random_state=0)
            self.svd.fit(normalize(self._select(X)))

    def __call__(self, X: sparse.csr_array | pd.DataFrame) -> np.ndarray:
        X = self._select(sparse.csr_array(X))
        return self.svd.transform(normalize(X)) if self.svd else X.toarray()

    def _select(self, X: sparse.csr_array) -> sparse.csr_array:
        # Indexing would take memory for every column, and hashed features have billions.
        place = np.searchsorted(self.used, X.indices).clip(max=len(self.used) - 1)
        values = np.where(self.used[place] == X.indices, X.data, 0).astype(np.float32)
        return sparse.csr_array((values, place, X.indptr), (X.shape[0], len(self.used)))


class TableEncoder:
    """Learns how to use each column, and encodes any table that has those columns.

    Attributes
    ----------
    plain : bool
        The table is nothing but many numbers, such as an embedding or counts. They are passed on
        in their own units, from which the graph chooses how to compare rows.
    wide : bool
        The table has many numbers or sentences, so rows are best compared by angle.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        ignore: Collection[Any],
        identifiers: bool,
        text_model: str | None,
    ) -> None:
        check_names(table, [*map(str, ignore), *table.columns])
        unused = dict.fromkeys(map(str, ignore), "ignored")
        if identifiers:
            rest = table.drop(columns=list(unused))
            found = find_identifiers(comparable(rest))
            unused |= {rest.columns[j]: reason for j, reason in found.items()}
        self.columns = describe_all(table, unused)
        used = [column for column in self.columns if column.kind != "unused"]
        if not used:
            reasons = ", ".join(f"{c.name!r} ({c.note})" for c in self.columns[:10])
            raise InputError(
                f"No column of these {len(table):,} samples can tell classes apart: {reasons}."
            )
        self.numbers = Numbers(table, [c for c in used if c.kind in ("number", "vector")])
        self.others = [
            encoder_for(table[c.name], c.kind, text_model)
            for c in used
            if c.kind not in ("number", "vector")
        ]
        self.plain = self.numbers.wide and not self.others
        self.wide = self.numbers.wide or any(getattr(o, "sentences", False) for o in self.others)

    def __call__(self, table: pd.DataFrame) -> np.ndarray:
        check_names(table, [c.name for c in self.columns if c.kind != "unused"], self.columns)
        if self.plain:
            return self.numbers.filled(table)[0]
        blocks = [self.numbers(table), *(other(table[other.name]) for other in self.others)]
        return np.hstack(blocks, dtype=np.float32)


def comparable(table: pd.DataFrame) -> list[tuple[str, Any]]:
    """The columns as the rule for identifiers takes them."""
    return [
        (name, column.to_numpy(float, na_value=np.nan) if is_number(column) else column)
        for name, column in table.items()
    ]


def is_number(column: pd.Series) -> bool:
    return types.is_float_dtype(column) or types.is_integer_dtype(column)


def check_names(table: pd.DataFrame, needed: list[str], known: Collection[Column] = ()) -> None:
    if twice := set(table.columns[table.columns.duplicated()]).intersection(needed):
        raise InputError(f"The table has several columns named {min(twice)!r}. Rename all but one.")
    missing = [name for name in needed if name not in table.columns]
    if not missing:
        return
    new = {name.casefold(): name for name in set(table.columns) - {c.name for c in known}}
    close = get_close_matches(missing[0].casefold(), new, n=1)
    more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    hint = f" Is it now named {new[close[0]]!r}?" if close else ""
    raise InputError(f"The table lacks the column {missing[0]!r}{more}.{hint}")


def describe_all(table: pd.DataFrame, unused: dict[str, str]) -> list[Column]:
    """Thousands of columns of numbers are the rule, so the complete ones are judged at once."""
    floats = table.loc[:, [dtype in (np.float32, np.float64, np.int64) for dtype in table.dtypes]]
    lowest, highest = floats.min(skipna=False), floats.max(skipna=False)
    whole = floats.columns[(lowest < highest) & np.isfinite(lowest) & np.isfinite(highest)]
    known = {name: Column(name, "number") for name in whole}
    known |= {name: Column(name, "unused", reason) for name, reason in unused.items()}
    return [known.get(name) or describe(table[name]) for name in table.columns]


def describe(column: pd.Series) -> Column:
    name = str(column.name)
    if column.isna().all():
        return Column(name, "unused", "empty")
    kind, facts = kind_of(column), []
    if kind == "vector":
        gaps, varies = column.isna().to_numpy(), True
        facts.append(f"{len(column.dropna().iloc[0]):,} numbers")
    elif kind in ("category", "text"):
        texts = as_texts(column)
        gaps, varies = texts.isna().to_numpy(), texts.nunique() > 1
        facts.append(f"{texts.nunique():,} values")
    else:
        values = as_numbers(column, kind)
        gaps = ~np.isfinite(values)
        varies = (values[~gaps] != values[gaps.argmin()]).any()
    if gaps.all() or not (varies or gaps.any()):
        return Column(name, "unused", "empty" if gaps.all() else "constant")
    if gaps.any():
        facts.append(f"{gaps.sum():,} {'gap' if gaps.sum() == 1 else 'gaps'}")
    return Column(name, kind, ", ".join(facts))
