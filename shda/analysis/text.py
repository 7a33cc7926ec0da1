"""How methods are named in figures and tables, and which parts of a label are mathematics."""

import re
import unicodedata
from functools import cache

import pandas as pd

from shda.registry import Role

# As in pandoc: no space inside either dollar, and no digit after the second, so prices are text.
_MATHS = re.compile(r"(\$(?! )[A-Za-z0-9_\\{}^=+\-*/.,:;()\[\]<>|' ]+(?<![ \\])\$(?!\d))")


def _command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return "\\" + (name.title() if letter.isupper() else name)


GREEK = {_command(letter): letter for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}


def maths_parts(text: str) -> list[tuple[str, bool]]:
    """Cut ``text`` into parts, each with whether it is a valid formula between dollars."""
    parts = enumerate(_MATHS.split(text))
    return [(part, index % 2 == 1 and _is_formula(part)) for index, part in parts]


def plain(text: str) -> str:
    """Write formulas without their dollars and with Greek letters, for a page that sets none."""
    return "".join(
        re.sub(r"\\[A-Za-z]+", lambda found: GREEK.get(found[0], found[0]), part[1:-1])
        if is_maths
        else part
        for part, is_maths in maths_parts(text)
    )


def marked_names(methods: pd.DataFrame, *tags: pd.Series) -> list[str]:
    """Each row's label with its tags, and with whose method it is.

    Beside a user's method nothing is called ours, since the page is then theirs.
    """
    roles = methods["role"]
    marks: dict[str, str] = (
        {Role.USER: "own"} if (roles == Role.USER).any() else {Role.OURS: "ours"}
    )
    names = []
    for label, role, *own in zip(methods["label"].astype(str), roles, *tags, strict=True):
        owner = "" if "(ours)" in label.lower() else marks.get(role, "")
        words = ", ".join(filter(None, [owner, *own]))
        names.append(f"{label} ({words})" if words else label)
    return names


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def span(counts: pd.Series, noun: str) -> str:
    """``3 trials``, or ``3 to 10 trials``."""
    fewest, most = int(counts.min()), int(counts.max())
    return counted(most, noun) if fewest == most else f"{fewest} to {most} {noun}s"


@cache
def _is_formula(part: str) -> bool:
    """matplotlib knows only commands that set mathematics, so a label cannot run any other."""
    from matplotlib.mathtext import MathTextParser

    try:
        MathTextParser("path").parse(part)
    except ValueError:
        return False
    return "^^" not in part
