"""MATLAB files."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatlabOpaque, matfile_version, varmats_from_mat

from shda.data.formats.contents import Options, Unreadable, as_text, check_cells


def read(path: Path, options: Options) -> dict[str, Any]:
    """Read v5 and v7.3 alike. A cell is an object array, and a struct's field is ``s.field``."""
    if h5py.is_hdf5(path):
        with h5py.File(path, "r", locking=False) as file:
            return dict(_v73_variables(file, ""))
    found: dict[str, Any] = {}
    with path.open("rb") as stream:
        # One at a time, since SciPy gives all objects one name, and cannot measure them.
        parts = varmats_from_mat(stream) if matfile_version(stream)[0] else [("v4", stream)]
        for name, part in parts:
            with suppress(TypeError):
                check_cells(sum(math.prod(s) for _, s, kind in whosmat(part) if kind != "sparse"))
            found |= _v5_variables(loadmat(part), "") if name else {}
    return found


def _v5_variables(content: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in content.items():
        if isinstance(value, MatlabOpaque):
            own_name, _, kind = (as_text(field) for field in tuple(value[0])[:3])
            yield prefix + (own_name or name), Unreadable(f"MATLAB {kind}")
        elif name.startswith("__"):
            continue
        elif value.dtype.names is None:
            yield prefix + name, value
        elif value.shape == (1, 1):
            fields = {field: value[0, 0][field] for field in value.dtype.names}
            yield from _v5_variables(fields, f"{prefix}{name}.")


def _v73_variables(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, node in group.items():
        if node.attrs.get("MATLAB_class") in (b"struct", "struct") and hasattr(node, "items"):
            yield from _v73_variables(node, f"{prefix}{name}.")
        elif "MATLAB_object_decode" in node.attrs:
            yield prefix + name, Unreadable(f"MATLAB {as_text(node.attrs['MATLAB_class'])}")
        elif not name.startswith("#"):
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
