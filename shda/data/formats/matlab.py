"""MATLAB files."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat

from shda.data.formats.contents import Options, check_cells


def read(path: Path, options: Options) -> dict[str, Any]:
    """Read v5 and v7.3 alike. A cell is an object array, and a struct's field is ``s.field``."""
    if h5py.is_hdf5(path):
        with h5py.File(path, "r", locking=False) as file:
            return dict(_v73_variables(file, ""))
    with path.open("rb") as stream:
        shapes = [shape for _, shape, kind in whosmat(stream) if kind != "sparse"]
        check_cells(sum(map(math.prod, shapes)))
        content = loadmat(stream)
    return dict(_v5_variables({k: v for k, v in content.items() if not k.startswith("__")}, ""))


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
    if "MATLAB_sparse" in node.attrs:
        shape = (int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1)
        if "data" not in node:
            return sparse.csc_array(shape)
        return sparse.csc_array((node["data"][()], node["ir"][()], node["jc"][()]), shape=shape)
    if node.attrs.get("MATLAB_empty") or not hasattr(node, "shape"):
        return np.empty((0, 0))
    check_cells(node.size)
    array = node[()].T
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    if array.dtype == object:
        cells = np.empty(array.shape, dtype=object)
        for index, reference in np.ndenumerate(array):
            cells[index] = _v73_array(node.file[reference])
        return cells
    return array
