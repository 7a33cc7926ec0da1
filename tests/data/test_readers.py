import os
import struct
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from scipy import sparse
from scipy.io import loadmat, savemat

from shda.data.formats import contents, find_format
from shda.data.readers import read_domain, read_labelled, read_variables
from shda.errors import InputError
from tests import reference
from tests.tables import FORMATS, cell, write, write_v73

X = np.array([[0.5, -1, 30], [1.25, 0, 7], [3, 2e-7, 1e6], [-4, 8.5, 0.125]])
LABELS = ["NA", "007", "猫", "NA"]
Y = np.array([[2.0], [10], [1], [2]])


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_the_same_domain(tmp_path, suffix):
    domain = read_domain(write(tmp_path, suffix, X, LABELS), unlabelled=[""])
    np.testing.assert_array_equal(sparse.csr_array(domain.X).toarray(), X)
    assert domain.classes == ["007", "NA", "猫"]
    assert domain.y.tolist() == [1, 0, 2, 1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_numeric_labels_sort_by_value(tmp_path, suffix):
    domain = read_domain(write(tmp_path, suffix, X, ["2.0", "10", "-1", "+2"]), unlabelled=[""])
    assert domain.classes == ["-1", "2", "10"]
    assert domain.y.tolist() == [1, 2, 0, 1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_label_and_a_nan_are_named(tmp_path, suffix):
    row = 2 if suffix in ("parquet", "jsonl", "npz", "h5", "mat", "v73.mat", "svm") else 3
    with pytest.raises(InputError, match=f"Row {row} has an empty label"):
        read_domain(write(tmp_path, suffix, X, ["a", "", "b", "a"]))
    with pytest.raises(InputError, match=f"Row {row}, column ('f2'|3) "):
        read_domain(write(tmp_path, suffix, np.where(X == 7, np.nan, X), list("abba")))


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
    domain = read_domain(path, unlabelled=[""])
    np.testing.assert_array_equal(domain.X, X)
    assert domain.classes == ["007", "NA", "猫"]
    frame.assign(vector=[X[0], X[1, :2], X[2], X[3]]).to_parquet(path)
    with pytest.raises(InputError, match="Row 2, column 'vector' holds 2 numbers"):
        read_domain(path)


def test_npy_is_a_table_without_a_header(tmp_path):
    np.save(path := tmp_path / "a.npy", np.hstack([X, Y]))
    domain = read_domain(path, labels=-1)
    np.testing.assert_array_equal(domain.X, X)
    assert domain.classes == ["1", "2", "10"]


def test_the_suffix_under_gz_names_the_format():
    names = [find_format(name).name for name in ("a.JSONL.gz", "a.gz", "a.2024.gz", "a.b.svm")]
    assert names == ["jsonl", "csv", "csv", "svmlight"]


def test_json_lines_with_vectors_and_mixed_labels(tmp_path):
    rows = [
        f'{{"v": {x}, "m": {{"a": {x[0]}}}, "y": {y}}}'
        for x, y in zip(X.tolist(), ['"a"', -1, "null", '"b"'], strict=True)
    ]
    (path := tmp_path / "a.jsonl").write_text("\n\n".join(rows))
    domain = read_domain(path, unlabelled=-1)
    assert (domain.X.tolist(), domain.classes) == (X[::3, [0, 1, 2, 0]].tolist(), ["a", "b"])
    path.write_text(f"{rows[0]}\n[1]")
    with pytest.raises(InputError, match="Row 2 is not one JSON object"):
        read_domain(path)


def test_arff_and_safetensors(tmp_path):
    (path := tmp_path / "a.arff").write_text(
        "% a, b\n@relation r\n@attribute a numeric\n@attribute class {x,'y z'}\n@data\n"
        "0.5,'y z'\n7,?\n2,x\n"
    )
    domain = read_domain(path, unlabelled=[""])
    assert (domain.X.tolist(), domain.classes) == ([[0.5], [2]], ["x", "y z"])
    save_file({"features": X, "labels": Y}, path := tmp_path / "a.safetensors")
    assert (read_domain(path).X.tolist(), read_domain(path).y.tolist()) == (
        X.tolist(),
        [1, 2, 0, 1],
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [('{"a": 1, "y": 2}', "jsonl"), ("# a\n+1 1:0.5 3:2", "svmlight"), ("%\n@RELATION r", "arff")],
)
def test_text_under_another_suffix_is_named(tmp_path, text, name):
    (path := tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=f"--format {name}"):
        read_domain(path, labels=-1)


def test_other_programs_containers_are_named(tmp_path):
    with h5py.File(path := tmp_path / "a.h5ad", "w") as file:
        file["X/data"], file["obs/kind/codes"] = X.ravel(), Y
    with pytest.raises(InputError, match="AnnData.*to_parquet"):
        read_domain(path)
    sparse.save_npz(path := tmp_path / "a.npz", sparse.csr_array(X))
    with pytest.raises(InputError, match="sparse matrix.*dump_svmlight_file"):
        read_domain(path)


def append_object(path, name, kind):
    """Add a variable of one of MATLAB's own classes, as its two file versions store it."""
    if h5py.is_hdf5(path):
        with h5py.File(path, "a") as file:
            file[name] = np.ones((1, 6), "u4")
            file[name].attrs.update(MATLAB_class=np.bytes_(kind), MATLAB_object_decode=3)
        return

    def element(code, data):
        return struct.pack("<II", code, len(data)) + data + bytes(-len(data) % 8)

    words = [element(1, word.encode()) for word in (name, "MCOS", kind)]
    inner = [(6, struct.pack("<II", 13, 0)), (5, struct.pack("<ii", 1, 1)), (1, b""), (6, bytes(4))]
    body = [element(6, struct.pack("<II", 17, 0)), *words]
    body.append(element(14, b"".join(element(*part) for part in inner)))
    path.write_bytes(path.read_bytes() + element(14, b"".join(body)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("save", [savemat, write_v73])
def test_matlab_objects_spoil_nothing_and_are_named(tmp_path, save):
    save(path := tmp_path / "a.mat", {"X": X, "site": Y})
    append_object(path, "kind", "categorical")
    append_object(path, "note", "string")
    assert sorted(read_variables(path)) == ["X", "site"]
    assert read_domain(path, labels="site").classes == ["1", "2", "10"]
    for labels in (None, "kind"):
        with pytest.raises(InputError, match=r"'kind' \(MATLAB categorical\)"):
            read_domain(path, labels=labels)


@pytest.mark.parametrize("form", [np.array, np.transpose, sparse.csc_array, lambda Y: 2 * Y - 1])
def test_one_hot_labels(tmp_path, form):
    savemat(path := tmp_path / "a.mat", {"X": X, "Y": form(np.eye(4, 3)[[2, 0, 3, 1]])})
    domain = read_domain(path, unlabelled=[""])
    assert (domain.classes, domain.y.tolist()) == (["1", "2", "3"], [2, 0, 1])
    np.testing.assert_array_equal(domain.X, X[[0, 1, 3]])
    savemat(path, {"X": X, "Y": form(np.tri(4, 3))})
    with pytest.raises(InputError, match="at most one 1"):
        read_domain(path)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npz", "mat", "svm", "npy"])
def test_row_numbers_never_become_a_feature(tmp_path, suffix):
    noise, y = np.random.default_rng(0).standard_normal((30, 2)), np.arange(30) // 10
    with_index = np.column_stack([np.delete(np.arange(31), 4), noise])
    if suffix == "npy":
        np.save(path := tmp_path / "a.npy", np.column_stack([with_index, y]))
    else:
        path = write(tmp_path, suffix, with_index, y.astype(str))
    domain = read_domain(path, labels=-1 if suffix == "npy" else None)
    np.testing.assert_array_equal(sparse.csr_array(domain.X).toarray(), noise)
    assert domain.notes["identifiers"] in (["f0"], ["X_1"], ["1"])
    assert "row numbers with gaps" in domain.notes["reading"][0]


@pytest.mark.parametrize("suffix", ["csv", "npz"])
@pytest.mark.parametrize("mark", ["NA", "?", "-1", "-100", "n/a", "-", "#N/A", "None", "Unlabeled"])
def test_a_mark_is_never_taken_for_a_class_unasked(tmp_path, suffix, mark):
    path = write(tmp_path, suffix, X, ["a", mark, "b", "a"])
    with pytest.raises(InputError, match="unlabelled"):
        read_domain(path)
    assert read_domain(path, unlabelled=[mark]).X.tolist() == X[[0, 2, 3]].tolist()
    assert mark in read_domain(path, unlabelled=[""]).classes


@pytest.mark.parametrize(
    ("suffix", "counts", "dtype", "classes"),
    [
        ("mat", (2, 8, 2), "f8", ["-1", "1"]),
        ("npz", (2, 8, 2), "i1", ["-1", "1"]),
        ("npz", (8, 2, 2), "i8", ["0", "1"]),
        ("npz", (8, 2, 2), "u1", ["0", "1"]),
        ("npz", (6, 0, 6), "i8", ["-1", "1"]),
        ("npz", (4, 4, 4), "i8", None),
    ],
)
def test_minus_one_zero_and_one(tmp_path, suffix, counts, dtype, classes):
    arrays = {"X": np.tile(X, (3, 1)), "y": np.repeat([-1, 0, 1], counts).astype(dtype)}
    path = tmp_path / f"a.{suffix}"
    savemat(path, arrays) if suffix == "mat" else np.savez(path, **arrays)
    if classes:
        assert read_labelled(path, contents.Options(needs_labels=False))[1].classes == classes
    else:
        with pytest.raises(InputError, match="'-1'.*may be a class"):
            read_labelled(path, contents.Options(needs_labels=False))


def test_similar_names_are_asked_about(tmp_path):
    path = write(tmp_path, "csv", X, ["Cat", "cat", "dog", "Cat"])
    with pytest.raises(InputError, match="look like one class"):
        read_domain(path)
    assert read_domain(path, merge_similar=True).classes == ["Cat", "dog"]
    assert read_domain(path, merge_similar=False).classes == ["Cat", "cat", "dog"]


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
