"""The HDF5 files of the cache. docs/formats.md describes them."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from shda.core.files import atomic_path
from shda.data.domain import Domain
from shda.data.splits import Split
from shda.errors import InputError

FORMAT_VERSION = 1
LIBRARIES = ("shda", "numpy", "scipy", "scikit-learn", "torch", "h5py")
Metadata = dict[str, Any]


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def write(
    path: str | Path, kind: str, metadata: Metadata, arrays: Mapping[str, np.ndarray]
) -> None:
    """Write checksummed arrays and their description, all or nothing."""
    metadata = metadata | {"versions": versions()}
    description = np.array([json.dumps(metadata, default=repr).encode()])
    # HDF5 cannot close a file cleanly on a full disk, so the file is built in memory.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        file.attrs["kind"] = np.bytes_(kind)
        for name, array in {"metadata": description, **arrays}.items():
            file.create_dataset(name, data=array, fletcher32=array.size > 0)
    with atomic_path(path) as partial:
        partial.write_bytes(image.getbuffer())


@contextmanager
def _opened(path: str | Path, kind: str) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            if (found := file.attrs["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {found}, but this shda reads up to "
                    f"{FORMAT_VERSION}. Upgrade shda to open it."
                )
            if file.attrs["kind"].decode() != kind:
                raise InputError(f"{path} does not hold {kind}.")
            yield file
    except (FileNotFoundError, PermissionError):
        raise
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(
            f"The cache file {path} is damaged ({error}). Delete it and run the workflow again: "
            "only that file is recomputed."
        ) from error


def read_metadata(path: str | Path, kind: str) -> Metadata:
    with _opened(path, kind) as file:
        return json.loads(file["metadata"][0])


def read_arrays(path: str | Path, kind: str, group: str = "/") -> dict[str, np.ndarray]:
    """Read the arrays of one group, such as a run, without those of its subgroups."""
    with _opened(path, kind) as file:
        return {
            name: item[()]
            for name in file[group]
            if name != "metadata" and isinstance(item := file[group][name], h5py.Dataset)
        }


def read_from_runs(
    path: str | Path, runs: Iterable[str], names: Sequence[str]
) -> dict[str, dict[str, np.ndarray]]:
    """Read those of the named arrays that each run has."""
    found = {}
    with _opened(path, "runs") as file:
        for run in runs:
            group = file[run]
            held = set(group)
            found[run] = {name: group[name][()] for name in names if name.split("/")[0] in held}
    return found


def write_domain(path: str | Path, domain: Domain, origin: Metadata) -> None:
    if isinstance(domain.X, np.ndarray):
        arrays = {"X": domain.X}
    else:
        X = domain.X.tocsr()
        arrays = {"data": X.data, "indices": X.indices, "indptr": X.indptr}
    metadata = {"shape": domain.X.shape, "classes": domain.classes, "notes": domain.notes}
    write(path, "domain", metadata | {"origin": origin}, arrays | {"y": domain.y})


def read_domain(path: str | Path) -> Domain:
    metadata, arrays = read_metadata(path, "domain"), read_arrays(path, "domain")
    if "X" in arrays:
        X = arrays["X"]
    else:
        from scipy.sparse import csr_array

        X = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), metadata["shape"])
    return Domain(X, arrays["y"], metadata["classes"], metadata["notes"])


def write_splits(path: str | Path, splits: Mapping[int, Split], origin: Metadata) -> None:
    arrays = {
        f"{trial}/{name}": array
        for trial, split in splits.items()
        for name, array in vars(split).items()
    }
    write(path, "splits", {"trials": list(splits), "origin": origin}, arrays)


def read_split(path: str | Path, trial: int) -> Split:
    if trial not in (trials := read_metadata(path, "splits")["trials"]):
        raise InputError(f"{path} has splits for the trials {trials}, not {trial}. Lower `trials`.")
    return Split(**read_arrays(path, "splits", str(trial)))
