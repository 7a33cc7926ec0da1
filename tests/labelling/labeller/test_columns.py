import datetime
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from shda import InputError, Labeller
from shda.labelling.labeller import encoding, text
from shda.labelling.labeller.columns import Column, as_numbers, kind_of
from shda.labelling.labeller.encoding import TableEncoder
from shda.labelling.labeller.text import Grams
from tests.labelling.labeller.problems import column, first, groups, mixed


def encoder(table, text_model=None):
    return TableEncoder(table, (), False, text_model)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (pd.array([1, None, 3], dtype="Int64"), "number"),
        ([Decimal("1.5"), Decimal("2")], "number"),
        ([*map(str, range(20)), "?"], "number"),
        (pd.to_timedelta([1, 2], "h"), "number"),
        ([True, None, False], "boolean"),
        (["Yes", "no"], "boolean"),
        (pd.Categorical([3, 7, 3]), "category"),
        (["1", "2", "3+"], "category"),
        (["no known savings at all", "some savings in the bank"] * 10, "category"),
        (["2024-01-31", "2024-02-01T10:00:00+02:00"], "date"),
        ([datetime.date(2024, 1, 1), datetime.date(2024, 5, 1)], "date"),
        (["where is my card", "how do I pay"], "text"),
        (["我的卡在哪里呢", "我怎么付款才好"], "text"),
        ([f"town{i}" for i in range(100)] * 2, "text"),
        ([["red", "small"], ["blue"]], "text"),
        ([[0.5, 1], [2, 3]], "vector"),
    ],
)
def test_recognises_the_kind_of_a_column(values, kind):
    table = pd.DataFrame({"a": values})
    assert kind_of(table["a"]) == kind
    assert len(np.unique(encoder(table)(table), axis=0)) > 1


def test_dates_are_days_on_the_local_clock():
    written = pd.Series(["1970-01-02T12:00:00+09:00", "1970-01-03", None])
    np.testing.assert_array_equal(as_numbers(written, "date"), [1.5, 2, np.nan])
    typed = pd.Series(pd.to_datetime(["1970-01-02 12:00"]).tz_localize("Asia/Tokyo"))
    assert as_numbers(typed, "date").tolist() == [1.5]


@pytest.mark.parametrize("kind", ["number", "category", "date", "text", "vector"])
def test_learns_from_each_kind_beside_noise(kind):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=150)
    table = pd.DataFrame({kind: column(kind, y, rng), "noise": rng.normal(0, 1e6, len(y))})
    model = Labeller().fit(table, first(y, 30))
    assert [c.kind for c in model.columns_] == [kind, "number"]
    assert (model.transduction_ == y).mean() > 0.95


def test_says_how_it_used_each_column():
    table, _ = mixed(40)
    table = table.assign(same=1.0, nothing=None, secret=table["number"], id=np.arange(40) * 3)
    assert Labeller(ignore=["secret"]).fit(table).columns_ == [
        Column("number", "number", "4 gaps"),
        Column("category", "category", "3 values"),
        Column("date", "date"),
        Column("text", "text", "40 values"),
        Column("flag", "boolean"),
        Column("same", "unused", "constant"),
        Column("nothing", "unused", "empty"),
        Column("secret", "unused", "ignored"),
        Column("id", "unused", "named like an identifier"),
    ]


@pytest.mark.parametrize("wrap", [pd.DataFrame, np.asarray, sparse.csr_array])
def test_row_numbers_do_not_give_sorted_classes_away(wrap):
    rng = np.random.default_rng(0)
    X = np.c_[np.delete(np.arange(1, 202), 50), rng.normal(size=(200, 2))]
    y = np.repeat([0, 1], 100)
    model = Labeller().fit(wrap(X), np.where(np.arange(200) % 10, -1, y))
    assert model.columns_[0].kind == "unused"
    assert (model.transduction_ == y).mean() < 0.7


def test_a_gap_can_tell_the_class():
    y = np.tile([0, 1], 50)
    values = np.random.default_rng(0).normal(size=100)
    model = Labeller().fit(np.where(y, np.nan, values)[:, None], first(y, 20))
    assert (model.transduction_ == y).mean() > 0.95


def test_values_match_however_a_later_file_was_read():
    table = pd.DataFrame({"code": pd.Categorical([3, 7]), "flag": [True, False], "x": [1.5, 2]})
    later = pd.DataFrame({"x": ["1.5", " 2"], "flag": ["yes", "FALSE"], "code": [3.0, 7.0]})
    encode = encoder(table)
    np.testing.assert_array_equal(encode(later), encode(table))


def test_an_unseen_category_is_none_of_the_known_ones():
    encode = encoder(pd.DataFrame({"a": ["north", "south"]}))
    assert encode(pd.DataFrame({"a": ["east", "south"]})).tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="date"), "lacks the column 'date'.$"),
        (lambda t: t.rename(columns={"number": "Numbers"}), "Is it now named 'Numbers'"),
        (lambda t: t.assign(number="many"), "'number' held numbers .* 'many'"),
        (lambda t: t.assign(date="1/2/2020"), "'date' held dates .* '1/2/2020'"),
        (lambda t: pd.concat([t, t["flag"]], axis=1), "several columns named 'flag'"),
    ],
)
def test_names_what_is_wrong_with_a_later_table(change, message):
    table, _ = mixed(30)
    with pytest.raises(InputError, match=message):
        encoder(table)(change(table))


def test_a_later_row_may_be_all_gaps():
    table, _ = mixed(30)
    assert np.isfinite(encoder(table)(pd.DataFrame([dict.fromkeys(table)]))).all()


CELLS = [None, "", " ", "a", "=", "two more words", 0, 1, -2.5, np.inf, 1e300, "2020-01-01", True]


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from(CELLS)] * 2), min_size=1, max_size=8))
@pytest.mark.filterwarnings("error")
def test_any_cells_give_finite_features_of_each_row_alone(rows):
    table = pd.DataFrame([(*row, i) for i, row in enumerate([*rows, rows[0]])], columns=[*"abc"])
    encode = encoder(table)
    assert np.isfinite(encode(table)).all()
    np.testing.assert_allclose(encode(table[-1:]), encode(table)[-1:], atol=1e-5)


def test_a_large_sparse_matrix_is_reduced(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_DENSIFIED_CELLS", 100)
    monkeypatch.setattr(encoding, "REDUCED_WIDTH", 5)
    X, y = groups([40, 40], width=10)
    X = sparse.csr_array(X)
    X = sparse.csr_array((X.data, X.indices.astype(np.int64) * 10**9, X.indptr), (80, 10**10))
    model = Labeller().fit(X, first(y, 10))
    assert "SVD" in model.notes_[0]
    np.testing.assert_array_equal(model.predict(X), y)


def test_a_text_model_without_its_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"\[text\]"):
        Labeller(text_model="any").fit(mixed(20)[0])


def test_a_sentence_model_knows_synonyms():
    pytest.importorskip("sentence_transformers")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        text.sentence_model(name)
    except InputError as error:
        pytest.skip(str(error))
    table = pd.DataFrame({"a": ["my dog is ill", "a car broke down", "our puppy feels sick"]})
    vectors = encoder(table, name)(table)
    assert vectors[0] @ vectors[2] > 2 * vectors[0] @ vectors[1]


def test_a_text_has_no_feature_that_is_only_rounding():
    texts = np.array([f"{a} {b}" for a in ("ab", "cd", "ef") for b in ("gh", "ij", "kl")])
    # Nine texts, each the sum of two words out of three and three, span five directions.
    assert Grams(texts)(texts).shape == (9, 5)
