import csv
import io
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shda.data.formats import delimited
from shda.data.formats.contents import Options
from shda.data.formats.numbers import parse_numbers
from shda.data.meaning.one_hot import as_matrix
from shda.data.readers import read_contents, read_domain
from shda.errors import InputError
from tests.tables import write_workbook

CLEAN = "id,a,b,kind\n1,0.5,1200,NA\n2,-1.25,3,\n3,2,4.5,007\n"
X = [[0.5, 1200], [-1.25, 3], [2, 4.5]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def matrix(contents):
    return as_matrix(contents, np.arange(len(contents.labels)))[0]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        contents = read_contents(path, Options(**{"labels": "kind"} | options))
        return replace(contents, X=matrix(contents))

    return read


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (CLEAN, [2, 3, 4]),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), [2, 3, 4]),
        (CLEAN.replace("\n", "\r"), [2, 3, 4]),
        (SEMICOLONS, [2, 3, 4]),
        (SEMICOLONS.replace("1200", "1.200,0").replace("-", "−"), [2, 3, 4]),
        (SEMICOLONS.replace(";", "\t"), [2, 3, 4]),
        (CLEAN.replace(",", ";"), [2, 3, 4]),
        (CLEAN.replace("1200", '"1,200"'), [2, 3, 4]),
        (
            CLEAN.replace("0.5", '"0,5"').replace("-1.25", '"-1,25"').replace(".5", "5e-1"),
            [2, 3, 4],
        ),
        (CLEAN.replace(",", ", ").replace("kind", "KIND "), [2, 3, 4]),
        (CLEAN.replace("\n", ",\n"), [2, 3, 4]),
        (CLEAN.replace(",\n", "\n"), [2, 3, 4]),
        (CLEAN.replace("\n2", "\n\n,,,\n  \n2") + "\n\n", [2, 6, 7]),
        ("Survey, spring, 2024\n\n" + SEMICOLONS, [4, 5, 6]),
        ("kind,,,\nYear,2024,,\nLabels,kind,,\n" + CLEAN, [5, 6, 7]),
        (CLEAN.replace(",", "  "), [2, 3, 4]),
        ("# " + CLEAN.replace(",", " "), [2, 3, 4]),
        (CLEAN.replace("id,", ""), [2, 3, 4]),
        (CLEAN.replace("id,", " ").replace(",\n", ',""\n').replace(",", " "), [2, 3, 4]),
        (
            CLEAN.replace("0.5,", "0.5 kg,").replace("25,", "25kg,").replace(",2,", ",2 kg,"),
            [2, 3, 4],
        ),
        (CLEAN.replace("kind\n", "kind\n,kg,-,\n"), [3, 4, 5]),
        (CLEAN.replace("1200", "１２００"), [2, 3, 4]),
        ("# made on a Monday morning\n" + CLEAN.replace(",", " "), [3, 4, 5]),
        (CLEAN.replace(",", ", ").replace("1200", '"1,200"'), [2, 3, 4]),
        (CLEAN.replace(",\n", ',""\n').replace(",", "\t").replace("\t3", "\t\t3"), [2, 3, 4]),
        ("sep=;\n" + SEMICOLONS, [3, 4, 5]),
    ],
)
def test_untidy_files_read_as_the_clean_one(read, text, rows):
    contents = read(text)
    assert contents.X.tolist() == X
    assert [label.strip() for label in contents.labels] == ["NA", "", "007"]
    assert contents.identifiers == {0: "counts up by one"}
    assert contents.table.rows.tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("-1.25", "n/a"), "Row 3, column 'a' holds 'n/a'"),
        (CLEAN.replace("-1.25", "high"), "Row 3, column 'a' holds 'high'"),
        (CLEAN.replace("-1.25", "inf"), "Row 3, column 'a' holds 'inf'"),
        ("Title\n\n" + CLEAN.replace("4.5", ""), "Row 6, column 'b' is empty"),
        ("a,kind\n1,x\n?,y\nNA,x\n", "Row 3, column 'a'.*first of 2"),
        ("a,kind\n1,x\n5 kg,y\n7 kg,x\n", "Row 3, column 'a' holds '5 kg'"),
        ("a;b;c;kind\n0.5;0.5;1,5;x\n0.1;0.7;2,5;y\n", "Row 2, column 'c' holds '1,5'"),
        (CLEAN.replace("4.5", "4,5"), "Row 4 has 5 cells"),
        ("a,b,kind\n1,2,0\n4,1\n3,5,\n", "Row 3 has fewer cells"),
        (CLEAN.replace("NA", '"NA'), "Row 2 has a stray or unclosed quote"),
        (CLEAN.replace(",b,", ",kind,"), "Columns 3, 4 are all named 'kind'"),
        (CLEAN.replace("kind", "sort"), "no column 'kind', only 'id', 'a', 'b', 'sort'"),
        ("name,a,kind\np,1,x\nq,5,y\nTotal,6,\n", "Row 4.*looks like a total"),
        ("name,a,kind\np,1,1\nq,5,2\nSum,6,3\n", "Row 4.*looks like a total"),
        ("name,kind\np,x\nq,y\n", "no column of numbers or categories"),
        ("a,kind\n", "no rows"),
        (CLEAN.encode().replace(b"NA", b"\x81\x8d"), "--encoding"),
        ('v,kind\n"[0.5 1. ... 2.]",x\n', "cut short"),
        ('v,kind\n"[1, 2]",x\n,y\n"[3, 4]",y\n', "Row 3, column 'v' holds 0 numbers"),
    ],
)
def test_the_message_names_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_options_settle_an_ambiguous_file(read):
    text = "a;kind\n1,234;x\n5,678;y\n"
    with pytest.raises(InputError, match="Row 2, column 'a' holds '1,234'.*--decimal"):
        read(text)
    assert read(text, decimal=",").X.tolist() == [[1.234], [5.678]]
    assert read(text, decimal=".").X.tolist() == [[1234], [5678]]
    assert read("a,kind\n1.234,x\n5.678,y\n").X.tolist() == [[1.234], [5.678]]
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").X.tolist() == X
    assert read(CLEAN.replace(",", ":"), delimiter=":").X.tolist() == X


def test_identifiers(read):
    contents = read(
        "n,code,hash,day,price,blank,a,a,kind\n"
        "7,40,1e5,01.02.2024,$1,,1.5,2,x\n"
        "8,12,ab1,02.02.2024,$2,,2.5,4,y\n"
        "9,33,f0c,03.02.2024,$5,,3.5,6,x\n",
        id_columns=["CODE"],
    )
    assert list(contents.identifiers.values()) == [
        "counts up by one",
        "named",
        "a code for each row",
        "empty",
    ]
    assert contents.features[3].astype("M8[D]").astype(str)[-1] == "2024-02-03"
    assert contents.X.tolist() == [[1, 1.5, 2], [2, 2.5, 4], [5, 3.5, 6]]


def test_categories_are_features_unless_they_restate_the_labels(tmp_path):
    rows = [
        f"{'xyz'[i % 3]},{i % 4 == 0},{'pq'[i // 12]},{7 + i // 12},{'ab'[i // 12]}"
        for i in range(24)
    ]
    (path := tmp_path / "a.csv").write_text("\n".join(["site,wet,name,code,label", *rows]))
    domain = read_domain(path)
    assert domain.X[:2].tolist() == [[1, 0, 0, 1], [0, 1, 0, 0]]
    assert domain.notes["identifiers"] == ["name", "code"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("name", ["pêche", "5 €", "°µ"])
def test_encodings(read, encoding, name):
    contents = read(CLEAN.replace("NA", name).encode(encoding))
    assert (contents.X.tolist(), contents.labels[0]) == (X, name)


@pytest.mark.parametrize("note", ["call me &lt;3", "a;1;2;3", "1 2 3 4 now", "x|5"])
def test_text_does_not_sway_the_delimiter(tmp_path, note):
    (path := tmp_path / "a.csv").write_text(f'text,label\n"Sorry, later",ham\n{note},\nwin,spam\n')
    assert read_contents(path, Options()).labels == ["ham", "", "spam"]


@pytest.mark.parametrize("first", ["?", "NA", "", "ash"])
def test_a_first_label_is_no_header(read, first):
    contents = read(f"0.5,1200,{first}\n-1.25,3,1\n2,4.5,ash\n", labels="-1")
    assert (contents.X.tolist(), contents.labels[0]) == (X, first)


@pytest.mark.parametrize(
    "form",
    [
        "[{}, {}]",
        "[ {}\n  {}]",
        "({}, {})",
        "[np.float32({}), np.float32({})]",
        "[[{}; {}]]",
        "{{{},{}}}",
        "array([{}, {}], dtype=float32)",
    ],
)
def test_vectors_saved_as_text(read, form):
    assert read("v,kind\n" + "".join(f'"{form.format(*x)}",x\n' for x in X)).X.tolist() == X


@pytest.mark.parametrize(
    ("footer", "dropped"),
    [
        ("Summe,78,156,", 1),
        ("合計,75,150,", 1),
        (",78,156,", 1),
        ("Summe,78,156,\n\nFrom a survey,,,", 2),
        ("m,78,3,", 0),
        ("m,78,156,x", 0),
    ],
)
def test_a_total_is_known_by_its_sums(read, footer, dropped):
    rows = "".join(f"s{i},{i * 5 % 13},{i * 7 % 13 * 2},x\n" for i in range(1, 13))
    contents = read(f"name,a,b,kind\n{rows}{footer}\n")
    assert (len(contents.labels), len(contents.notes)) == (12 if dropped else 13, dropped)


@pytest.mark.parametrize("header", ["", "0,1,2,3\n", "0,1,y,domain\n", "p,q,r,s\n"])
def test_positions_and_where_under_any_header(tmp_path, header):
    path = tmp_path / "data.csv"
    path.write_text(header + "0.5,1,10.0,Art\n1,7,2,Clipart\n3,1,2.0,Art\n")
    domain = read_domain(path, labels="-2", where={"-1": "ART"})
    assert (domain.X.tolist(), domain.classes) == ([[0.5, 1], [3, 1]], ["2", "10"])
    with pytest.raises(InputError, match="No row has 'Real'.*'Art', 'Clipart'"):
        read_domain(path, labels="-2", where={"-1": "Real"})


def test_the_label_column_is_found_only_if_it_is_plain(read):
    assert read("5,1,x\n3,7,y\n2,2,x\n9,1,y\n", labels=None).labels == ["x", "y", "x", "y"]
    assert read("400.5,401,kind\n1,3,x\n5,2,y\n").X.tolist() == [[1, 3], [5, 2]]
    with pytest.raises(InputError, match="which column holds the labels.*'1', '2', '3'"):
        read("5,1,0\n3,7,1\n2,2,0\n9,1,1\n", labels=None)


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match="limit of 2 rows"):
        read(CLEAN, max_rows=2)
    monkeypatch.setattr(delimited, "MAX_TABLE_CELLS", 10)
    with pytest.raises(InputError, match="limit of 10 cells"):
        read(CLEAN.replace("NA", '"NA'))


def test_rows_keep_their_order_across_blocks(read, monkeypatch):
    monkeypatch.setattr("shda.data.formats.sheets.BLOCK_ROWS", 7)
    contents = read("a,b,kind\n" + "".join(f'{2 * i},{-i},"x"\n' for i in range(450)))
    np.testing.assert_array_equal(contents.X, np.arange(450)[:, None] * [2, -1])


def test_workbooks(tmp_path):
    rows = [[], [None, "Title"], [None, "a", "kind"], [None, 0.5, "007"], [], [None, "2", 7]]
    path = write_workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Data=rows)
    contents = read_contents(path, Options(labels="kind"))
    assert (matrix(contents).tolist(), contents.labels) == ([[0.5], [2]], ["007", "7"])
    assert contents.table.rows.tolist() == [4, 6]

    write_workbook(path, One=rows, Two=[*rows, [None, "#DIV/0!", "x"]])
    with pytest.raises(InputError, match="--sheet from 'One', 'Two'"):
        read_contents(path, Options(labels="kind"))
    with pytest.raises(InputError, match="Row 7, column 'a' holds '#DIV/0!'"):
        read_domain(path, labels="kind", sheet="two")

    write_workbook(path, One=[*rows, [None, 1, "=C4"]])
    with pytest.raises(InputError, match="Cell C7 holds a formula"):
        read_contents(path, Options(labels="kind"))


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1),
    st.sampled_from(["{!r}", "{:+.17e}", " {!r} ", "{:,}"]),
    st.sampled_from(".,"),
)
def test_numbers_survive_any_spelling(values, form, decimal):
    marks = str.maketrans(".,", ",.") if decimal == "," else {}
    column = pa.chunked_array([[form.format(value).translate(marks) for value in values]])
    assert parse_numbers(column, decimal).tolist() == values


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=50)
@given(
    st.lists(st.text('a,"\r\n é', max_size=5), min_size=3, max_size=3),
    st.sampled_from(["", "Title\n"]),
)
def test_both_parsers_keep_any_cell_and_row_number(read, notes, title):
    text = io.StringIO()
    rows = [[0.5 * i * i, note, "x"] for i, note in enumerate(notes)]
    csv.writer(text).writerows([["a", "note", "kind"], rows[0], [], *rows[1:]])
    table = read(title + text.getvalue(), id_columns=["note"]).table
    assert table.columns[1].to_pylist() == notes
    assert (table.rows - bool(title)).tolist() == [2, 4, 5]


def test_a_rare_spelling_of_a_category_is_the_usual_one(read):
    cells = ["North.", *["north", "AA", "Aa", "south"] * 5]
    contents = read("a,kind\n" + "".join(f"{cell},x\n" for cell in cells))
    assert contents.features[0].tolist() == ["north", *cells[1:]]


@pytest.mark.parametrize(
    ("days", "last"),
    [
        ("3/1/2024 3/25/2024", "2024-03-25"),
        ("1/3/2024 25/3/2024", "2024-03-25"),
        ("1/3/2024 2/3/2024", None),
    ],
)
def test_dates_are_read_only_if_their_order_is_plain(read, days, last):
    contents = read("a,day,kind\n" + "".join(f"0.5,{day},x\n" for day in days.split()))
    assert contents.features[1][1] == np.datetime64(last) if last else 1 in contents.identifiers


def test_a_quote_is_a_letter_in_unquoted_tsv(read):
    contents = read('note\ta\t# kind\n"Hi" she said\t1.5\tx\nno\t2\ty\n')
    assert contents.table.columns[0].to_pylist() == ['"Hi" she said', "no"]


@pytest.mark.parametrize(("step", "aside"), [(1, ["time", "patient"]), (7, ["patient"])])
def test_times_of_recording_do_not_give_sorted_labels_away(tmp_path, step, aside):
    rows = [
        f"{i * i % 7},{1.7e9 + i**1.5},P{i // 3},{'ab'[i * step % 30 // 15]}" for i in range(30)
    ]
    (path := tmp_path / "a.csv").write_text("\n".join(["a,time,patient,label", *rows]))
    assert read_domain(path).notes["identifiers"] == aside


def test_a_hashtag_is_text_and_one_word_among_counts_is_a_mistake(read):
    cells = read("a,kind\n" + "#so good!,x\n#REF!,y\n" * 2).features[0]
    assert cells.tolist() == ["#so good!", None] * 2
    with pytest.raises(InputError, match="Row 42, column 'a' holds 'l'"):
        read("a,kind\n" + "1,x\n2,y\n" * 20 + "l,x\n")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp1251", ["кот", "пёс"]), ("shift_jis", ["いぬ", "ねこ"]), ("gbk", ["小狗", "猫咪"])],
)
def test_another_code_page_is_not_taken_for_windows_1252(tmp_path, encoding, names):
    rows = "".join(f"{i % 7}.5,{i % 3}.5,{names[i % 2]}\n" for i in range(20))
    (tmp_path / "t.csv").write_text(f"a,b,label\n{rows}", encoding=encoding)
    with pytest.raises(InputError, match="--encoding"):
        read_domain(tmp_path / "t.csv")
    assert read_domain(tmp_path / "t.csv", encoding=encoding).classes == names
