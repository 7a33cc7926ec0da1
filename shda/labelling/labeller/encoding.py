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
from sklearn.utils import check_array

from shda.core.problem import check_cells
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


def as_table(X: Any) -> pd.DataFrame | sparse.csr_array:
    """A sparse matrix stays one. All else becomes a DataFrame whose names are text."""
    if not isinstance(X, pd.DataFrame):
        try:
            X = check_array(
                X, accept_sparse="csr", dtype=None, ensure_all_finite=sparse.issparse(X)
            )
        except ValueError as error:
            raise InputError(f"X must be a table or a matrix: {error}") from error
        if sparse.issparse(X):
            return sparse.csr_array(X)
        X = pd.DataFrame(X, copy=False).infer_objects()
    if 0 in X.shape:
        raise InputError(f"X has {X.shape[0]} rows and {X.shape[1]} columns.")
    check_cells(X.shape, "X")
    return X.set_axis(X.columns.map(str), axis="columns").reset_index(drop=True)


class SparseEncoder:
    """Drops the columns that no row uses, and reduces what is still too large by an SVD."""

    plain, wide = True, True

    def __init__(self, X: sparse.csr_array, ignore: Collection[Any], identifiers: bool) -> None:
        unused = matrix_identifiers(X) if identifiers else {}
        unused |= dict.fromkeys(map(int, ignore), "ignored")
        self.columns = [Column(str(j), "unused", reason) for j, reason in unused.items()]
        self.used = np.setdiff1d(X.indices, list(unused)).astype(np.int64)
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
        check_names(table, [*map(str, ignore), *table.columns], "X")
        unused = dict.fromkeys(map(str, ignore), "ignored")
        if identifiers:
            rest = table.drop(columns=list(unused))
            found = find_identifiers(comparable(rest))
            unused |= {rest.columns[j]: reason for j, reason in found.items()}
        self.columns = [describe(table[name], unused.get(name)) for name in table.columns]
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
        check_names(table, [c.name for c in self.columns if c.kind != "unused"], "X", self.columns)
        if self.plain:
            return self.numbers.filled(table)[0]
        blocks = [self.numbers(table), *(other(table[other.name]) for other in self.others)]
        return np.hstack(blocks, dtype=np.float32)


def comparable(table: pd.DataFrame) -> list[tuple[str, Any]]:
    """The columns as the rule for identifiers takes them. An array's have no names."""
    return [
        (name, column.to_numpy(float, na_value=np.nan) if is_number(column) else column)
        for name, column in table.items()
    ]


def is_number(column: pd.Series) -> bool:
    return types.is_float_dtype(column) or types.is_integer_dtype(column)


def check_names(table: pd.DataFrame, needed: list[str], what: str, known: Any = ()) -> None:
    if twice := set(table.columns[table.columns.duplicated()]).intersection(needed):
        raise InputError(f"{what} has several columns named {min(twice)!r}. Rename all but one.")
    missing = [name for name in needed if name not in table.columns]
    if not missing:
        return
    new = {name.casefold(): name for name in set(table.columns) - {c.name for c in known}}
    close = get_close_matches(missing[0].casefold(), new, n=1)
    more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    hint = f" Is it now named {new[close[0]]!r}?" if close else ""
    raise InputError(f"{what} lacks the column {missing[0]!r}{more}.{hint}")


def describe(column: pd.Series, reason: str | None) -> Column:
    name = str(column.name)
    if reason:
        return Column(name, "unused", reason)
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
