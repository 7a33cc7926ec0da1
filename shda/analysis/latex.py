"""Tables for print, in booktabs. A user's text stays text, whatever it holds."""

import re
from collections.abc import Sequence
from typing import Any

from shda.analysis.text import GREEK, maths_parts

_SIGNS: dict[Any, Any] = {
    **{special: "\\" + special for special in "&%$#_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*`"},
    **{letter: f"${command}$" for command, letter in GREEK.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\rightarrow$",
    "−": "$-$",
    "–": r"\textendash{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "†": r"\dag{}",
    "‖": r"$\|$",
}
_ESCAPES = str.maketrans(_SIGNS)
# Shrinks what is wider than the column, in a document that has graphicx.
_FIT = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"


def escape(text: object) -> str:
    return re.sub("-(?=-)", "-{}", re.sub(r"\s+", " ", str(text)).translate(_ESCAPES))


def label(text: object) -> str:
    """Escape all but the valid formulas between dollars."""
    return "".join(part if is_maths else escape(part) for part, is_maths in maths_parts(str(text)))


def row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def tabular(alignment: str, head: str, body: Sequence[str], is_long: bool = False) -> str:
    environment = "longtable" if is_long else "tabular"
    rule = r"\midrule\endhead" if is_long else r"\midrule"
    lines = [r"\toprule", head, rule, *body, r"\bottomrule"]
    return "\n".join(
        [rf"\begin{{{environment}}}{{{alignment}}}", *lines, rf"\end{{{environment}}}"]
    )


def for_print(parts: Sequence[str], caption: str) -> str:
    """Set a table's parts small and tight, one under the other. Its caption is left to the writer.

    Unlike a longtable, parts can flow over the pages of a document with two columns.
    """
    boxes = ("\\noindent\\sbox0{%\n" + part + "}%\n" + _FIT + "\n\\usebox0\\par" for part in parts)
    return (
        "% Needs \\usepackage{booktabs}. With graphicx, it shrinks to fit the column.\n"
        f"% For the caption: {escape(caption)}\n"
        "\\begingroup\\footnotesize\\setlength{\\tabcolsep}{3pt}%\n"
        + "\\medskip\n".join(boxes)
        + "\\endgroup\n"
    )
