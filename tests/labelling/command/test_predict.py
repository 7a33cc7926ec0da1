from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shda import Labeller
from tests.labelling.command.running import (
    CONSTANT,
    GIVEN,
    TRUTH,
    X,
    Y,
    fails,
    output,
    succeeds,
    table,
)

rng = np.random.default_rng(0)
MIXED = pd.DataFrame(
    {
        "id": range(60),
        "weight": [f"{w:.1f} kg" if i % 7 else "" for i, w in enumerate(3 * Y + rng.random(60))],
        "doors": np.array(["2", "4", "more"])[Y],
        "wet": Y == 1,
        "day": [
            f"{month + 1}/{day}/2024" for month, day in zip(Y, rng.integers(1, 29, 60), strict=True)
        ],
        "v": [str(x) for x in X[:, :3].tolist()],
        "kind": np.where(GIVEN, TRUTH, ""),
    }
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    MIXED.to_csv(folder / "in.csv", index=False)
    arguments = folder / "in.csv", "--label-column", "kind", "--save", folder / "model"
    text = succeeds(*arguments, output=folder / "out.csv")
    assert output(folder / "out.csv").kind.tolist() == TRUTH
    for used in (
        "number: 'weight'",
        "category: 'doors'",
        "boolean: 'wet'",
        "date: 'day'",
        "vector: 'v'",
    ):
        assert f"Used as {used}" in text
    return folder / "model"


def predicted(model, frame):
    frame.to_csv("new.csv", index=False)
    succeeds("new.csv", model=model)
    return output().kind.tolist()


def test_later_rows_in_any_order_of_columns(model):
    new = MIXED.drop(columns=["kind", "id"]).iloc[:, ::-1].assign(more="x")
    assert predicted(model, new.rename(columns=str.upper)) == TRUTH
    assert set(output().predicted) == {"true"}


def test_one_row_is_read_as_the_first_file_was(model):
    row = MIXED[Y == 1][:1].assign(day="2/3/2024", weight="", kind="")
    assert predicted(model, row) == predicted(model, row.assign(doors="9")) == ["007"]


def test_given_labels_are_kept(model):
    assert predicted(model, MIXED.assign(kind=["mine", *[""] * 59])) == ["mine", *TRUTH[1:]]


def test_the_message_names_what_the_file_lacks(model):
    for frame, message in [
        (MIXED.rename(columns={"weight": "weight_kg"}), "is 'weight' now 'weight_kg'"),
        (MIXED.drop(columns="wet"), "lacks the model's columns 'wet'"),
        (MIXED.assign(weight="heavy"), "Row 2, column 'weight' holds 'heavy'"),
        (MIXED.assign(kind="Na"), "nothing to label"),
    ]:
        frame.to_csv("new.csv", index=False)
        fails(message, "new.csv", model=model)
    fails("holds a matrix", table(suffix="npz"), model=model)
    fails("new.csv", table(), model="new.csv")


def test_a_matrix_loses_the_same_columns_again():
    rows = np.column_stack([np.arange(60), X])
    np.savez("in.npz", X=rows, label=np.where(GIVEN, TRUTH, ""))
    succeeds("in.npz", "--save", "model")
    np.savez("new.npz", X=rows[-1:])
    succeeds("new.npz", model="model")
    assert output().label.tolist() == TRUTH[-1:]
    np.savez("new.npz", X=X)
    fails("needs 13 columns, but 'X' has 12", "new.npz", model="model")


def test_sparse_rows_keep_their_columns():
    Path("in.svm").write_text("a 0:1 5:1\na 0:2 5:1\nb 1:1 5:1\nb 1:2 5:1\n0:1.5 5:1\n1:1.5 5:1\n")
    assert "add new labels to in.svm" in succeeds("in.svm", "--save", "model")
    Path("new.svm").write_text("1:1.5 5:1 9:1\n")
    succeeds("new.svm", model="model")
    assert output().label.tolist() == ["b"]


def test_a_model_from_python():
    frame = pd.DataFrame(X).add_prefix("f")
    Labeller().fit(frame, np.where(GIVEN, TRUTH, None)).save("model")
    succeeds(table(given=False), model="model")
    assert output().label.tolist() == TRUTH


def test_saving_replaces_no_other_file():
    Path("notes.txt").write_text("mine")
    fails("not an earlier model", path := table(), "--save", "notes.txt")
    for name in (path, "out.csv"):
        fails("Choose another name", path, "--save", name)
    fails("Constant", path, "--save", "model", "--method", CONSTANT)
