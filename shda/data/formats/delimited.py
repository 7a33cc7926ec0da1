"""CSV, TSV and text whose columns are apart by spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from shda.data.formats import FORMATS
from shda.data.formats.contents import MAX_ROWS, MAX_TABLE_CELLS, Options, Table, check_limit
from shda.data.formats.sheets import Grid, grid_from_rows, is_number, names_labels, table_from_grid
from shda.data.formats.text import Text, read_text
from shda.errors import InputError

DELIMITERS = ",;\t| "
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 200_000
MAX_CELL_LENGTH = 10_000_000


def read(path: Path, options: Options) -> Table:
    csv.field_size_limit(MAX_CELL_LENGTH)
    text = read_text(path, options)
    sample = text.lines().readlines(SAMPLE_CHARACTERS)[:SAMPLE_LINES]
    if len(sample) < 10:
        sample = list(islice(text.lines(), 10))
    _check_format(sample)
    delimiter = (options.delimiter or "").replace("\\t", "\t")
    if len(delimiter) > 1:
        raise InputError(f"The delimiter must be one character, not {delimiter!r}.")
    delimiter = delimiter or max(DELIMITERS, key=lambda d: _fit(sample, d, options))
    if delimiter == "\t" and not options.delimiter and _is_aligned(sample):
        delimiter = " "
    if delimiter != " ":
        # Counting bytes refuses a table that is far too large much sooner than parsing would.
        cells = text.data.count(delimiter.encode())
        check_limit(cells, MAX_TABLE_CELLS, "cells")
        check_limit(min(cells, text.data.count(b"\n")) - SAMPLE_LINES, MAX_ROWS, "rows")
    table = table_from_grid(_grid(text, sample, delimiter, options), options)
    return replace(table, delimiter=delimiter, encoding=text.encoding)


def _check_format(sample: list[str]) -> None:
    first = next((line for line in sample if line.strip() and line[0] not in "#%"), "")
    for kind in FORMATS:
        if kind.signature and re.match(kind.signature, first.strip()):
            raise InputError(f"It is {kind.name} text, not a table. Give --format {kind.name}.")


def _fit(sample: list[str], delimiter: str, options: Options) -> tuple[bool, bool, int, int]:
    """How well a delimiter cuts: into even rows, with the labels' name, and around numbers."""
    rows = [row for row in _cut(sample, delimiter) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    even = max((widths[width] + widths[width - 1] for width in widths), default=0)
    numbers = sum(is_number(cell) for row in rows[-30:] for cell in row[:10] + row[10:][-10:])
    if delimiter == " ":  # Sentences have spaces too.
        fits = 5 * even >= 4 * len(rows) and 2 * numbers >= len(rows[-30:])
        return fits, False, numbers if fits else -1, 0
    return 2 * even > len(rows), any(names_labels(row, options) for row in rows), numbers, even


def _is_aligned(sample: list[str]) -> bool:
    """Whether the rows are even only if a run of tabs counts as one."""
    lines = [line for line in sample if line.strip()]
    tabs, words = {line.count("\t") for line in lines}, {len(line.split()) for line in lines}
    return len(tabs) > 1 and len(words) == 1


def _cut(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    if delimiter == " ":
        lines = (line.strip() for line in lines if not line.startswith("# "))
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def _grid(text: Text, sample: list[str], delimiter: str, options: Options) -> Grid:
    """Arrow is several times as fast on long columns, but takes no ragged row."""
    names = [str(j) for row in _cut(sample[:1], delimiter) for j in range(len(row))]
    is_long = 0 < len(names) < 10 * text.data.count(b"\n")
    if is_long and delimiter in ",;\t|" and _quotes_are_paired(text.data, delimiter):
        with suppress(pa.ArrowInvalid):
            return arrow_csv.read_csv(
                pa.BufferReader(text.data),
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=1 << 24,
                    column_names=names,
                    encoding=text.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=delimiter, ignore_empty_lines=False, newlines_in_values=True
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ).columns
    try:
        return grid_from_rows(_rows(text, sample, delimiter, '"'), options)
    except csv.Error as error:
        if delimiter != "\t":
            raise InputError(str(error)) from error
    # Much TSV is written without quoting, so that a quote is a letter like any other.
    return grid_from_rows(_rows(text, sample, delimiter, None), options)


def _quotes_are_paired(data: bytes, delimiter: str) -> bool:
    """Arrow would let an unclosed quote swallow the rows after it."""
    cell = f'(?:"(?:[^"]|"")*"|[^"{delimiter}\\r\\n]*)'
    cells = f"^{cell}(?:[{delimiter}\\r\\n]{cell})*$"
    return (
        b'"' not in data
        or pc.match_substring_regex(pa.scalar(data, pa.large_binary()), cells).as_py()
    )


def _rows(text: Text, sample: list[str], delimiter: str, quote: str | None) -> Iterator[list[str]]:
    lines: Iterable[str] = text.lines()
    if delimiter == " ":
        width = max((len(line.split()) for line in sample if line[0] != "#"), default=0)
        lines = (_uncommented(line, width).replace("\t", " ").strip() for line in lines)
    # In `1, "a, b"` the space is part of the delimiter.
    top, is_quoted = "".join(sample[:1]), any(f'{delimiter} "' in line for line in sample)
    spaced = delimiter == " " or (is_quoted and top.count(delimiter) == top.count(f"{delimiter} "))
    number = 1
    try:
        for cells in csv.reader(
            lines, delimiter=delimiter, quotechar=quote, skipinitialspace=spaced, strict=True
        ):
            yield cells
            number += 1
    except csv.Error as error:
        raise csv.Error(f"Row {number} has a stray or unclosed quote ({error}).") from error


def _uncommented(line: str, width: int) -> str:
    """NumPy starts its header with #, as it does any other comment."""
    if not line.startswith("# "):
        return line
    return line[2:] if len(line.split()) == width + 1 else ""
