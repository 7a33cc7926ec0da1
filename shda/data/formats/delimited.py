"""CSV and TSV, which may be gzipped or the one table in a zip archive."""

import csv
import gzip
import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from shda.data.formats.contents import (
    MAX_ROWS,
    MAX_TABLE_CELLS,
    Options,
    Table,
    check_limit,
    chunks,
    listing,
)
from shda.data.formats.sheets import Row, is_number, table_from_rows
from shda.errors import InputError

DELIMITERS = ",;\t|"
SAMPLE_LINES = 200
MAX_CELL_LENGTH = 10_000_000


def read(path: Path, options: Options) -> Table:
    csv.field_size_limit(MAX_CELL_LENGTH)
    with _open_bytes(path) as stream:
        mark = stream.read(3) == b"\xef\xbb\xbf"
        stream.seek(0)
        lines = io.TextIOWrapper(stream, encoding=options.encoding, newline="")
        sample = list(islice(lines, SAMPLE_LINES))
        if sample and "\0" in sample[0]:
            raise InputError("It is binary, or UTF-16 text, which needs --encoding utf-16.")
        delimiter = options.delimiter or _find_delimiter(sample)
        _check_before_parsing(path, delimiter)
        table = table_from_rows(_records(chain(sample, lines), delimiter), options)
    return replace(table, delimiter=delimiter, byte_order_mark=mark)


def _open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    if path.suffix.lower() == ".gz":
        return gzip.open(path)
    if not zipfile.is_zipfile(path):
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        tables = [
            name
            for name in archive.namelist()
            if name.lower().endswith((".csv", ".tsv")) and not name.startswith("__MACOSX/")
        ]
        if len(tables) != 1:
            raise InputError(
                "It is a zip archive, which must hold exactly one CSV or TSV file, but holds "
                f"{listing(map(repr, archive.namelist()))}."
            )
        return archive.open(tables[0])


def _find_delimiter(lines: list[str]) -> str:
    """The delimiter that cuts out the most numbers, and then the one that cuts the most lines."""

    def score(delimiter: str) -> tuple[int, int]:
        # Both ends of a line, since a long text may come before the numbers or after them.
        ends = (line if len(line) < 600 else line[:300] + line[-300:] for line in lines)
        rows = [row for end in ends if len(row := end.split(delimiter)) > 1]
        return sum(is_number(cell.strip().strip('"')) for row in rows for cell in row), len(rows)

    return max(DELIMITERS, key=score)


def _check_before_parsing(path: Path, delimiter: str) -> None:
    """Counting bytes refuses a table that is far too large much sooner than parsing would."""
    cells = lines = 0
    with _open_bytes(path) as stream:
        for chunk in chunks(stream):
            cells += chunk.count(delimiter.encode())
            lines += chunk.count(b"\n")
            check_limit(cells, MAX_TABLE_CELLS, "cells")
            check_limit(min(cells, lines) - SAMPLE_LINES, MAX_ROWS, "rows")


def _records(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(csv.reader(lines, delimiter=delimiter, strict=True), 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(f"Row {number + 1} has a stray or unclosed quote ({error}).") from error
