"""Numbers written as text, with a decimal point or a decimal comma."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.errors import InputError

GROUP_MARKS = {".": ", \u00a0\u202f'’", ",": ". \u00a0\u202f'’"}
ENOUGH_VOTES = 1000


def number_pattern(decimal: str) -> str:
    """A regular expression, for Python and Arrow alike, that matches a whole number cell."""
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{GROUP_MARKS[decimal]}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"^[-+−]?{digits}(?:[eE][-+]?[0-9]+)?$"


ANY_NUMBER = f"{number_pattern('.')}|{number_pattern(',')}"


def parse_numbers(column: pa.ChunkedArray, decimal: str) -> np.ndarray:
    """Return the value of each text cell, or NaN where it is not a number."""
    # Plain numbers need no regular expression, which takes several times as long.
    if decimal == ".":
        values = _cast(column, pa.float64())
    elif not pc.any(pc.match_substring(column, ".")).as_py():
        values = _cast(pc.replace_substring(column, ",", "."), pa.float64())
    else:
        values = None
    if values is None:
        text = pc.utf8_trim_whitespace(column)
        if pc.any(pc.match_substring_regex(text, "[０-９]")).as_py():
            text = pc.utf8_normalize(text, "NFKC")
        text = pc.if_else(pc.match_substring_regex(text, number_pattern(decimal)), text, None)
        text = pc.replace_substring_regex(text, f"[{GROUP_MARKS[decimal]}]", "")
        text = pc.replace_substring(pc.replace_substring(text, decimal, "."), "−", "-")
        values = text.cast(pa.float64())
    return values.to_numpy()


def find_decimal(
    columns: Iterable[tuple[str, pa.ChunkedArray]], rows: np.ndarray, delimiter: str
) -> str:
    """Return the decimal mark that most cells call for. Cells such as 1,234 fit both."""
    votes = {".": 0, ",": 0}
    doubt = None
    for name, column in columns:
        if sum(votes.values()) >= ENOUGH_VOTES:
            break
        if _cast(column, pa.int64()) is not None:
            continue
        point, comma = parse_numbers(column, "."), parse_numbers(column, ",")
        votes["."] += int((np.isfinite(point) & np.isnan(comma)).sum())
        votes[","] += int((np.isfinite(comma) & np.isnan(point)).sum())
        # Only a file with semicolons gives reason to doubt that 1.234 has a decimal point.
        unsure = np.abs(point) > np.abs(comma)
        if delimiter == ";":
            unsure |= np.abs(point) < np.abs(comma)
        if doubt is None and unsure.any():
            row = int(unsure.argmax())
            doubt = f"Row {rows[row]}, column {name!r} holds {column[row].as_py()!r}"
    if doubt and not any(votes.values()):
        raise InputError(
            f"{doubt}, and no cell shows whether that mark is a decimal mark or separates "
            "thousands. Give --decimal . or --decimal , to say which mark is decimal."
        )
    return "," if votes[","] > votes["."] else "."


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    try:
        # Arrow goes on after a bad cell, so try a few before the rest.
        if len(column) > 1000:
            column[:8].cast(kind)
        return column.cast(kind)
    except pa.ArrowInvalid:
        return None
