"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from shda.data.formats.contents import (
    MAX_BYTES,
    Options,
    Table,
    as_text,
    check_limit,
    chunks,
    listing,
    matches,
)
from shda.data.formats.sheets import HEAD_ROWS, grid_from_rows, names_labels, table_from_grid
from shda.errors import InputError

NEVER_CALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read(path: Path, options: Options) -> Table:
    """Read the named sheet, or else the only one that has the label column."""
    _check_archive(path)
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        names = book.sheet_names
        if options.sheet is not None:
            names = [names[i] for i in matches(options.sheet, names)]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        sheets = [sheet for sheet in sheets if sheet.height]
        if len(sheets) > 1:
            sheets = [sheet for sheet in sheets if _has_labels(sheet, options)]
        if len(sheets) != 1:
            raise InputError(
                "It does not have exactly one sheet with the label column. Choose with --sheet "
                f"from {listing(map(repr, book.sheet_names))}."
            )
        return table_from_grid(grid_from_rows(_rows(sheets[0]), options), options)


def _has_labels(sheet: Any, options: Options) -> bool:
    return any(names_labels(row, options) for row in islice(filter(any, _rows(sheet)), HEAD_ROWS))


def _rows(sheet: Any) -> Iterator[list[str]]:
    for cells in sheet.iter_rows(preserve_errors=True):
        # Nearly every cell is a float. An error cell, such as #DIV/0!, has its text in `value`.
        yield [
            repr(c).removesuffix(".0") if type(c) is float else as_text(getattr(c, "value", c))
            for c in cells
        ]


def _check_archive(path: Path) -> None:
    """Scripts save formulas without their values. Those cells would silently read as empty."""
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes")
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as stream:
                for chunk in chunks(stream):
                    if b"</f>" in chunk and (found := NEVER_CALCULATED.search(chunk)):
                        raise InputError(
                            f"Cell {found[1].decode()} holds a formula that was never calculated. "
                            "Store it as text, or open and save the workbook in a spreadsheet."
                        )
