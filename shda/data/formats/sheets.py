"""From a grid of text, in which the header has to be found, to a table."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.data.formats.contents import (
    AS_WRITTEN,
    MARK,
    USUAL_LABEL_NAMES,
    Options,
    Table,
    check_size,
    fold,
)
from shda.data.formats.numbers import ANY_NUMBER
from shda.errors import InputError

Grid = list[pa.ChunkedArray]
HEAD_ROWS = 100
HEAD_CELLS = 20_000
BLOCK_ROWS = 256
NUMBER = re.compile(ANY_NUMBER)


def is_number(cell: str) -> bool:
    return NUMBER.match(cell.strip()) is not None


def names_labels(cells: Sequence[str], options: Options) -> bool:
    """Whether a row of several cells has the name of the label column."""
    names = {fold(options.labels)} if options.labels else set(USUAL_LABEL_NAMES)
    found = names.intersection(map(fold, cells))
    return any(not is_number(name) for name in found) and _filled(cells) > 1


def grid_from_rows(rows: Iterator[list[str]], options: Options) -> Grid:
    """Turn rows into columns. The cells that a short row lacks are null."""
    blocks, height = [], 0
    while block := list(islice(rows, BLOCK_ROWS)):
        height, width = height + sum(map(any, block)), max(1, *map(len, block))
        check_size(height - HEAD_ROWS, width - 1, options)
        padded = [row if len(row) == width else row + [None] * (width - len(row)) for row in block]
        cells = pa.array(padded, pa.list_(pa.string())).values
        by_column = np.arange(len(cells)).reshape(-1, width).T.ravel()
        blocks.append((cells.take(by_column), len(block), width))
    return [
        pa.chunked_array(
            [cells.slice(j * n, n) if j < w else pa.nulls(n, cells.type) for cells, n, w in blocks]
        )
        for j in range(max((width for *_, width in blocks), default=0))
    ]


def table_from_grid(grid: Grid, options: Options) -> Table:
    """Skip titles and empty rows, and keep every other cell's text as it is."""
    rows = np.flatnonzero(_filled_rows(grid))
    if not len(rows):
        raise InputError("It is empty.")
    top = rows[: min(HEAD_ROWS, max(10, HEAD_CELLS // len(grid)))].tolist()
    cells = list(zip(*(column.slice(0, top[-1] + 1).to_pylist() for column in grid), strict=True))
    names, start = _find_header([[c for c in cells[row] if c is not None] for row in top], options)
    rows = rows[start:]
    if not len(rows):
        raise InputError("It has no rows below its header.")
    check_size(len(rows), len(names), options)
    first, taken = int(rows[0]), pa.array(rows)
    is_unbroken = first + len(rows) == len(grid[0])
    grid = [column.slice(first) if is_unbroken else column.take(taken) for column in grid]
    _check_widths(grid, names, rows + 1)
    columns = [column.fill_null("") if column.null_count else column for column in grid]
    # A delimiter at the end of every line, or a margin in a sheet, is not a column.
    used = [j for j, name in enumerate(names) if name.strip() or not _blank(columns[j]).all()]
    return Table(names=[names[j] for j in used], columns=[columns[j] for j in used], rows=rows + 1)


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _blank(column: pa.ChunkedArray) -> np.ndarray:
    return pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True).to_numpy()


def _filled_rows(grid: Grid) -> np.ndarray:
    empty = np.ones(len(grid[0]) if grid else 0, dtype=bool)
    for column in grid:
        empty[empty] = _blank(column.filter(empty))
        if not empty.any():
            break
    return ~empty


def _check_widths(grid: Grid, names: list[str], rows: np.ndarray) -> None:
    beyond = _filled_rows(grid[len(names) :])
    if beyond.any():
        cells = sum(column[beyond.argmax()].is_valid for column in grid)
        raise InputError(
            f"Row {rows[beyond.argmax()]} has {cells} cells, but the header has {len(names)}. Name "
            "every column, and put quotes around cells that contain the delimiter."
        )
    # Some programs leave out the empty cells at the end of a row. If this one wrote them
    # elsewhere, a short row has lost a cell, and the cells after it may have moved.
    last = grid[len(names) - 1]
    if last.null_count and names[-1].strip() and pc.any(pc.equal(last, "")).as_py():
        row = rows[last.is_null().to_numpy().argmax()]
        raise InputError(f"Row {row} has fewer cells than the header's {len(names)}.")


def _find_header(head: list[list[str]], options: Options) -> tuple[list[str], int]:
    """Return the column names and where the data starts. Without a header, names count from 1."""
    start = _named_header(head, options)
    if start is None or not (options.labels or _looks_like_header(head[start:])):
        fullest = max(map(_filled, head))
        start = next(i for i, cells in enumerate(head) if 2 * _filled(cells) > fullest)
        if not _looks_like_header(head[start:]):
            return [str(i + 1) for i in range(max(map(len, head[start:])))], start
    names, below = head[start], head[start + 1 :]
    # R and pandas give the column of row names no cell in the header.
    longer = [row for row in below if len(row) == len(names) + 1]
    row_names = {row[0] for row in longer if row[0].isdecimal() or not is_number(row[0])}
    if len(row_names) == len(below) and _filled([row[-1] for row in longer]):
        names = ["", *names]
    return names, start + 1


def _named_header(head: list[list[str]], options: Options) -> int | None:
    """The fullest row that names the label column. A title is shorter, and data comes later."""
    found = []
    for i, cells in enumerate(head):
        if names_labels(cells, options):
            found.append(i)
        fullest = max(map(_filled, head[: i + 2])) if found else 0
        if found and any(map(is_number, cells)) and 2 * _filled(cells) > fullest:
            break
    return max(found, key=lambda i: _filled(head[i]), default=None)


def _looks_like_header(rows: list[list[str]]) -> bool:
    """Whether the first row has names, or counts 0, 1, 2 as pandas' names do.

    Words that come again further down are values, and so are marks such as ``?``.
    """
    first, second = rows[0], rows[:2][-1]
    words = [j for j, cell in enumerate(first) if cell.strip() and not is_number(cell)]

    def is_name(j: int) -> bool:
        again = any(row[j : j + 1] == [first[j]] for row in rows[1:])
        return not again and not MARK.fullmatch(first[j].strip())

    if any(AS_WRITTEN.fullmatch(cell) for cell in first[-20:]):
        return True
    if any(j < len(second) and is_number(second[j]) and is_name(j) for j in words):
        return True
    numbers = [cell for cell in first if is_number(cell)]
    if not numbers:
        return 2 * sum(map(is_name, words)) > len(words) or any(map(is_number, second))
    counted = [int(cell) for cell in numbers if cell.strip().isdecimal()]
    return len(counted) == len(numbers) > 2 and all(a + 1 == b for a, b in pairwise(counted))
