"""Writing the user's table with its labels filled in, and the rows to review marked."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.core.files import atomic_path
from shda.data.formats.contents import Contents, Table, is_text, texts
from shda.data.formats.numbers import ANY_NUMBER
from shda.data.formats.sheets import is_number
from shda.data.meaning.added import NEXT, UNLIKE, WRONG, added_names
from shda.data.meaning.features import NUMBER, plain_numbers
from shda.errors import InputError

FORMULA = r"^[\s\p{Z}]*[-+=@＝＋－＠].|^[\t\r]\s*\S"
WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,14}")
BLOCK_CELLS = 2_000_000
SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_575, 16_380, 32_767


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The ``rows`` to fill in, every row's likeliest label and confidence, and the rows to review.

    ``wrong`` maps a row whose given label looks wrong to a likelier one.
    """

    rows: np.ndarray = field(default_factory=lambda: np.arange(0))
    labels: Sequence[str] = ()
    confidence: np.ndarray = field(default_factory=lambda: np.empty(0))
    suggestions: Sequence[int] = ()
    wrong: Mapping[int, str] = field(default_factory=dict)
    unlike: Sequence[int] = ()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write a file whole or not at all. One that it replaces passes on its permissions."""
    with atomic_path(path) as partial:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial


def check_fits(suffix: str, table: Table) -> None:
    if suffix.lower() == ".xlsx" and (
        len(table.rows) > SHEET_ROWS or len(table.names) > SHEET_COLUMNS
    ):
        raise InputError(
            f"A sheet has room for {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write a .csv."
        )


def write_labelled(path: Path, suffix: str, contents: Contents, findings: Findings) -> None:
    """Write a table in the format that ``suffix`` names."""
    table = _labelled(contents, findings)
    numeric = {j for j, kind in contents.kinds.items() if kind == NUMBER}
    with replacing(path) as partial:
        if suffix.lower() == ".xlsx":
            _write_workbook(partial, table, numeric | {len(table.names) - 4}, contents.label_column)
            return
        # A spreadsheet that has decimal commas expects semicolons.
        usual = ";" if table.decimal == "," else ","
        delimiter = usual if table.delimiter in "\t " else table.delimiter
        # Without a byte-order mark, Excel misreads all but ASCII.
        is_ascii = "".join([*table.names, *set(contents.labels), *set(findings.labels)]).isascii()
        marked = table.encoding not in (None, "ascii", "utf-8") or not (table.encoding or is_ascii)
        _write_text(
            partial, table, numeric, "\t" if suffix.lower() == ".tsv" else delimiter, marked
        )


def _labelled(contents: Contents, findings: Findings) -> Table:
    table, n = contents.table, len(contents.labels)
    labels, confidence, predicted = list(contents.labels), [""] * n, ["false"] * n
    for row in findings.rows.tolist():
        labels[row], predicted[row] = findings.labels[row], "true"
        if np.isfinite(value := findings.confidence[row]):
            confidence[row] = f"{value:.3f}".replace(".", table.decimal)
    review = list(contents.earlier.notes) if contents.earlier else [""] * n
    for row, note in [
        *((row, NEXT) for row in findings.suggestions),
        *((row, UNLIKE) for row in findings.unlike),
        *((row, f"{WRONG}: may be {label}") for row, label in findings.wrong.items()),
    ]:
        review[row] = f"{review[row]}; {note}" if review[row] else note
    columns = [
        c if isinstance(c, pa.ChunkedArray) else pa.chunked_array([c]) for c in table.columns
    ]
    columns += [pa.chunked_array([cells]) for cells in (confidence, predicted, review, labels)]
    columns[contents.label_column] = columns[-1]
    names = table.names + added_names(table.names[contents.label_column], table.names)
    return replace(table, names=names, columns=columns)


def _write_workbook(path: Path, table: Table, numeric: set[int], label_column: int) -> None:
    """Numbers are stored as numbers. All else is text, which a spreadsheet never runs."""
    from xlsxwriter import Workbook

    as_typed = {label_column, len(table.names) - 1}
    with path.open("wb") as stream, Workbook(stream, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(label_column, label_column, 16, book.add_format({"num_format": "@"}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), len(table.names) - 1)
        _write_row(sheet, 0, table.names)
        step = max(1, BLOCK_CELLS // 10 // len(table.names))
        for start in range(0, len(table.rows), step):
            block = [
                texts(cells) if j in as_typed else _typed(cells, j in numeric, table.decimal)
                for j, cells in enumerate(column[start : start + step] for column in table.columns)
            ]
            for row, cells in enumerate(zip(*block, strict=True), start=start + 1):
                _write_row(sheet, row, cells)


def _typed(column: pa.ChunkedArray, numeric: bool, decimal: str) -> list[Any]:
    cells = texts(column)
    if pa.types.is_floating(column.type):
        column, numeric, decimal = pa.chunked_array([cells]), True, "."
    values = plain_numbers(column, decimal).tolist()
    return [
        value if value == value and (numeric or WHOLE_NUMBER.fullmatch(cell)) else cell
        for cell, value in zip(cells, values, strict=True)
    ]


def _write_row(sheet: Any, row: int, cells: Sequence[Any]) -> None:
    for j, cell in enumerate(cells):
        if not isinstance(cell, str):
            sheet.write_number(row, j, cell)
        elif len(cell) > SHEET_CHARACTERS:
            raise InputError(f"A sheet's cell holds {SHEET_CHARACTERS:,} characters. Write a .csv.")
        elif cell.startswith("<r>"):  # XlsxWriter would take it for its own XML.
            sheet.write_rich_string(row, j, cell[0], cell[1], cell[2:])
        elif cell:
            sheet.write_string(row, j, cell)


def _write_text(path: Path, table: Table, numeric: set[int], delimiter: str, marked: bool) -> None:
    safe = {
        j for j, column in enumerate(table.columns) if _holds_only_numbers(column, j in numeric)
    }
    names = _quoted(_inert(pa.array(table.names)), delimiter)
    with path.open("wb") as stream:
        header = delimiter.join(names.to_pylist()) + "\n"
        stream.write(header.encode("utf-8-sig" if marked else "utf-8"))
        step = max(100, BLOCK_CELLS // len(table.columns))
        for start in range(0, len(table.rows), step):
            block = [_text(column[start : start + step]) for column in table.columns]
            block = [cells if j in safe else _inert(cells) for j, cells in enumerate(block)]
            stream.write("\n".join([*_lines(block, delimiter), ""]).encode())


def _holds_only_numbers(column: pa.ChunkedArray, numeric: bool) -> bool:
    """In a column of numbers, all have a unit or none has."""
    if is_text(column):
        return numeric and is_number(column[0].as_py())
    return pa.types.is_integer(column.type) or pa.types.is_floating(column.type)


def _text(column: Any) -> Any:
    if is_text(column) or _holds_only_numbers(column, True):
        return column.cast(pa.string()).fill_null("")
    return pa.array(texts(column), pa.string())


def _inert(cells: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. A signed number is safe."""
    number = pc.match_substring_regex(pc.utf8_trim(cells, " \t%"), ANY_NUMBER)
    formula = pc.and_not(pc.match_substring_regex(cells, f"(?s){FORMULA}"), number)
    return pc.if_else(formula, pc.binary_join_element_wise("'", cells, ""), cells)


def _quoted(cells: Any, delimiter: str) -> Any:
    special = pc.match_substring_regex(cells, f'["\r\n\\x{{{ord(delimiter):x}}}]')
    doubled = pc.replace_substring(cells, '"', '""')
    return pc.if_else(special, pc.binary_join_element_wise('"', doubled, '"', ""), cells)


def _lines(block: list[Any], delimiter: str) -> list[str]:
    """Join columns into lines. Arrow's own CSV writer would put quotes around every number."""
    lines = pc.binary_join_element_wise(*block, delimiter).to_pylist()
    text = "".join(lines)
    if text.count(delimiter) > len(lines) * (len(block) - 1) or any(c in text for c in '"\r\n'):
        block = [_quoted(cells, delimiter) for cells in block]
        lines = pc.binary_join_element_wise(*block, delimiter).to_pylist()
    return lines
