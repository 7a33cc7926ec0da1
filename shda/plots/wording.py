"""A user's text, made safe to draw and broken into lines. Lengths are in font sizes."""

import re

from shda.analysis.text import maths_parts
from shda.plots.fonts import advance

_COMMAND = re.compile(r"\\[A-Za-z]+")


def wrap(value: object, room: float = 1000) -> str:
    """Set only valid formulas as mathematics, and break lines before an arrow if that is enough."""
    pieces: list[str] = []
    for part, is_maths in maths_parts(re.sub(r"[\x00-\x20]+", " ", str(value)).strip()):
        for word in [part] if is_maths else re.split(r"(?<=[ -])", part):
            whole = is_maths or length(word.strip()) <= room
            pieces += [
                x if is_maths else x.replace("$", r"\$") for x in ([word] if whole else word)
            ]
    line = "".join(pieces)
    halves = line.replace(" → ", "\n→ ", 1)
    if length(line) > room >= length(halves):
        return halves
    lines = [""]
    for piece in pieces:
        if lines[-1].strip() and length((lines[-1] + piece).strip()) > room:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def length(text: str) -> float:
    """That of the longest line. A formula's command counts as one letter."""
    if "$" in text:
        text = re.sub(r"[{}^]|(?<!\\)\$", "", _COMMAND.sub("m", text))
    return max(sum(map(advance, line)) for line in text.split("\n"))
