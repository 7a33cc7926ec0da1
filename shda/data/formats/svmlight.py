"""SVM-light text: a label and ``index:value`` pairs on each line."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from shda.data.formats.contents import Contents, Options, check_size
from shda.data.formats.text import read_text
from shda.data.meaning.matrices import from_matrix
from shda.errors import InputError


def read(path: Path, options: Options) -> Contents:
    """Read a sparse matrix. A label may be a word or absent, and a comment is an identifier."""
    rows, labels, comments, lines = [], [], [], []
    for number, line in enumerate(read_text(path, options).lines(), start=1):
        data, _, comment = line.partition("#")
        if not (pairs := data.split()):
            continue
        rows.append(number)
        check_size(len(rows), 1, options)
        labels.append("" if ":" in pairs[0] else pairs.pop(0))
        comments.append(comment.strip())
        # scikit-learn wants a number as the label, and the indices in order.
        lines.append(" ".join(["0", *sorted(pairs, key=_index_order)]).encode())
    if all(line == b"0" for line in lines):
        raise InputError("It has no index:value pairs, so it is not SVM-light text.")
    X = _parse(lines, rows)
    beside = {"comment": comments} if any(comments) else {}
    skipped = 0 if (X.indices == 0).any() else 1  # Indices may count from 0 or from 1.
    return from_matrix(X, "X", beside | {"label": labels}, np.array(rows), options, skipped)


def _index_order(pair: str) -> tuple[bool, int, str]:
    return not pair.startswith("qid:"), pair.find(":"), pair


def _parse(lines: list[bytes], rows: list[int]) -> Any:
    try:
        text = io.BytesIO(b"\n".join(lines))
        return sparse.csr_array(load_svmlight_file(text, zero_based=True)[0])
    except (ValueError, OverflowError) as error:
        if len(lines) == 1:
            raise InputError(f"Row {rows[0]} has a bad index:value pair ({error}).") from error
        # The library does not say where, so halve the lines until one is left.
        half = len(lines) // 2
        _parse(lines[:half], rows[:half])
        _parse(lines[half:], rows[half:])
        raise
