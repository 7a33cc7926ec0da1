from pathlib import Path
from shutil import make_archive

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from PIL import Image

from shda.data.readers import read_domain
from shda.errors import InputError
from tests.labelling.command.running import GIVEN, QUICK, TRUTH, Y, fails, output, succeeds, table

FREE = np.flatnonzero(~GIVEN)


def given(found):
    return found.label[found.predicted == "false"].to_dict()


def test_from_no_labels_to_all_of_them():
    frame = pd.read_csv(table()).drop(columns="label")
    frame.to_csv("in.csv", index=False)
    assert "Nothing can be predicted" in succeeds("in.csv", "--label-column", "label")
    found = output()
    asked = np.flatnonzero(found.review == "label next")
    assert set(found.label) == {""} and len(asked) == 10 and set(Y[asked]) == {0, 1, 2}
    found.loc[asked, "label"] = np.array(TRUTH)[asked]
    found.to_csv("out.csv", index=False)
    assert "95% interval" not in succeeds("out.csv", output="next.csv")
    assert list(output("next.csv")) == list(found)
    assert output("next.csv").label.tolist() == TRUTH
    assert list(given(output("next.csv"))) == asked.tolist()


def test_an_unedited_output_gives_itself_again():
    succeeds(table(("+ve", "-ve", "007")), *QUICK)
    assert "10 rows marked 'label next' are unchanged" in succeeds(
        "out.csv", *QUICK, output="b.csv"
    )
    assert Path("b.csv").read_bytes() == Path("out.csv").read_bytes()
    with pytest.raises(InputError, match="empty label"):
        read_domain("out.csv")
    domain = read_domain("out.csv", unlabelled=[""])
    assert (domain.classes, domain.X.shape) == (["+ve", "-ve", "007"], (9, 12))


def test_every_kind_of_edit_survives_sorting_and_two_more_runs():
    succeeds(table("abc"), *QUICK)
    found, (first, second, *_) = output(), np.flatnonzero(GIVEN)
    found.loc[FREE[0], "label"] = "new"
    found.loc[FREE[1], "predicted"] = "FALSE"
    found.loc[FREE[2], "predicted"] = ""
    found.loc[FREE[3], "label"] = ""
    found.loc[first, "label"] = "c"
    found.loc[second, "label"] = ""
    expected = {*np.flatnonzero(GIVEN), *FREE[:3]} - {second}
    found.predicted = found.predicted.str.upper()
    found.iloc[::-1, ::-1].to_csv("edited.csv", index=False)
    succeeds("edited.csv", *QUICK, output="b.csv")
    succeeds("b.csv", *QUICK, output="c.csv")
    last = output("c.csv")[::-1].reset_index()
    assert given(last) == {row: found.label[row] for row in sorted(expected)}
    assert last.review[FREE[:3]].str.startswith("answered").all()


def test_a_workbook_goes_round_and_its_text_stays_text():
    notes = ["=1+1", "<r><t>x</t></r>", "007", "http://a.example"] * 15
    output(table(("=a", "007", "1"))).assign(note=notes).to_csv("in.csv", index=False)
    succeeds("in.csv", "--id-column", "note", *QUICK, output="out.xlsx")
    sheet = (book := load_workbook("out.xlsx")).active
    assert [cell.value for cell in sheet["N"][1:]] == notes
    assert {cell.data_type for cell in sheet["M"] + sheet["N"]} == {"s"}
    assert [cell.value for cell in sheet["A"][1:]] == pd.read_csv("in.csv").f0.tolist()
    for cell in sheet["M"] + sheet["R"]:
        cell.value = cell.value.replace("=a", "a")
    sheet[f"M{FREE[0] + 2}"] = "new"
    book.save("out.xlsx")
    succeeds("out.xlsx", "--id-column", "note", *QUICK)
    assert given(output())[FREE[0]] == "new" and len(given(output())) == 10


@pytest.mark.parametrize(("column", "text"), [("label", "c"), ("predicted", "false")])
def test_an_edited_output_is_replaced_only_if_nothing_is_lost(column, text):
    succeeds(path := table("abc"), *QUICK)
    found = output()
    found.loc[FREE[Y[FREE] == 0][0], column] = text
    found.to_csv("out.csv", index=False)
    fails("was typed in row .* would be lost", path)
    succeeds("out.csv", *QUICK, output="b.csv")
    fails("would be lost", path, output="b.csv")
    succeeds("b.csv", *QUICK)
    output().assign(mine="x").to_csv("out.csv", index=False)
    fails("gained the column 'mine'", "b.csv")


def test_only_an_earlier_output_is_replaced_and_keeps_its_mode():
    table(given=True).rename("out.csv")
    fails("not an earlier output", path := table())
    Path("out.csv").write_text("")
    Path("out.csv").chmod(0o640)
    succeeds(path, *QUICK)
    succeeds(path, *QUICK)
    assert Path("out.csv").stat().st_mode & 0o777 == 0o640


def test_predictions_never_pass_for_given_labels():
    succeeds(table("abc"), *QUICK)
    found = output()
    for lost in (["predicted"], ["label_as_written"], ["review", "label_as_written"]):
        found.drop(columns=lost).to_csv("cut.csv", index=False)
        fails("predicted labels would count as given", "cut.csv", output="b.csv")
    for column in ("predicted", "review"):
        found.assign(**{column: ["a", *found[column][1:]]}).to_csv("cut.csv", index=False)
        fails(f"Row 2, column '{column}' holds 'a'", "cut.csv", output="b.csv")


def test_a_file_without_a_header_goes_round():
    Path("in.txt").write_text("0.5,a\n0.7,a\n0.6,\n5.5,b\n5.1,b\n5.2,\n")
    succeeds("in.txt", "--label-column", "-1", *QUICK)
    succeeds("out.csv", "--label-column", "-1", *QUICK, output="b.csv")
    assert output("b.csv")["2"].tolist() == list("aaabbb")


def test_vectors_beside_a_matrix_stay_aside_in_the_loop():
    with np.load(table(suffix="npz")) as arrays:
        np.savez("in.npz", truth=Y, **arrays)
    succeeds("in.npz", *QUICK)
    assert "'truth' (beside the matrix)" in succeeds("out.csv", *QUICK, output="b.csv")


def test_wrong_labels_and_strange_rows_are_marked():
    frame = output(table("abc", given=np.arange(60) % 2 == 0))
    frame.loc[0, "label"] = "c" if Y[0] != 2 else "a"
    frame.iloc[1, :12] = [str(40 * (-1) ** j) for j in range(12)]
    frame.to_csv("in.csv", index=False)
    text = succeeds("in.csv")
    assert f"row 2: '{frame.label[0]}' may be '{'abc'[Y[0]]}'" in text
    assert output().review[0] == f"looks wrong: may be {'abc'[Y[0]]}"
    assert output().label[0] == frame.label[0] and "unlike any class" in output().review[1]


@pytest.mark.parametrize("packed", [False, True])
def test_images(monkeypatch, packed):
    from tests.data.test_images import COLOURS, paint, tiny_backbone

    monkeypatch.setattr("shda.data.images.load_backbone", lambda name: tiny_backbone())
    root = paint(Path("photos"), count=4)
    for name in COLOURS:
        for i in (2, 3):
            (root / name / f"{i}.PNG").rename(root / f"{name}{i}.png")
    path = make_archive("photos", "zip", root) if packed else root
    succeeds(path, "--save", "model", output="a/out.csv")
    succeeds("a/out.csv", "--method", "svmt")
    for found in (output("a/out.csv"), output()):
        assert all(name in file for name, file in zip(found.label, found.shda_image, strict=True))
        assert (found.predicted == "true").sum() == 6
    Path("later").mkdir()
    Image.new("RGB", (9, 9), (230, 25, 25)).save("later/a.png")
    succeeds("later", model="model")
    assert output()[["shda_image", "label"]].to_numpy().tolist() == [["later/a.png", "red"]]
