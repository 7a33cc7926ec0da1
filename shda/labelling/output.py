"""Writing the user's table with its labels filled in."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.core.files import atomic_path
from shda.data.formats.contents import Contents, Table, fold, is_text, texts
from shda.data.formats.numbers import ANY_NUMBER
from shda.errors import InputError

FORMULA = r"^[\s\p{Z}]*[-+=@＝＋－＠].|^[\t\r]\s*\S"
ADDED_COLUMNS = ("confidence", "predicted")
MARKS = ("false", "true")
BLOCK_CELLS = 2_000_000


def check_output(output: Path, inputs: Sequence[Path]) -> Path:
    """Return the output's real path, or refuse it before any work is done."""
    real = Path(os.path.realpath(output))
    for path in inputs:
        if real.exists() and path.exists() and real.samefile(path):
            raise InputError(f"The output {output} is the input {path}. Choose another name.")
    if output.suffix.lower() not in (".csv", ".tsv") or (real.exists() and not real.is_file()):
        raise InputError(f"The output must be a .csv or .tsv file, and {output} is not.")
    folder = next(parent for parent in real.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {output}: {folder} is not a writable folder.")
    return real


def added_names(table: Table) -> list[str]:
    """Name the added columns, with a number if the table has either name already."""
    taken = set(map(fold, table.names))
    names, number = list(ADDED_COLUMNS), 1
    while taken.intersection(names):
        number += 1
        names = [f"{name}_{number}" for name in ADDED_COLUMNS]
    return names


def write_labelled(
    path: Path, contents: Contents, filled: dict[int, tuple[str, float]], *, tabs: bool, mark: bool
) -> None:
    """Write the table as UTF-8. ``filled`` maps a row's index to its new label and confidence.

    ``mark`` asks for a byte-order mark, without which Excel misreads all but ASCII.
    """
    table = contents.table
    labels, confidences = list(contents.labels), [""] * len(table.rows)
    for row, (label, confidence) in filled.items():
        labels[row] = label
        if np.isfinite(confidence):
            confidences[row] = f"{confidence:.3f}".replace(".", table.decimal)
    marks = [MARKS[row in filled] for row in range(len(labels))]
    columns = [*table.columns, pa.array(confidences), pa.array(marks)]
    columns[contents.label_column] = pa.array(labels)
    numeric = {j for j, column in enumerate(columns) if getattr(column, "dtype", "O") != "O"}
    numeric |= {j for j, kind in contents.kinds.items() if kind == "number"}
    delimiter = "\t" if tabs else table.delimiter.replace("\t", ",").replace(" ", ",")

    names = _quoted(_inert(pa.array([*table.names, *added_names(table)])), delimiter)
    with atomic_path(path) as partial, partial.open("wb") as stream:
        header = delimiter.join(names.to_pylist()) + "\n"
        stream.write(header.encode("utf-8-sig" if mark else "utf-8"))
        step = max(100, BLOCK_CELLS // len(columns))
        for start in range(0, len(labels), step):
            block = [_text(column[start : start + step]) for column in columns]
            block = [cells if j in numeric else _inert(cells) for j, cells in enumerate(block)]
            stream.write("\n".join([*_lines(block, delimiter), ""]).encode())


def _text(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        column = pa.array(column)
    if is_text(column) or pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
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
