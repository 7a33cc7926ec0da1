"""NPZ, HDF5 and MATLAB: files of named arrays."""

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from shda.data.formats.contents import MAX_ARRAY_CELLS, MAX_BYTES, check_limit
from shda.errors import InputError


def read_npz(path: Path) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes")
    variables = {}
    with np.load(path, allow_pickle=False) as content:
        for name in content.files:
            try:
                variables[name] = np.asarray(content[name])
            except ValueError as error:
                raise InputError(
                    f"Cannot read the variable {name!r}: {error}. Pickles can run code and are "
                    "never loaded, so save text with .astype(str)."
                ) from error
    return variables


def read_hdf5(path: Path) -> dict[str, Any]:
    """Read every dataset, named by its path within the file."""
    import h5py

    with h5py.File(path, "r", locking=False) as file:
        names: list[str] = []
        file.visit(names.append)
        datasets = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        _check_cells(sum(dataset.size or 0 for dataset in datasets.values()))
        return {name: np.asarray(dataset[()]) for name, dataset in datasets.items()}


def read_matlab(path: Path) -> dict[str, Any]:
    """Read v5 and v7.3 alike. A cell is an object array, and a struct's field is ``s.field``."""
    import h5py
    from scipy.io import loadmat, whosmat

    if h5py.is_hdf5(path):
        with h5py.File(path, "r", locking=False) as file:
            return dict(_v73_variables(file, ""))
    with path.open("rb") as stream:
        shapes = [shape for _, shape, kind in whosmat(stream) if kind != "sparse"]
        _check_cells(sum(map(math.prod, shapes)))
        content = loadmat(stream)
    return dict(_v5_variables({k: v for k, v in content.items() if not k.startswith("__")}, ""))


def _check_cells(cells: int) -> None:
    check_limit(cells, MAX_ARRAY_CELLS, "cells")


def _v5_variables(content: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in content.items():
        if value.dtype.names is None:
            yield prefix + name, value
        elif value.shape == (1, 1):
            fields = {field: value[0, 0][field] for field in value.dtype.names}
            yield from _v5_variables(fields, f"{prefix}{name}.")


def _v73_variables(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, node in group.items():
        if node.attrs.get("MATLAB_class") in (b"struct", "struct") and hasattr(node, "items"):
            yield from _v73_variables(node, f"{prefix}{name}.")
        elif not name.startswith("#") and "MATLAB_object_decode" not in node.attrs:
            yield prefix + name, _v73_array(node)


def _v73_array(node: Any) -> Any:
    """Return what ``loadmat`` gives for the same variable. HDF5 holds the axes reversed."""
    from scipy import sparse

    if "MATLAB_sparse" in node.attrs:
        shape = (int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1)
        if "data" not in node:
            return sparse.csc_array(shape)
        return sparse.csc_array((node["data"][()], node["ir"][()], node["jc"][()]), shape=shape)
    if node.attrs.get("MATLAB_empty") or not hasattr(node, "shape"):
        return np.empty((0, 0))
    _check_cells(node.size)
    array = node[()].T
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    if array.dtype == object:
        cells = np.empty(array.shape, dtype=object)
        for index, reference in np.ndenumerate(array):
            cells[index] = _v73_array(node.file[reference])
        return cells
    return array
