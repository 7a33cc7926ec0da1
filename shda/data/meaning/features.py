"""What a table's columns hold: numbers, vectors, dates or text."""

import re
import warnings
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shda.data.formats.contents import Table, is_text, texts
from shda.data.formats.numbers import ANY_NUMBER, parse_numbers
from shda.data.identifiers import DATE
from shda.data.meaning.classes import ESCAPE, loose_name
from shda.errors import InputError

# A column's kind. That of dates written as text is their format.
NUMBER, VECTOR, TEXT, TYPED_DATE, UNCLEAR_DATE = "number", "vector", "text", "date", "unclear"
NO_TEXT = r"^(|\?|#[^\sa-z]+[!?]|<?NA>?|(?i:#?n/a|null|nan)|NaT|\\N)$"
NO_NUMBER = rf"{NO_TEXT}|^(?i:[-–—]+|\.|n\.?a\.?|none|missing|unknown|[-+]?inf(inity)?)$"
WITH_UNIT = re.compile(r"[-+−]?([$€£¥]?)\s*[-+−]?[0-9](?:[0-9.,\s'’]*[0-9])?\s*([^\d\s.,]{0,4})")
# A list starts with a bracket, or else with more numbers than a date or a telephone number has.
LIST = re.compile(
    r"(array|tensor)?[\[({]+\s*(np\.\w+\()?[-+]?\.?\d"
    r"|([-+]?\d*\.[-+\de]+[,;|\s]+){3}|([-+.\de]+[,;|\s]+){8}"
)
BETWEEN_NUMBERS = r"array|tensor|np\.\w+|, (dtype|device)=.*|[\[\](){},;|]"
MAX_CATEGORIES = 100
FEW_CATEGORIES = 20
GROUP_CELLS = 20_000


def without_units(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take a currency or unit off the numbers of a column, if every number has the same."""
    if (top := column[0].as_py())[-1:].isdigit() and top.lstrip("-")[0].isdigit():
        return column
    first = next((cell for cell in column if not re.match(NO_NUMBER, cell.as_py().strip())), None)
    found = WITH_UNIT.fullmatch(first.as_py().strip()) if first else None
    if not found or not any(found.groups()):
        return column
    before, after = ("".join(f"\\x{{{ord(c):x}}}" for c in part) for part in found.groups())
    parts = ["^", "([-+−]?)" + before, r"([-+−]?[0-9](?:[0-9.,\p{Z}'’]*[0-9])?)", after, "$"]
    pattern = r"[\s\p{Z}]*".join(parts)
    if (_match(column, pattern) | _match(pc.utf8_trim_whitespace(column), NO_NUMBER)).all():
        return pc.replace_substring_regex(column, pattern, r"\1\2")
    return column


def plain_numbers(column: pa.ChunkedArray, decimal: str) -> np.ndarray:
    """The value of each cell, or NaN where it is no finite number."""
    if is_text(column):
        values = parse_numbers(column, decimal)
    elif _is_numeric(column.type):
        values = column.cast(pa.float64(), safe=False).to_numpy()
    else:
        return np.full(len(column), np.nan)
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def read_columns(table: Table, kinds: dict[int, str | None]) -> dict[int, tuple[str, np.ndarray]]:
    """The same as ``read_column`` on each. Short columns of plain numbers are parsed together."""
    found: dict[int, tuple[str, np.ndarray]] = {}
    plain = [j for j in kinds if kinds[j] in (None, NUMBER) and is_text(table.columns[j])]
    size = GROUP_CELLS // len(table.rows)
    for start in range(0, len(plain), size) if size > 1 and table.decimal == "." else ():
        group = plain[start : start + size]
        cells = pa.chunked_array([chunk for j in group for chunk in table.columns[j].chunks])
        values = parse_numbers(pa.chunked_array([cells.combine_chunks()]), ".")
        if np.isfinite(values).all():
            found |= {
                j: (NUMBER, v) for j, v in zip(group, values.reshape(len(group), -1), strict=True)
            }
    return {j: found.get(j) or read_column(table, j, kind) for j, kind in kinds.items()}


def read_column(table: Table, j: int, kind: str | None = None) -> tuple[str, np.ndarray]:
    """Return a column's kind, unless it is given, and its values. A gap is NaN, NaT or ``None``."""
    column = table.columns[j]
    if kind != TEXT and not is_text(column):
        if _is_numeric(column.type):
            return NUMBER, plain_numbers(column, table.decimal)
        if _is_numeric(getattr(column.type, "value_type", pa.null())):
            return VECTOR, _vectors(table, j, column)
        if pa.types.is_duration(column.type):
            return NUMBER, column.to_numpy() / np.timedelta64(1, "s")
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            return TYPED_DATE, column.to_numpy().astype("datetime64[s]")
    if not is_text(column):
        column = pa.chunked_array([texts(column)], pa.string())
    values = plain_numbers(column, table.decimal)
    if kind in (None, NUMBER) and np.isfinite(values).all():
        return NUMBER, values
    cells = pc.utf8_trim_whitespace(column)
    words = np.isnan(values) & ~_match(cells, NO_NUMBER)
    if kind == NUMBER or (kind is None and _holds_numbers(cells, values, words)):
        if words.any():
            raise bad_cell(table, j, words, "a number")
        return NUMBER, values
    gaps = _match(cells, NO_TEXT)
    cells = pc.if_else(pa.array(gaps), None, cells)
    if kind in (None, VECTOR) and (lists := _split_vectors(cells)) is not None:
        return VECTOR, _vectors(table, j, lists)
    if kind not in (TEXT, VECTOR) and (dates := _dates(cells, kind)):
        return dates
    if kind not in (None, TEXT):
        raise InputError(f"The column {table.names[j]!r} is not written as it was ({kind}).")
    if (gaps | _match(cells, "^(?i:true|false)$")).all():
        cells = pc.utf8_lower(cells)
    return TEXT, _without_typos(pc.replace_substring_regex(cells, ESCAPE, r"\1"))


def _without_typos(cells: pa.ChunkedArray) -> np.ndarray:
    """A rare North or north. is the usual north. Two common spellings, as of AA and Aa, stay."""
    values = cells.to_numpy()
    if pc.count_distinct(cells).as_py() > 10 * MAX_CATEGORIES:
        return values
    counts, usual = Counter(filter(None, values)), dict[str, str]()
    for text, count in counts.most_common():
        other = usual.setdefault(loose_name(text), text)
        if len(text) > 2 and 5 * count <= counts[other]:
            values[values == text] = other
    return values


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _match(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def _holds_numbers(cells: pa.ChunkedArray, values: np.ndarray, words: np.ndarray) -> bool:
    """Whether a column is meant as numbers, so that any word in it is a mistake."""
    numbers = np.isfinite(values).sum()
    found = cells.filter(words).unique().to_pylist()
    if all(re.match(ANY_NUMBER, word) for word in found):  # They have the other decimal mark.
        return bool(numbers or found or _match(cells, NO_TEXT).all())
    is_few = pc.count_distinct(cells).as_py() <= min(FEW_CATEGORIES, len(cells) // 4)
    if is_few and words.sum() > max(1, len(cells) // 100):
        return False  # Categories such as 2, 4 and "more".
    others = sum(not WITH_UNIT.fullmatch(word) or bool(DATE.fullmatch(word)) for word in found)
    is_stray = others <= max(2, numbers // 10) and words.sum() <= numbers
    return bool(numbers and (is_stray or not others))


def _split_vectors(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Lists of numbers as Python, NumPy and databases print them, or ``None`` for other text."""
    first = next((cell.as_py() for cell in cells if cell.is_valid), "")
    if not LIST.match(first):
        return None
    bare = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, BETWEEN_NUMBERS, " "))
    lists = pc.ascii_split_whitespace(bare)
    if "." not in first and pc.count_distinct(pc.list_value_length(lists)).as_py() > 1:
        return None  # Tags, such as [3, 17].
    if "..." in first:
        raise InputError(f"A list of numbers was cut short when it was saved: {first!r:.60}.")
    try:
        return lists.cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _vectors(table: Table, j: int, lists: pa.ChunkedArray) -> np.ndarray:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        row = (lengths != usual).argmax()
        raise InputError(
            f"Row {table.rows[row]}, column {table.names[j]!r} holds {lengths[row]} numbers, but "
            f"most rows hold {usual}. Correct it, or declare the column an identifier "
            "(--id-column)."
        )
    values = pc.list_flatten(lists).cast(pa.float64(), safe=False).to_numpy()
    values = values.reshape(len(lists), usual)
    if not np.isfinite(values).all():
        raise bad_cell(table, j, ~np.isfinite(values).all(axis=1), "a list of finite numbers")
    return values


def _dates(cells: pa.ChunkedArray, known: str | None) -> tuple[str, np.ndarray] | None:
    """The one format that fits every cell, and the dates. 1.2.2024 has the day first."""
    first = next((cell.as_py() for cell in cells if cell.is_valid), "")
    if not known and not DATE.fullmatch(first):
        return None
    import pandas as pd

    if known not in (None, TYPED_DATE):
        formats = {known, "ISO8601"}
    elif known or re.match(r"\d{4}", first):
        formats = {"ISO8601"}
    else:
        with warnings.catch_warnings(action="ignore"):
            orders = [True] if "." in first else [True, False]
            formats = {pd.tseries.api.guess_datetime_format(first, dayfirst=o) for o in orders}
    fitting = {}
    for form in filter(None, formats):
        dates = pd.to_datetime(cells.to_numpy(), format=form, errors="coerce", utc=True)
        if dates.isna().sum() == cells.null_count:
            fitting[form] = dates.tz_localize(None).to_numpy("datetime64[s]")
    if len(fitting) > 1:
        return UNCLEAR_DATE, fitting.popitem()[1]
    return fitting.popitem() if fitting else None


def bad_cell(table: Table, j: int, bad: np.ndarray, needed: str) -> InputError:
    cell = table.columns[j][bad.argmax()].as_py()
    found = "is empty" if cell is None or not str(cell).strip() else f"holds {cell!r:.60}"
    more = f" (the first of {bad.sum():,} such cells)" if bad.sum() > 1 else ""
    return InputError(
        f"Row {table.rows[bad.argmax()]}, column {table.names[j] or j + 1!r} {found}, where "
        f"{needed} is needed{more}. Correct it, or declare the column an identifier (--id-column)."
    )
