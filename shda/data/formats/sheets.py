"""CSV, TSV and xlsx: rows of text, in which the header has to be found."""

import csv
import gzip
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from shda.data.formats.contents import (
    USUAL_LABEL_NAMES,
    Options,
    Table,
    as_text,
    check_bytes,
    check_size,
    fold,
    listing,
    matches,
)
from shda.data.formats.numbers import ANY_NUMBER
from shda.errors import InputError

Row = tuple[int, list[str]]
DELIMITERS = ",;\t|"
HEAD_ROWS = 50
BLOCK_CELLS = 250_000
BLOCK_ROWS = 200
MAX_CELL_LENGTH = 10_000_000
NUMBER = re.compile(ANY_NUMBER)


def read_delimited(path: Path, options: Options) -> Table:
    """Read CSV or TSV, which may be gzipped or the one table in a zip archive."""
    csv.field_size_limit(MAX_CELL_LENGTH)
    with _open_bytes(path) as stream:
        mark = stream.read(3) == b"\xef\xbb\xbf"
        stream.seek(0)
        lines = io.TextIOWrapper(stream, encoding=options.encoding, newline="")
        head = list(islice(lines, 4 * HEAD_ROWS))
        if any("\0" in line for line in head):
            raise InputError("It is binary, or UTF-16 text, which needs --encoding utf-16.")
        delimiter = options.delimiter or _find_delimiter(head)
        table = _table(_records(chain(head, lines), delimiter), options)
    return replace(table, delimiter=delimiter, byte_order_mark=mark)


def read_workbook(path: Path, options: Options) -> Table:
    """Read the named sheet, or else the only one that has the label column."""
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        names = book.sheet_names
        if options.sheet is not None:
            names = [names[i] for i in matches(options.sheet, names)]
        sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]

        def rows(position: int) -> Iterator[Row]:
            sheet = sheets[position]
            check_size(0, sheet.width, options)
            for number, cells in enumerate(sheet.iter_rows(preserve_errors=True), start=1):
                yield number, [_workbook_text(cell) for cell in cells]

        chosen = list(range(len(sheets)))
        if len(chosen) > 1:
            chosen = [i for i in chosen if _named_header(_head(rows(i)), options) is not None]
        if len(chosen) != 1:
            raise InputError(
                "It is unclear which sheet holds the table and its label column. Choose with "
                f"--sheet from {listing(map(repr, book.sheet_names))}."
            )
        return _table(rows(chosen[0]), options)


def _workbook_text(cell: object) -> str:
    # An error cell, such as #DIV/0!, has its text in `value`.
    return as_text(getattr(cell, "value", cell))


def _open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    if path.suffix.lower() == ".gz":
        return gzip.open(path)
    if not zipfile.is_zipfile(path):
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        tables = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith((".csv", ".tsv"))
            and not member.filename.startswith("__MACOSX/")
        ]
        if len(tables) != 1:
            raise InputError(
                "It is a zip archive, which must hold exactly one CSV or TSV file, but holds "
                f"{listing(map(repr, archive.namelist()))}."
            )
        check_bytes(tables[0].file_size)
        return archive.open(tables[0])


def _find_delimiter(lines: list[str]) -> str:
    """The delimiter that cuts out the most numbers, and then the most cells."""

    def score(delimiter: str) -> tuple[int, int]:
        rows = list(csv.reader((line[:1000] for line in lines), delimiter=delimiter))
        numbers = sum(_is_number(cell) for row in rows if len(row) > 1 for cell in row)
        return numbers, sum(len(row) > 1 for row in rows)

    return max(DELIMITERS, key=score)


def _records(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=delimiter, strict=True), 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(f"Row {number + 1} has a stray or unclosed quote ({error}).") from error


def _is_number(cell: str) -> bool:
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
    if any(map(_is_number, names)):
        return None
    found = []
    for i, (_, cells) in enumerate(head):
        if _filled(cells) > 1 and names.intersection(map(fold, cells)):
            found.append(i)
        if found and any(map(_is_number, cells)) and 2 * _filled(cells) > _fullest(head[: i + 2]):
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
    numbers = [cell for cell in first if _is_number(cell)]
    if not numbers or any(
        above.strip() and not _is_number(above) and _is_number(below)
        for above, below in zip(first, second, strict=False)
    ):
        return True
    counted = [int(cell) for cell in numbers if cell.strip().isdecimal()]
    return len(counted) == len(numbers) > 2 and all(a + 1 == b for a, b in pairwise(counted))


def _table(rows: Iterator[Row], options: Options) -> Table:
    head = _head(rows)
    if not head:
        raise InputError("It is empty.")
    names, start = _find_header(head, options)
    width = len(names)
    check_size(0, width, options)
    body = chain(head[start:], _without_empty(rows))
    numbers: list[int] = []
    blocks = []
    while block := list(islice(body, max(BLOCK_ROWS, BLOCK_CELLS // width))):
        numbers += [number for number, _ in block]
        check_size(len(numbers), width, options)
        cells = pa.array(chain.from_iterable(_fitted(row, width) for row in block), pa.string())
        by_column = np.arange(len(cells)).reshape(-1, width).T.ravel()
        blocks.append((cells.take(by_column), len(block)))
    columns = [
        pa.chunked_array([cells.slice(j * n, n) for cells, n in blocks], pa.string())
        for j in range(width)
    ]
    # A delimiter at the end of every line, or a margin in a sheet, is not a column.
    used = [j for j in range(width) if names[j].strip() or _filled(columns[j].unique().to_pylist())]
    return Table(
        names=[names[j] for j in used], columns=[columns[j] for j in used], rows=np.array(numbers)
    )


def _fitted(row: Row, width: int) -> list[str]:
    """Programs differ in whether they write the empty cells at the end of a row."""
    number, cells = row
    if len(cells) == width:
        return cells
    if _filled(cells[width:]):
        raise InputError(
            f"Row {number} has {len(cells)} cells, but the header has {width}. Name every column, "
            "and put quotes around cells that contain the delimiter."
        )
    return cells[:width] + [""] * (width - len(cells))
