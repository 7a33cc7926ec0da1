"""Tables as CSV and LaTeX, in which a user's text stays text."""

import io
import re
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_float_dtype, is_string_dtype

from shda.analysis.printing import to_latex
from shda.core.files import atomic_path

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")
_QUOTED = re.compile(r'(?:"[^"]*")+')


def write_table(
    table: pd.DataFrame, csv_path: str | Path, tex_path: str | Path | None = None
) -> None:
    """Write ``table`` in full precision as CSV and, if ``tex_path`` is given, as LaTeX.

    The CSV quotes all text and nothing else, and leaves undefined values empty.
    """
    columns = [[_csv_field(name), *_csv_fields(column)] for name, column in table.items()]
    write_text("".join(",".join(row) + "\n" for row in zip(*columns, strict=True)), csv_path)
    if tex_path is not None:
        write_text(to_latex(table), tex_path)


def write_text(content: str, path: str | Path) -> None:
    with atomic_path(path) as partial:
        partial.write_text(content, encoding="utf-8", newline="")


def read_table(csv_path: str | Path) -> pd.DataFrame:
    """Read what :func:`write_table` wrote. Text such as ``NA``, ``007`` or ``0.20`` stays text."""
    content = Path(csv_path).read_bytes().decode("utf-8")
    if not content.strip():
        return pd.DataFrame()
    # pandas ignores quotes when it infers types, so they are inferred with the text blanked out.
    table = pd.read_csv(
        io.StringIO(_QUOTED.sub("text", content)), skip_blank_lines=False, low_memory=False
    )
    text = pd.read_csv(io.StringIO(content), dtype=str, na_filter=False, skip_blank_lines=False)
    table.columns = text.columns
    for name in table.columns:
        if is_string_dtype(table[name].dropna()):
            table[name] = text[name].str.removeprefix("'").where(table[name].notna())
        elif is_float_dtype(table[name]):
            # pandas' own parser may lose the last digit.
            table[name] = text[name].where(table[name].notna()).astype(float)
    return table.rename(columns=lambda name: name.removeprefix("'"))


def _csv_fields(column: pd.Series) -> list[str]:
    """``to_csv`` cannot do this: it would write an undefined number as it writes empty text."""
    field = _csv_field if column.dtype == object else cache(_csv_field)
    return list(map(field, column.tolist()))


def _csv_field(value: Any) -> str:
    if isinstance(value, str):
        guard = "'" if _FORMULA.match(value) else ""
        return '"' + guard + value.replace('"', '""') + '"'
    if not pd.api.types.is_scalar(value):
        return _csv_field(str(value))
    return "" if pd.isna(value) else str(value)
