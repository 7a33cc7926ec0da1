import numpy as np
import pandas as pd
import pytest

from shda.core.labels import encode_labels, is_labelled
from shda.errors import InputError


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        *[(["b", mark, "NA"], ["NA", "b"]) for mark in (-1, "-1", "", " ", None, np.nan, pd.NA)],
        *[([7, mark, 0], [0, 7]) for mark in (-1, -1.0, None, np.nan, pd.NA)],
        ([True, None, False], [False, True]),
        (np.array([b"b", b"", b"a"]), [b"a", b"b"]),
        (np.ma.masked_equal([7, 9, 0], 9), [0, 7]),
        (pd.Series([7, None, 0], dtype="Int64"), [0, 7]),
        (pd.Series(["b", None, "a"], dtype="string"), ["a", "b"]),
        (pd.Categorical(["b", None, "None"]), ["None", "b"]),
        (pd.DataFrame({"y": ["-", "", "+"]}), ["+", "-"]),
    ],
)
def test_missing_values_and_empty_text_are_unlabelled(y, classes):
    assert is_labelled(y).tolist() == [True, False, True]
    found, codes = encode_labels(y, 3, "y")
    assert (found.tolist(), codes.tolist()) == (classes, [1, -1, 0])


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.array([0, -1, 1]).astype("u1"), "'255'.*uint8"),
        (np.array([0, -1, 1]).astype("u8"), "uint64"),
        (np.array(["a", "-1", "b"], dtype="U1"), "'-'.*single letters"),
        (np.array(["a", "-1", "b"], dtype="S1").astype(object), "'-'.*single letters"),
        (np.array(["a", np.nan, "b"]), "'nan'.*missing value"),
        (["a", "?", "b"], "unknown label"),
    ],
)
def test_a_damaged_mark_is_refused_with_its_cause(y, cause):
    with pytest.raises(InputError, match=cause):
        encode_labels(y, 3, "y")


def test_all_256_values_of_a_byte_can_be_classes():
    assert is_labelled(np.arange(256, dtype="u1")).all()
