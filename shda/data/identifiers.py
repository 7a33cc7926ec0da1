"""Columns that name or number the rows. In a file sorted by class, they give the labels away."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

ID_NAME = re.compile(r".*[a-z]I[Dd]|(?i:(.*[\W_])?(id|uu?id|guid)|id[\W_].*)")
INDEX_NAME = re.compile(r"(?i)|unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_\d+__")
ENTITY_NAME = re.compile(
    r"(?i)(sample|subject|patient|participant|record|serial|obs|customer|user)(id)?"
)
# These may also name a measurement, so most values have to differ as well.
COUNTER_NAME = re.compile(
    r"(?i)#|index|case|item|level_0|row[\W_]?(names?|index|num)?|(.*[\W_])?(idx|key|no|nr|number)\.?"
)
DATE = re.compile(r"\d{1,4}[-./ ](\d{1,2}|[^\W\d]{3,9}\.?)[-./ ]\d{1,4}\b.*|\w{3,9} \d\d?, \d{4}")
CODE = re.compile(r"\S+ ?\d\S*")
UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}")
MIN_ROWS = 10
# Chance gives so many measurements a tie, but for one time in a thousand.
EXPECTED_TIES = 10
TEXT_SAMPLE = 2000
CODES, WORDS = "a code for each row", "a name for each row"


def find_identifiers(columns: Iterable[tuple[str, Any]]) -> dict[int, str]:
    """Return the position of each identifier among a table's features, with the reason.

    A column is a name and its values: numbers with NaN for a gap, or text with any missing value.
    """
    sure, likely, count = {}, {}, 0
    for j, (name, column) in enumerate(columns):
        count += 1
        values = np.asarray(column)
        if values.ndim != 1 or values.dtype.kind not in "iufOUT":
            continue
        if values.dtype.kind in "iuf":
            if _plainly_measured(values[:3].tolist()) and not INDEX_NAME.fullmatch(str(name)):
                continue
            values = values[np.isfinite(values)].astype(float, copy=False)
            pattern = _number_pattern(values, first=j == 0)
        else:
            sample = values[:: len(values) // TEXT_SAMPLE + 1]
            values = np.array([text for text in sample if isinstance(text, str)], dtype=object)
            pattern = _text_pattern(values)
        if reason := _declared(str(name).strip(), values, first=j == 0):
            sure[j] = reason
        elif pattern:
            likely[j] = pattern
    # If nothing else is left, these are the data: a list of words, or a table of ranks.
    if len(sure) + len(likely) == count:
        numeric = [j for j, reason in likely.items() if reason not in (WORDS, CODES)]
        data = numeric if len(numeric) > 1 else [j for j in likely if likely[j] == WORDS]
        likely = {j: reason for j, reason in likely.items() if j not in data}
    return dict(sorted((sure | likely).items()))


def matrix_identifiers(X: Any) -> dict[int, str]:
    """The same for the columns of a dense or CSR matrix, most of which a few rows rule out."""
    if X.shape[0] < MIN_ROWS:
        return {}
    if isinstance(X, np.ndarray):
        top = np.sort(X[:MIN_ROWS], axis=0)
        steps = np.diff(top, axis=0)
        regular = (top % 1 == 0).all(axis=0) | np.isclose(steps, steps[0], 1e-3, 0).all(axis=0)
        candidates = np.flatnonzero(regular & ((steps > 0).mean(axis=0) > 0.8))
        columns = X[:, candidates].T
    else:
        used, counts = np.unique(X[:MIN_ROWS].indices, return_counts=True)
        candidates = used[counts >= MIN_ROWS - 1]
        columns = X[:, candidates].toarray().T
    found = {
        j: reason
        for j, values in zip(candidates.tolist(), columns, strict=True)
        if (reason := _number_pattern(values.astype(float), first=j in (0, X.shape[1] - 1)))
    }
    return {} if len(found) == X.shape[1] else found


def _plainly_measured(top: list[float]) -> bool:
    """Three values show that most columns are neither whole nor evenly spaced."""
    if len(top) < 3 or not any(value % 1 > 0 for value in top):
        return False
    return abs(top[0] - 2 * top[1] + top[2]) > 1e-3 * abs(top[1] - top[0])


def _declared(name: str, values: np.ndarray, first: bool) -> str | None:
    """The reason, if a column's name or its counting leaves no doubt."""
    if not len(values):
        return None
    whole = values.dtype != object and _are_whole(values)
    if whole and len(values) > 1 and (np.diff(values) == 1).all():
        return "counts up by one"
    is_code = whole or values.dtype == object
    if INDEX_NAME.fullmatch(name) and (first or whole or name):
        return "row names"
    if is_code and ID_NAME.fullmatch(name):
        return "named like an identifier"
    if is_code and ENTITY_NAME.fullmatch(name) and (whole or all(map(CODE.fullmatch, values))):
        return "named like an identifier"
    if whole and COUNTER_NAME.fullmatch(name) and 2 * len(np.unique(values)) > len(values):
        return "named like an identifier"
    return None


def _are_whole(values: np.ndarray) -> bool:
    return not (values[:MIN_ROWS] % 1).any() and bool((values == np.rint(values)).all())


def _number_pattern(values: np.ndarray, first: bool) -> str | None:
    if len(values) < MIN_ROWS or 2 * len(set(values[:MIN_ROWS].tolist())) <= MIN_ROWS:
        return None
    steps = np.diff(values)
    if np.ptp(steps) < 1e-3 * abs(steps[0]):
        return "evenly spaced"
    if not _are_whole(values):
        return None
    distinct = np.unique(values)
    if len(distinct) < len(values):
        counts = len(distinct) >= 0.9 * len(values) and (steps == 1).mean() >= 0.8
        return "counts up, with repeats" if counts else None
    ties = len(values) / (2 * np.median(np.diff(distinct)))
    if ((steps > 0).all() or (steps < 0).all()) and (first or ties >= 1):
        return "row numbers with gaps"
    if ties >= EXPECTED_TIES:
        return "row numbers, shuffled"
    if first and distinct[0] >= 1e6 and len(f"{distinct[0]:.0f}") == len(f"{distinct[-1]:.0f}"):
        return "long numbers that never repeat"
    return None


def _text_pattern(texts: np.ndarray) -> str | None:
    """Names and codes differ from row to row. So do dates and sentences, which are features."""
    if len(set(texts)) <= 0.9 * len(texts) or all(DATE.fullmatch(text) for text in texts):
        return None
    shapes = {re.sub(r"\d+", "0", text) for text in texts}
    words = np.mean([len(text.split()) + len(UNSPACED_SCRIPT.findall(text)) for text in texts])
    if 2 * len(shapes) <= len(texts) or (words < 3 and all("0" in shape for shape in shapes)):
        return CODES
    return WORDS if words < 3 else None
