"""What to read from a file, what comes back, and the limits on both."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from shda.errors import InputError

MAX_BYTES = 8_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 101_000
MAX_TABLE_CELLS = 250_000_000
MAX_ARRAY_CELLS = 1_000_000_000
USUAL_LABEL_NAMES = ("label", "labels", "class", "y", "target", "gnd")
# The last column that `shda label` adds: a copy of the labels.
AS_WRITTEN = re.compile(r"(.*)_as_written(_\d+)?", re.DOTALL)
# What people and programs write for "no label". Any of it may also be a class.
MARK = re.compile(
    r"\?+|-+|[.–—]|NA|na|<NA>|None|NaT|\\N|#[A-Z/0]+[!?]"
    r"|(?i:#?n/a|nan|null|missing|unknown|unlabell?ed|tbd|todo)"
)


class Unreadable(str):
    """The type of a variable that only its own program can read."""


@dataclass(frozen=True)
class Layout:
    """How a saved model's file was read: its columns' kinds, or the shape of its matrix."""

    kinds: dict[str, str]
    width: int
    dropped: list[int]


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
    encoding: str | None = None
    unlabelled: Sequence[str] = ()
    merge_similar: bool | None = None
    needs_labels: bool = True
    layout: Layout | None = None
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
    encoding: str | None = None

    @classmethod
    def from_arrow(cls, table: Any, rows: np.ndarray | None = None) -> Self:
        """Each field of a struct becomes a column, and categories become their values."""
        table = table.flatten()
        columns = [c.cast(c.type.value_type) if hasattr(c.type, "index_type") else c for c in table]
        rows = np.arange(1, len(table) + 1) if rows is None else rows
        columns = [c.fill_null("") if is_text(c) else c for c in columns]
        return cls(names=table.column_names, columns=columns, rows=rows)

    def filter(self, keep: np.ndarray) -> Self:
        return replace(self, columns=[c.filter(keep) for c in self.columns], rows=self.rows[keep])

    def without(self, positions: Collection[int]) -> Self:
        kept = [j for j in range(len(self.names)) if j not in positions]
        names, columns = [self.names[j] for j in kept], [self.columns[j] for j in kept]
        return replace(self, names=names, columns=columns)


@dataclass(frozen=True)
class Earlier:
    """What an output of `shda label` remembers. A row has a note if its label was typed there."""

    label_column: int
    notes: list[str]
    unanswered: int


@dataclass(frozen=True, kw_only=True)
class Contents:
    """A file's features, and its labels as text, which is empty on a row without one.

    Columns are known by their position in ``table``. A table's features are in ``features``, with
    their ``kinds``. A file of arrays has the matrix ``X`` instead, less its ``dropped`` columns.
    The values of ``identifiers`` say why a column is no feature, and ``notes`` are for the user.
    """

    table: Table
    labels: list[str]
    label_column: int
    features: Mapping[int, np.ndarray] = field(default_factory=dict)
    kinds: Mapping[int, str] = field(default_factory=dict)
    X: Any = None
    dropped: Sequence[int] = ()
    identifiers: Mapping[int, str] = field(default_factory=dict)
    classes: Sequence[str] = ()
    usual_mark: str = ""
    earlier: Earlier | None = None
    notes: Sequence[str] = ()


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
    """A name without its letter case and stray spaces, or the # that NumPy puts before it."""
    return " ".join(name.split()).casefold().removeprefix("# ")


def matches(name: str, names: Sequence[str]) -> list[int]:
    """The positions of a name. Letter case and spaces count only if some name is exact."""
    exact = [i for i, other in enumerate(names) if other.strip() == name.strip()]
    return exact or [i for i, other in enumerate(names) if fold(other) == fold(name)]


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


def unique_names(names: Sequence[str]) -> list[str]:
    """The second column named x becomes x', and so on."""
    found: dict[str, None] = {}
    for name in map(str.strip, names):
        while name in found:
            name += "'"
        found[name] = None
    return list(found)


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


def is_text(column: Any) -> bool:
    return str(getattr(column, "type", "")) in ("string", "large_string")


def texts(column: Any) -> list[str]:
    if is_text(column):
        return column.to_pylist()
    # NumPy knows the shortest text of a float32, which a Python float would lengthen.
    is_float = str(column.type) in ("halffloat", "float", "double")
    return [as_text(value) for value in (column.to_numpy() if is_float else column.to_pylist())]
