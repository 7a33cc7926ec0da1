"""What to read from a file, what comes back, and the limits on both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shda.errors import InputError

MAX_BYTES = 8_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 101_000
MAX_TABLE_CELLS = 250_000_000
MAX_ARRAY_CELLS = 1_000_000_000
USUAL_LABEL_NAMES = ("label", "labels", "class", "y", "target", "gnd")
# The columns that `shda label` adds, and the values of the second.
ADDED_COLUMNS = ("confidence", "predicted")
MARKS = ("false", "true")


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a file. Whatever is ``None`` is taken from the file, if it is unambiguous."""

    labels: str | None = None
    features: str | None = None
    cell: int | None = None
    id_columns: Sequence[str] = ()
    maybe_ids: Sequence[str] = ()
    """Identifier columns that the file need not have."""
    where: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    max_rows: int = MAX_ROWS


@dataclass(frozen=True, kw_only=True)
class Table:
    """Columns as the file holds them, and the number by which the user knows each row.

    A column is an Arrow array, or a NumPy vector if the file holds arrays.
    """

    names: list[str]
    columns: list[Any]
    rows: np.ndarray
    delimiter: str = ","
    decimal: str = "."
    byte_order_mark: bool = False


@dataclass(frozen=True, kw_only=True)
class Contents:
    """A file's features, and its labels as text, which is empty on a row without one.

    ``label_column``, ``feature_columns`` and the keys of ``identifiers`` are positions in
    ``table``. The values of ``identifiers`` say why the column is no feature.
    """

    X: Any
    labels: list[str]
    table: Table
    label_column: int
    feature_columns: Sequence[int] = ()
    identifiers: Mapping[int, str] = field(default_factory=dict)
    classes: Sequence[str] = ()


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(f"It is past the limit of {limit:,} {unit}. Split it, or use a sample.")


def check_cells(cells: int) -> None:
    check_limit(cells, MAX_ARRAY_CELLS, "cells")


def check_size(rows: int, columns: int, options: Options) -> None:
    check_limit(rows, options.max_rows, "rows")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_TABLE_CELLS, "cells")


def chunks(stream: Any) -> Iterator[bytes]:
    """Yield a stream's bytes, up to a limit that compression would otherwise get around."""
    while chunk := stream.read(1 << 24):
        check_limit(stream.tell(), MAX_BYTES, "bytes")
        yield chunk


def fold(name: str) -> str:
    """A name without its letter case and stray spaces."""
    return " ".join(name.split()).casefold()


def matches(name: str, names: Sequence[str]) -> list[int]:
    """The positions of a name. Letter case and spaces count only if some name is exact."""
    exact = [i for i, other in enumerate(names) if other.strip() == name.strip()]
    return exact or [i for i, other in enumerate(names) if fold(other) == fold(name)]


def listing(items: Iterable[str], most: int = 12) -> str:
    """Join items for a message, leaving out the middle of a long list."""
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 4], f"… {len(items) - most + 1:,} more …", *items[-3:]]
    return ", ".join(items)


def as_text(value: Any) -> str:
    """The text of a typed cell. A whole float has no point, and a missing value is empty."""
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)
