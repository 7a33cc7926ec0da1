import numpy as np
import pytest
from scipy import sparse

from shda.data.identifiers import find_identifiers, matrix_identifiers

rng = np.random.default_rng(0)
N = 60
ROWS = np.arange(N)
NOISE = rng.standard_normal(N)
COUNTERS = {
    "one gap": np.delete(np.arange(N + 1), 7),
    "a subset": np.sort(rng.choice(300, N, replace=False)),
    "shuffled": rng.permutation(N + 20)[:N],
    "backwards": ROWS[::-1],
    "in tens": 10 * ROWS,
    "seconds": ROWS / 8,
    "by class": rng.permutation(1000 * (ROWS // 20) + ROWS % 20),
    "a repeated row": np.insert(ROWS[:-1], 5, 5),
}
MEASUREMENTS = {
    "age": rng.integers(18, 90, N),
    "price": rng.choice(900_000, N, replace=False) + 100_000,
    "sorted price": np.sort(rng.choice(900_000, N, replace=False)),
    "hour": ROWS % 24,
    "sorted length": np.sort(NOISE),
    "Id": NOISE,
    "uv_index": rng.integers(0, 11, N),
    "acid": rng.integers(0, 500, N),
    "number": rng.integers(0, 5, N),
    "colour": rng.choice(["red", "green", None], N),
    "day": [f"2024-{1 + i // 28:02}-{1 + i % 28:02}" for i in ROWS],
    "text": [" ".join(rng.choice(list("abcdefgh"), 6)) for _ in ROWS],
    "unspaced text": ["".join(rng.choice(list("我的卡还没有到"), 9)) for _ in ROWS],
}


@pytest.mark.parametrize("values", COUNTERS.values(), ids=COUNTERS)
def test_row_numbers_need_no_name(values):
    assert list(find_identifiers([("a", NOISE), ("b", values)])) == [1]
    X = np.column_stack([NOISE, values])
    assert list(matrix_identifiers(X)) == list(matrix_identifiers(sparse.csr_array(X))) == [1]


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "ID", "patient_id", "PassengerId", "Row No."])
def test_a_name_marks_whole_numbers(name):
    assert list(find_identifiers([("a", NOISE), (name, MEASUREMENTS["price"])])) == [1]


@pytest.mark.parametrize("form", ["s{}", "Sample {} of the batch", "cats/{}.jpg", "{:x}e7f"])
def test_codes(form):
    assert list(find_identifiers([("a", [form.format(i) for i in ROWS]), ("b", NOISE)])) == [0]


def test_measurements_are_kept():
    assert find_identifiers(MEASUREMENTS.items()) == {}


def test_ranks_and_words_are_data_if_there_is_no_other():
    ranks = np.column_stack([rng.permutation(N) for _ in range(3)])
    assert find_identifiers(zip("abc", ranks.T, strict=True)) == matrix_identifiers(ranks) == {}
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in ROWS]
    assert list(find_identifiers([("n", ranks[:, 0]), ("word", words)])) == [0]
    assert list(find_identifiers([("word", words), ("a", NOISE)])) == [0]
