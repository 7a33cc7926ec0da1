"""Each method's name, colour and marker, which follow it from figure to figure."""

from dataclasses import dataclass, replace
from typing import Any
from zlib import crc32

import pandas as pd
from matplotlib import rcParams

from shda import registry
from shda.analysis.runs import with_marks
from shda.analysis.text import marked_names
from shda.registry import METHODS, UNIVERSAL_METHODS, VARIANTS, Role

PALETTE: tuple[str, ...] = (registry.BLUE, registry.ORANGE, registry.GREEN, registry.VERMILION)
PALETTE += (registry.SKY, registry.PINK, registry.INDIGO, registry.WINE, registry.OLIVE)
PALETTE += (registry.SLATE,)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "h", "d")
ORACLE = "oracle"

_BUILT_IN = {key: method.look for key, method in (METHODS | UNIVERSAL_METHODS | VARIANTS).items()}
# Colours of Tol's that no built-in method has come first.
_SPARE_COLOURS = ("#CC3311", "#AA4499", "#117733", "#997700")


@dataclass(frozen=True)
class Look:
    name: str
    colour: str
    marker: str
    is_users: bool = False
    is_oracle: bool = False
    dashed: bool = False

    def line(self, joined: bool = True) -> dict[str, Any]:
        """The settings of its curve."""
        dashes = ":" if self.is_oracle else "--" if self.dashed else "-"
        line = {"color": self.colour, "marker": self.marker, "ls": dashes if joined else ""}
        if self.is_oracle:
            return line | {"mfc": "white", "mew": 0.7}
        return line | (
            {"lw": 1.5, "ms": 1.8 * rcParams["lines.markersize"], "zorder": 3}
            if self.is_users
            else {}
        )


def marked(table: pd.DataFrame, oracle: bool = False) -> pd.DataFrame:
    """Add what :func:`looks` reads and, if asked, each ``oracle`` as a method of its own."""
    defaults = {"method": table["label"], "role": "", "uses_source": True}
    table = with_marks(table.assign(**{k: v for k, v in defaults.items() if k not in table}))
    table = table.astype({"uses_source": bool}).assign(is_oracle=False)
    if oracle and "oracle_accuracy" in table:
        best = table[table["oracle_accuracy"].notna()]
        best = best.assign(label=best["label"] + f" {ORACLE}", accuracy=best["oracle_accuracy"])
        table = pd.concat([table, best.assign(is_oracle=True)]).sort_index(kind="stable")
    return table.reset_index(drop=True)


def looks(table: pd.DataFrame) -> dict[str, Look]:
    """The look of each label of a :func:`marked` table, in order of appearance."""
    how = dict.fromkeys(["method", "role", "uses_source", "is_oracle"], "first")
    how |= {"shortened": "any", "failed": "mean"}
    methods = table.groupby("label", sort=False, as_index=False).agg(how)
    failed = methods["failed"].map(lambda share: {0: "", 1: "failed"}.get(share, "some failed"))
    names = marked_names(methods, methods["shortened"].map({True: "shortened", False: ""}), failed)
    found: dict[str, Look] = {}
    by_method: dict[str, Look] = {}
    for name, row in zip(names, methods.itertuples(), strict=True):
        if row.is_oracle:
            found[row.label] = replace(by_method[row.method], name=name, is_oracle=True)
            continue
        colour, marker = _free_look(row.method, list(found.values()))
        look = Look(name, colour, marker, row.role == Role.USER, dashed=not row.uses_source)
        found[row.label] = by_method[row.method] = look
    return found


def remarks(table: pd.DataFrame) -> str:
    """Explain, for a caption, the marks that occur."""
    sentences = {
        "Shortened: fewer steps than its paper takes, so no evidence about the method.": table[
            "shortened"
        ],
        "Failed runs are left out.": table["failed"],
        "The oracle is the best epoch, chosen with the held-out labels.": table["is_oracle"],
    }
    return " ".join(sentence for sentence, rows in sentences.items() if rows.any())


def _free_look(method: str, taken: list[Look]) -> tuple[str, str]:
    turn = crc32(method.encode()) % len(_SPARE_COLOURS)
    colours = _SPARE_COLOURS[turn:] + _SPARE_COLOURS[:turn]
    choices = [own] if (own := _BUILT_IN.get(method)) else []
    choices += [(colour, marker) for marker in "*dh8" for colour in colours]
    used = {(look.colour, look.marker) for look in taken}
    return next((choice for choice in choices if choice not in used), choices[0])
