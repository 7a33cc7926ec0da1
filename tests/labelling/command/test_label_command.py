import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from shda.cli import app
from tests.labelling.command.running import (
    CONSTANT,
    GIVEN,
    QUICK,
    TRUTH,
    Constant,
    X,
    Y,
    fails,
    output,
    succeeds,
    table,
)
from tests.problems import blobs, hide
from tests.tables import FORMATS, read_rows, write

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_is_labelled(suffix):
    succeeds(table(suffix=suffix), "--label-column", "label", *QUICK)
    found = output()
    assert found.label.tolist() == TRUTH
    assert (found.predicted == "true").tolist() == (~GIVEN).tolist()
    assert (found.confidence[GIVEN] == "").all()
    assert found.confidence[~GIVEN].astype(float).between(1 / 3, 1).all()
    if suffix != "svm":
        np.testing.assert_array_equal(found.filter(regex="^(f|X_)").astype(float), X)


def test_the_report():
    text = succeeds(table())
    assert output().label.tolist() == TRUTH
    assert re.search(r"Labeller +100.0% +\(95% interval 70.1% to 100.0%\)", text)
    assert re.search(r"logistic regression +100.0%", text)
    assert re.search(r"the commonest label +33.3%", text)
    assert "Recall, lowest first: '007' 100% of 3, 'Na' 100% of 3" in text


@pytest.mark.parametrize("names", [("-1", "+1", "2.0"), ("1.10", "1.1", "7"), ("a, b", '"', "-")])
def test_classes_come_back_as_they_were_typed(names):
    succeeds(table(names), *QUICK)
    assert output().label.tolist() == np.array(names)[Y].tolist()


@pytest.mark.parametrize(
    ("suffix", "names", "empty"),
    [("npz", (0, 1, 1), -1), ("npz", (-1, 1, 1), np.nan), ("svm", (-1, 1, 1), 0)],
)
def test_unlabelled_rows_of_numeric_formats(suffix, names, empty):
    succeeds(table(names, suffix, empty=empty), *QUICK)
    assert output().label.astype(int).tolist() == np.array(names)[Y].tolist()


def test_nothing_to_label_and_marks_for_unlabelled():
    fails("nothing to label", table((-1, 1, 1), "npz", given=True, empty=0))
    path = table("abc", empty="?")
    fails(r"may be a class.*--unlabelled='\?'", path)
    succeeds(path, "--unlabelled", "?", *QUICK)
    assert output().label.tolist() == np.array(list("abc"))[Y].tolist()
    fails("holds only 'a'", table("aaa"))
    fails("holds no labels", table(given=False), "--save", "model")


@pytest.mark.parametrize("typo", ["CAT", "cat.", "ｃａｔ"])
def test_similar_class_names(typo):
    labels = np.where(GIVEN, np.array(["cat", "dog", "eel"])[Y], "").astype(object)
    rows = np.flatnonzero(labels == "cat")
    labels[rows[0]], labels[rows[1]] = typo, " cat "
    path = write(Path(), "csv", X, labels)
    fails(rf"'{typo}' \(row {rows[0] + 2}\).*--merge-similar", path)
    assert "Classes: 'cat' 3, 'dog' 3, 'eel' 3." in succeeds(path, "--merge-similar", *QUICK)
    assert output().label[rows].tolist() == [typo, " cat ", "cat"]
    assert f"one label could not be checked: '{typo}'" in succeeds(path, "--keep-similar", *QUICK)


def test_cells_keep_their_text_and_formulas_stay_text():
    Path("in.csv").write_text(
        "code,=note,a,b,label\n"
        "007,=1+1,1.50,-1e0,@x\n"
        '-5,"@SUM(1,2)",+1.4,-1.1,\n'
        "+7, -2+3,-3,2,y\n"
        '010,"two\nlines",-3.10, 2.2,\n'
    )
    succeeds("in.csv", "--id-column", "code", "--method", "svmt")
    assert [row[:5] for row in read_rows(Path("out.csv"))] == [
        ["code", "'=note", "a", "b", "label"],
        ["007", "'=1+1", "1.50", "-1e0", "'@x"],
        ["-5", "'@SUM(1,2)", "+1.4", "-1.1", "'@x"],
        ["+7", "' -2+3", "-3", "2", "y"],
        ["010", "two\nlines", "-3.10", " 2.2", "y"],
    ]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.lists(st.text('=+-@\t\r\n ",;|1a猫', max_size=6), min_size=3, max_size=3))
def test_any_text_is_kept_or_made_inert(notes):
    rows = [["a", "b", "note", "label"]]
    rows += zip(["1.5", "-2", "3"], ["0.5", "4", "1"], notes, ["x", "y", ""], strict=True)
    with Path("in.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    succeeds("in.csv", "--id-column", "note", "--method", CONSTANT)
    for note, row in zip(notes, read_rows(Path("out.csv"))[1:], strict=True):
        assert row[2] in (note, f"'{note}")
        assert not re.match(r"\s*[-+=@].*[=@a猫]", row[2])
        assert row[2] == note or note[0] in "=+-@\t\r\n "


def test_an_untidy_file_gives_the_clean_result_in_its_own_dialect():
    clean = succeeds(path := table(), *QUICK)
    expected = read_rows(Path("out.csv"))
    text = path.read_text("utf-8").replace(",", ";").replace(".", ",")
    path.write_text("Survey\n\n" + text, "utf-8-sig")
    untidy = succeeds(path, *QUICK)
    assert untidy == re.sub(r"row (\d+)", lambda row: f"row {int(row[1]) + 2}", clean)
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbff0;")
    assert read_rows(Path("out.csv"), ";") == [[c.replace(".", ",") for c in r] for r in expected]
    succeeds(path, *QUICK, output="out.tsv")
    assert read_rows(Path("out.tsv"), "\t") == read_rows(Path("out.csv"), ";")


def test_added_columns_take_no_existing_name():
    path = table()
    path.write_text(path.read_text("utf-8").replace("f0,f1,f2", "Confidence,x,x"), "utf-8")
    succeeds(path, *QUICK)
    succeeds("out.csv", *QUICK, output="again.csv")
    header = read_rows(Path("again.csv"))[0]
    assert header[:3] + header[-4:-2] == ["Confidence", "x", "x", "confidence_2", "predicted_2"]


def test_identifiers_are_listed_and_never_reach_the_method():
    frame = pd.read_csv(table("abc"))
    frame.assign(n=range(60), name="p", code=7 * Y, user_id=Y).to_csv("in.csv", index=False)
    text = succeeds("in.csv", "--id-column", "code", "--method", CONSTANT)
    assert "'n' (counts up by one), 'code' (named), 'user_id' (named like an identifier)." in text
    assert "Not used: 'name' (constant)" in text
    assert Constant.calls[0][0].shape == X.shape


def test_folds_share_the_features_and_hide_their_labels():
    text = succeeds(table(), "--method", CONSTANT)
    (features, y, *_), *folds = Constant.calls
    assert all(call[0] is features for call in folds)
    assert sum((call[1] != y).astype(int) for call in folds).tolist() == GIVEN.tolist()
    assert re.search(r"Constant +33.3%", text)
    assert (
        "Constant did worse than logistic regression by 6 rows, which is unlikely to be chance"
        in text
    )
    assert "no better than always" in text and "every row got the same class" in text


def test_one_label_per_class():
    path = table(given=hide(Y, 1) >= 0)
    assert "No accuracy can be given" in succeeds(path)
    assert "'confidence' is empty" in succeeds(path, "--method", "SVMt")
    assert output().label.tolist() == TRUTH
    assert set(output().confidence) == {""}


def test_a_source_is_matched_by_class_name():
    X_source, y_source = blobs(width=5, seed=1)
    Path("source").mkdir()
    source = write(Path("source"), "npz", X_source, np.array(["Na", "007", "猫"])[y_source])
    succeeds(table(), "--source", source, "--method", CONSTANT)
    assert Constant.calls[0][2].shape == X_source.shape
    np.testing.assert_array_equal(Constant.calls[0][3], np.array([1, 0, 2])[y_source])
    assert "played no part" in succeeds(table(), "--source", source, *QUICK)
    path = table(("Na", "007", "dog"))
    fails("'猫' have no labelled row", path, "--source", source, "--method", CONSTANT)
    fails("No such file", path, "--source", "absent.csv")


@pytest.mark.parametrize("name", ["data.csv", "soft.csv", "hard.csv", "new/../data.csv"])
def test_no_input_is_overwritten(name):
    path = table()
    Path("soft.csv").symlink_to(path)
    Path("hard.csv").hardlink_to(path)
    fails("is the input", path, output=name)
    fails("is the input", table(suffix="tsv"), "--source", path, output=name)


def test_a_failure_leaves_no_output(monkeypatch):
    path = table()
    fails("must be a .csv, .tsv or .xlsx", path, output="out.ods")
    fails("not a writable folder", path, output="data.csv/out.csv")
    fails("No such file", "absent.csv")
    fails("Unknown method 'magic'", path, "--method", "magic")
    succeeds(path, "--method", "sklearn.svm:SVC", output="earlier.csv")

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    fails("No space left", path, *QUICK, "--save", "model")
    fails("No space left", path, *QUICK, output="earlier.csv")


def test_the_method_limits_the_rows_that_are_read(monkeypatch):
    monkeypatch.setattr(Constant, "max_rows", 59, raising=False)
    fails("limit of 59 rows", table(), "--method", CONSTANT)


def test_the_documented_example():
    page = (ROOT / "docs" / "labelling.md").read_text("utf-8")
    data, command, result = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:3]
    Path("fruit.csv").write_text(data)
    for line in command.splitlines():
        assert CliRunner().invoke(app, shlex.split(line)[1:]).exit_code == 0
    assert output("later.csv").fruit.tolist() == output("labelled.csv").fruit.tolist()
    written = Path("labelled.csv").read_text()
    assert re.sub(r"[\d.]+,true", "…,true", written) == result


def test_help_imports_nothing_heavy():
    code = "import sys, shda.cli; shda.cli.app(['-h'], standalone_mode=False); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "label" in words and not {"numpy", "rich"} & set(words)
    assert re.fullmatch(r"shda \d.*\n", CliRunner().invoke(app, ["--version"]).output)
