import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat

from shda.data.formats import contents
from shda.data.readers import read_domain, read_variables
from shda.errors import InputError
from tests import reference
from tests.tables import FORMATS, cell, write, write_v73

X = np.array([[0.5, -1, 30], [1.25, 0, 7], [3, 2e-7, 1e6], [-4, 8.5, 0.125]])
LABELS = ["NA", "007", "猫", "NA"]
Y = np.array([[2.0], [10], [1], [2]])


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_domain(tmp_path, suffix):
    domain = read_domain(write(tmp_path, suffix, X, LABELS))
    np.testing.assert_array_equal(sparse.csr_array(domain.X).toarray(), X)
    assert domain.classes == ["007", "NA", "猫"]
    assert domain.y.tolist() == [1, 0, 2, 1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_numeric_labels_sort_by_value(tmp_path, suffix):
    domain = read_domain(write(tmp_path, suffix, X, ["2.0", "10", "-1", "+2"]))
    assert domain.classes == ["-1", "2", "10"]
    assert domain.y.tolist() == [1, 2, 0, 1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_label_and_a_nan_are_named(tmp_path, suffix):
    row = 2 if suffix in ("parquet", "npz", "h5", "mat", "v73.mat", "svm") else 3
    with pytest.raises(InputError, match=f"Row {row} has an empty label"):
        read_domain(write(tmp_path, suffix, X, ["a", "", "b", "a"]))
    with pytest.raises(InputError, match=f"Row {row}, column ('f2'|3) "):
        read_domain(write(tmp_path, suffix, np.where(X == 7, np.nan, X), LABELS))


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("content", [b"", b"<html>\n<p>Not found</p>\n", b"\x89\xff\x00" * 99])
def test_a_damaged_file_is_named(tmp_path, suffix, content):
    path = tmp_path / f"data.{suffix}"
    path.write_bytes(content)
    with pytest.raises(InputError, match=path.name):
        read_domain(path)


@pytest.mark.parametrize("save", [savemat, write_v73])
def test_matlab_versions_load_alike(tmp_path, save):
    path = tmp_path / "data.mat"
    content = {"views": cell(X, 2 * X[:, :2]), "thin": sparse.csc_array(X), "y": Y}
    save(path, content | {"s": {"wide": X.T}, "orders": cell(Y, Y[::-1])})
    found = read_variables(path)
    assert sorted(found) == ["orders", "s.wide", "thin", "views", "y"]
    assert found["views"].shape == (2, 1)
    np.testing.assert_array_equal(found["s.wide"], X.T)
    np.testing.assert_array_equal(read_domain(path, features="s.wide").X, X)
    np.testing.assert_array_equal(read_domain(path, features="thin").X.toarray(), X)
    second = read_domain(path, features="views", labels="orders", cell=1)
    np.testing.assert_array_equal(second.X, 2 * X[:, :2])
    assert (second.classes, second.y.tolist()) == (["1", "2", "10"], [1, 0, 2, 1])
    for cell_index in (None, 2, -1):
        with pytest.raises(InputError, match="from 0 to 1"):
            read_domain(path, features="views", cell=cell_index)


def test_unclear_variables_are_listed(tmp_path):
    np.savez(path := tmp_path / "a.npz", a=X, b=X, y=Y, other=np.ones((5, 2)))
    with pytest.raises(InputError, match=r"features.*'a' \(4 × 3\), 'b' \(4 × 3\)"):
        read_domain(path)
    with pytest.raises(InputError, match="no variable 'z'"):
        read_domain(path, labels="z")
    with pytest.raises(InputError, match=r"each of the 4 labels, not 'other' \(5 × 2\)"):
        read_domain(path, features="other")
    with pytest.raises(InputError, match="labels must be a vector"):
        read_domain(path, labels="a")
    with pytest.raises(InputError, match="option where is for"):
        read_domain(path, where={"a": "1"})


@pytest.mark.parametrize("first", [0, 1])
def test_classes_name_integer_labels_in_their_own_order(tmp_path, first):
    y = np.array([2, 0, 1, 0]) + first
    np.savez(path := tmp_path / "a.npz", X=X.astype("f4"), y=y, classes=["z", "a", "m"])
    domain = read_domain(path)
    assert (domain.classes, domain.y.tolist()) == (["z", "a", "m"], [2, 0, 1, 0])


@pytest.mark.parametrize(
    ("y", "message"),
    [([0, 1, 7, 1], "label 7"), ([1, 2, 1, 2], "from 0 or from 1"), ([0, -1, 1, 2], "Row 2")],
)
def test_labels_that_classes_cannot_name(tmp_path, y, message):
    np.savez(path := tmp_path / "a.npz", X=X, y=y, classes=["z", "a", "m"])
    with pytest.raises(InputError, match=message):
        read_domain(path)


@pytest.mark.parametrize(("classes", "names"), [([30, 10], ["30", "10"]), ([1, 0], ["0", "1"])])
def test_numeric_classes_name_or_list_the_labels(tmp_path, classes, names):
    np.savez(path := tmp_path / "a.npz", X=X, y=[0, 1, 1, 0], classes=classes)
    assert read_domain(path).classes == names


def test_pickles_are_not_loaded(tmp_path):
    np.savez(path := tmp_path / "a.npz", X=X, y=np.array(LABELS, dtype=object))
    with pytest.raises(InputError, match="'y'.*never loaded"):
        read_domain(path)


def test_a_huge_dataset_is_refused_unread(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.create_dataset("X", shape=(10**6, 10**6), dtype="f4", chunks=True)
    with pytest.raises(InputError, match=f"{contents.MAX_ARRAY_CELLS:,} cells"):
        read_domain(path)


def test_svmlight_stays_sparse_and_takes_words(tmp_path):
    path = tmp_path / "Index_EN-EN"
    path.write_text("# head\nE21 34000:2 9:0.5 10:1 \n\nC15 qid:3 1:3 # doc\nE21\n")
    with pytest.raises(InputError, match="format"):
        read_domain(path)
    domain = read_domain(path, format="svmlight")
    assert (domain.X.shape, domain.classes) == ((3, 34000), ["C15", "E21"])
    assert dict(domain.X.todok()) == {(0, 8): 0.5, (0, 9): 1, (0, 33999): 2, (1, 0): 3}
    path.write_text("a 1:1\n\nb 1:2\nb 2:x\na 1:1\n")
    with pytest.raises(InputError, match="Row 4 has a bad"):
        read_domain(path, format="svmlight")


def test_parquet_lists_categories_and_index(tmp_path):
    frame = pd.DataFrame({"vector": list(X), "label": pd.Categorical(LABELS)}, index=[9, 2, 7, 1])
    frame.to_parquet(path := tmp_path / "a.parquet")
    domain = read_domain(path)
    np.testing.assert_array_equal(domain.X, X)
    assert domain.classes == ["007", "NA", "猫"]
    frame.assign(vector=[X[0], X[1, :2], X[2], X[3]]).to_parquet(path)
    with pytest.raises(InputError, match="Row 2, column 'vector' holds 2 numbers"):
        read_domain(path)


def test_npy_is_a_table_without_a_header(tmp_path):
    np.save(path := tmp_path / "a.npy", np.hstack([X, Y]))
    domain = read_domain(path, labels="-1")
    np.testing.assert_array_equal(domain.X, X)
    assert domain.classes == ["1", "2", "10"]


def test_the_reader_imports_no_method_and_no_format_library():
    code = "import sys, shda.data.readers; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"shda.methods", "h5py", "pyarrow", "python_calamine", "sklearn"} & set(modules)


@pytest.mark.parametrize("name", ["caltech_surf", "webcam_decaf6", "nuswide_text"])
def test_benchmark_files(real_data, name):
    entry, (X, y) = reference.catalogue()[name], reference.load(name)
    content = loadmat(Path(os.environ["SHDA_DATA"], entry["file"]))
    features = content[entry["features"]].astype(np.float32)
    np.testing.assert_array_equal(X, features if len(features) == len(y) else features.T)
    np.testing.assert_array_equal(y + 1, content[entry["labels"]].ravel())
