"""Tables as CSV and LaTeX, in which a user's text stays text."""

import io
import re
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_float, is_numeric_dtype, is_string_dtype

from shda.core.files import atomic_path

UNDEFINED = "undefined"
ROWS_PER_PAGE = 40

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")
_QUOTED = re.compile(r'(?:"[^"]*")+')

_GREEK = {
    letter: "$\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_LATEX: dict[Any, Any] = {
    **{special: "\\" + special for special in "&%$#_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*`"},
    **_GREEK,
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\rightarrow$",
    "Σ": r"$\Sigma$",
    "−": "$-$",
    "‖": r"$\|$",
}
_LATEX_TABLE = str.maketrans(_LATEX)


def write_table(
    table: pd.DataFrame, csv_path: str | Path, tex_path: str | Path | None = None
) -> None:
    """Write ``table`` in full precision as CSV and, if ``tex_path`` is given, as LaTeX.

    The CSV quotes all text and nothing else, and leaves undefined values empty.
    """
    rows = [table.columns, *table.itertuples(index=False, name=None)]
    contents = {csv_path: "".join(",".join(map(_csv_field, row)) + "\n" for row in rows)}
    if tex_path is not None:
        contents[tex_path] = _latex(table)
    for path, content in contents.items():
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
    return table.rename(columns=lambda name: name.removeprefix("'"))


def readable(table: pd.DataFrame) -> list[list[str]]:
    """The rows of ``table`` as text for a reader, with numbers rounded."""
    return [
        [_readable(value, str(column)) for column, value in zip(table.columns, row, strict=True)]
        for row in table.itertuples(index=False, name=None)
    ]


def _readable(value: Any, column: str) -> str:
    if pd.isna(value) is True:
        return UNDEFINED
    if not is_float(value):
        return str(value)
    if column == "p" or column.startswith("p_"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z.3f}" if column == "rho" else f"{value:z.2f}"


def _csv_field(value: Any) -> str:
    if isinstance(value, str):
        guard = "'" if _FORMULA.match(value) else ""
        return '"' + guard + value.replace('"', '""') + '"'
    if not pd.api.types.is_scalar(value):
        return _csv_field(str(value))
    return "" if pd.isna(value) else str(value)


def _latex(table: pd.DataFrame) -> str:
    def line(cells: Any) -> str:
        escaped = (" ".join(str(cell).split()).translate(_LATEX_TABLE) for cell in cells)
        return re.sub("-(?=-)", "-{}", " & ".join(escaped)) + r" \\"

    is_long = len(table) > ROWS_PER_PAGE
    environment = "longtable" if is_long else "tabular"
    alignment = "".join("r" if is_numeric_dtype(dtype) else "l" for dtype in table.dtypes) or "l"
    lines = [
        r"% Needs \usepackage{booktabs, longtable}",
        rf"\begin{{{environment}}}{{{alignment}}}",
        r"\toprule",
        line(table.columns),
        r"\midrule\endhead" if is_long else r"\midrule",
        *map(line, readable(table)),
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"
