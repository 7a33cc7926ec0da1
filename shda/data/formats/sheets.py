"""From rows of text, among which the header has to be found, to a table."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa

from shda.data.formats.contents import USUAL_LABEL_NAMES, Options, Table, check_size, fold
from shda.data.formats.numbers import ANY_NUMBER
from shda.errors import InputError

Row = tuple[int, list[str]]
HEAD_ROWS = 100
BLOCK_CELLS = 100_000
BLOCK_ROWS = 200
NUMBER = re.compile(ANY_NUMBER)


def has_label_column(rows: Iterator[Row], options: Options) -> bool:
    return _named_header(_head(rows), options) is not None


def is_number(cell: str) -> bool:
    return NUMBER.match(cell.strip()) is not None


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _without_empty(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _head(rows: Iterator[Row]) -> list[Row]:
    return list(islice(_without_empty(rows), HEAD_ROWS))


def _named_header(head: list[Row], options: Options) -> int | None:
    """The fullest row that names the label column. A title is shorter, and data comes later."""
    names = {fold(options.labels)} if options.labels else set(USUAL_LABEL_NAMES)
    if any(map(is_number, names)):
        return None
    found = []
    for i, (_, cells) in enumerate(head):
        if _filled(cells) > 1 and names.intersection(map(fold, cells)):
            found.append(i)
        if found and any(map(is_number, cells)) and 2 * _filled(cells) > _fullest(head[: i + 2]):
            break
    return max(found, key=lambda i: _filled(head[i][1]), default=None)


def _fullest(head: list[Row]) -> int:
    return max(_filled(cells) for _, cells in head)


def _find_header(head: list[Row], options: Options) -> tuple[list[str], int]:
    """Return the column names and where the data starts. Without a header, names count from 1."""
    start = _named_header(head, options)
    if start is not None and (options.labels or _looks_like_header(head[start:])):
        return head[start][1], start + 1
    fullest = _fullest(head)
    start = next(i for i, (_, cells) in enumerate(head) if 2 * _filled(cells) > fullest)
    if _looks_like_header(head[start:]):
        return head[start][1], start + 1
    return [str(i + 1) for i in range(max(len(cells) for _, cells in head))], start


def _looks_like_header(rows: list[Row]) -> bool:
    """Whether the first row has text above a number, or counts 0, 1, 2 as pandas' names do."""
    first, second = rows[0][1], rows[:2][-1][1]
    numbers = [cell for cell in first if is_number(cell)]
    if not numbers or any(
        above.strip() and not is_number(above) and is_number(below)
        for above, below in zip(first, second, strict=False)
    ):
        return True
    counted = [int(cell) for cell in numbers if cell.strip().isdecimal()]
    return len(counted) == len(numbers) > 2 and all(a + 1 == b for a, b in pairwise(counted))


def table_from_rows(rows: Iterator[Row], options: Options) -> Table:
    """Skip titles and empty rows, and keep every other cell's text as it is."""
    head = _head(rows)
    if not head:
        raise InputError("It is empty.")
    names, start = _find_header(head, options)
    if start == len(head):
        raise InputError("It has no rows below its header.")
    width = len(names)
    check_size(0, width, options)
    body = chain(head[start:], _without_empty(rows))
    numbers: list[int] = []
    short: list[int] = []
    blocks = []
    while block := list(islice(body, max(BLOCK_ROWS, BLOCK_CELLS // width))):
        numbers += [number for number, _ in block]
        short += [number for number, cells in block if len(cells) < width]
        check_size(len(numbers), width, options)
        cells = pa.array([_fitted(row, width) for row in block], pa.list_(pa.string())).values
        by_column = np.arange(len(cells)).reshape(-1, width).T.ravel()
        blocks.append((cells.take(by_column), len(block)))
    columns = [
        pa.chunked_array([cells.slice(j * n, n) for cells, n in blocks], pa.string())
        for j in range(width)
    ]
    # Some programs leave out the empty cells at the end of a row. If this one wrote them
    # elsewhere, a short row has lost a cell, and the cells after it may have moved.
    if short and names[-1].strip() and columns[-1].to_pylist().count("") > len(short):
        raise InputError(f"Row {short[0]} has fewer cells than the header's {width}.")
    # A delimiter at the end of every line, or a margin in a sheet, is not a column.
    used = [j for j in range(width) if names[j].strip() or _filled(columns[j].unique().to_pylist())]
    return Table(
        names=[names[j] for j in used], columns=[columns[j] for j in used], rows=np.array(numbers)
    )


def _fitted(row: Row, width: int) -> list[str]:
    number, cells = row
    if len(cells) == width:
        return cells
    if _filled(cells[width:]):
        raise InputError(
            f"Row {number} has {len(cells)} cells, but the header has {width}. Name every column, "
            "and put quotes around cells that contain the delimiter."
        )
    return cells[:width] + [""] * (width - len(cells))
