"""Writers of one small dataset in every format that the reader takes."""

import csv
import gzip
import zipfile

import h5py
import numpy as np
import pandas as pd
from openpyxl import Workbook
from scipy import sparse
from scipy.io import savemat

FORMATS = [
    "csv",
    "tsv",
    "csv.gz",
    "zip",
    "xlsx",
    "parquet",
    "jsonl",
    "npz",
    "h5",
    "mat",
    "v73.mat",
    "svm",
]


def write(folder, suffix, X, labels):
    """Write features and text labels, which are named ``label`` where the format has names."""
    path = folder / f"data.{suffix}"
    labels = np.array(labels)
    frame = pd.DataFrame(X).add_prefix("f").assign(label=labels)
    if suffix in ("csv", "tsv"):
        frame.to_csv(path, sep="," if suffix == "csv" else "\t", index=False)
    elif suffix == "csv.gz":
        path.write_bytes(gzip.compress(frame.to_csv(index=False).encode()))
    elif suffix == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("inner/table.csv", frame.to_csv(index=False))
    elif suffix == "xlsx":
        write_workbook(path, Data=[list(frame), *frame.values.tolist()])
    elif suffix == "parquet":
        frame.to_parquet(path)
    elif suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True, double_precision=15)
    elif suffix == "npz":
        np.savez(path, X=X, label=labels)
    elif suffix == "h5":
        with h5py.File(path, "w") as file:
            file["X"], file["label"] = X, labels.astype(object)
    elif suffix.endswith("mat"):
        save = savemat if suffix == "mat" else write_v73
        save(path, {"X": X, "label": cell(*labels.tolist())})
    else:
        pairs = [" ".join(f"{j}:{v}" for j, v in enumerate(row, 1)) for row in X.tolist()]
        path.write_text("".join(f"{a} {b}\n" for a, b in zip(labels, pairs, strict=True)), "utf-8")
    return path


def write_workbook(path, **sheets):
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cell(*entries):
    column = np.empty((len(entries), 1), dtype=object)
    for i, entry in enumerate(entries):
        column[i, 0] = entry
    return column


def write_v73(path, variables):
    """Lay variables out as MATLAB's ``save -v7.3`` does."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            _store(file, name, value)
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def _store(group, name, value):
    kind, attributes = "double", {}
    if isinstance(value, dict):
        node, kind = group.create_group(name), "struct"
        for field, inner in value.items():
            _store(node, field, inner)
    elif isinstance(value, str):
        codes = np.frombuffer(value.encode("utf-16-le"), "<u2")[:, None]
        node, kind = group.create_dataset(name, data=codes if value else [0, 0]), "char"
        attributes = {} if value else {"MATLAB_empty": 1}
    elif sparse.issparse(value):
        node, value = group.create_group(name), value.tocsc()
        node["data"] = value.data
        node["ir"], node["jc"] = value.indices.astype("u8"), value.indptr.astype("u8")
        attributes = {"MATLAB_sparse": value.shape[0]}
    elif value.dtype == object:
        store = group.file.require_group("#refs#")
        references = [_store(store, str(len(store)), entry).ref for entry in value.flat]
        data = np.array(references, dtype=h5py.ref_dtype).reshape(value.shape).T
        node, kind = group.create_dataset(name, data=data), "cell"
    else:
        node = group.create_dataset(name, data=value.T)
    node.attrs.update(attributes | {"MATLAB_class": np.bytes_(kind)})
    return node


def read_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, delimiter=delimiter, strict=True))
