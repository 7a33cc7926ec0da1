"""The one reader of data files, for the workflow and for `shda label`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from shda.data.domain import Domain
from shda.data.formats import variables
from shda.data.formats.classes import class_name, sort_classes
from shda.data.formats.contents import MAX_BYTES, Contents, Options, Table, check_limit
from shda.errors import InputError

SUFFIXES = {
    "csv": ("csv", "txt", "zip", "gz"),
    "tsv": ("tsv", "tab"),
    "xlsx": ("xlsx", "xlsm"),
    "parquet": ("parquet", "pq"),
    "npy": ("npy",),
    "npz": ("npz",),
    "hdf5": ("hdf5", "h5", "hdf"),
    "mat": ("mat", "matlab"),
    "svmlight": ("svmlight", "svm", "libsvm", "svm-light"),
}
VARIABLE_READERS = {
    "npz": variables.read_npz,
    "hdf5": variables.read_hdf5,
    "mat": variables.read_matlab,
}
TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet", "npy")


def read_domain(
    path: str | Path,
    *,
    features: str | None = None,
    labels: str | None = None,
    cell: int | None = None,
    id_columns: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    format: str | None = None,
) -> Domain:
    """Read a file in which every row has a label.

    Parameters
    ----------
    features : str, optional
        The variable with the features, in NPZ, HDF5 and MATLAB files. It may be transposed.
    labels : str, optional
        The variable or column with the labels. Here and below, a column may also be given by
        its position from the end, such as ``"-2"``.
    cell : int, optional
        The entry of a MATLAB cell array, counting from 0.
    id_columns : sequence of str
        Columns of numbers that are not features.
    where : mapping, optional
        Keep the rows of a table that have these values in these columns.
    format : str, optional
        A key of ``SUFFIXES``, which overrides the file's suffix.

    Returns
    -------
    Domain
        Sparse if the file is. ``notes["identifiers"]`` lists the columns that were left out.
    """
    options = Options(
        features=features,
        labels=labels,
        cell=cell,
        id_columns=id_columns,
        where=where or {},
        format=format,
    )
    contents = read_contents(path, options)
    names = full_labels(contents, path)
    used = set(names)
    if contents.classes and not used <= set(contents.classes):
        row = contents.table.rows[names.index("-1")]
        raise InputError(f"{path}: Row {row} has the label -1, which 'classes' does not name.")
    classes = [name for name in contents.classes if name in used] or sort_classes(used)
    codes = {name: code for code, name in enumerate(classes)}
    identifiers = [contents.table.names[j] for j in contents.identifiers]
    notes = {"identifiers": identifiers} if identifiers else {}
    return Domain(contents.X, np.array([codes[name] for name in names]), classes, notes)


def full_labels(contents: Contents, path: str | Path) -> list[str]:
    """Return each row's class name, in a file that must have no empty label."""
    names = [class_name(label) for label in contents.labels]
    if "" in names:
        raise InputError(
            f"{path}: Row {contents.table.rows[names.index('')]} has an empty label in "
            f"{contents.table.names[contents.label_column]!r} ({names.count(''):,} in all), but "
            "every row of this file needs one."
        )
    return names


def read_variables(path: str | Path, *, format: str | None = None) -> Mapping[str, Any]:
    """Return the arrays of an NPZ, HDF5 or MATLAB file. A MATLAB cell is an object array."""
    kind = find_format(path, format)
    with _reading(Path(path), kind):
        if kind not in VARIABLE_READERS:
            raise InputError(f"A {kind} file has no variables.")
        return VARIABLE_READERS[kind](Path(path))


def read_contents(path: str | Path, options: Options) -> Contents:
    """Read a file in which some labels may be empty."""
    path, kind = Path(path), find_format(path, options.format)
    with _reading(path, kind):
        _check_options(options, kind)
        if kind in VARIABLE_READERS:
            from shda.data.formats.matrices import split_variables

            return split_variables(VARIABLE_READERS[kind](path), options)
        if kind == "svmlight":
            from shda.data.formats.svmlight import read_svmlight

            return read_svmlight(path, options)
        from shda.data.formats.columns import split_columns

        return split_columns(_read_table(path, kind, options), options)


def _read_table(path: Path, kind: str, options: Options) -> Table:
    from shda.data.formats.delimited import read_delimited
    from shda.data.formats.typed_tables import read_npy, read_parquet

    if kind == "xlsx":
        from shda.data.formats.workbooks import read_workbook

        return read_workbook(path, options)
    return {"parquet": read_parquet, "npy": read_npy}.get(kind, read_delimited)(path, options)


def find_format(path: str | Path, format: str | None = None) -> str:
    """Return the key of ``SUFFIXES`` that ``format``, or else the file's suffix, stands for."""
    name = (format or Path(path).suffix).lower().removeprefix(".")
    for kind, suffixes in SUFFIXES.items():
        if name in suffixes:
            return kind
    problem = f"Unknown format {format!r}" if format else "Its suffix names no known format"
    raise InputError(f"{path}: {problem}. Give the format (--format): {', '.join(SUFFIXES)}.")


def _check_options(options: Options, kind: str) -> None:
    for name, given, kinds in [
        ("features", options.features is not None, VARIABLE_READERS),
        ("cell", options.cell is not None, ["mat"]),
        ("where", options.where, TABLE_FORMATS),
        ("sheet", options.sheet is not None, ["xlsx"]),
    ]:
        if given and kind not in kinds:
            raise InputError(f"The option {name} is for {', '.join(kinds)} files, not {kind}.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be . or , and not {options.decimal!r}.")
    if options.delimiter is not None and len(options.delimiter) != 1:
        raise InputError(f"The delimiter must be one character, not {options.delimiter!r}.")


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    if not path.is_file():
        raise InputError(f"{path}: {'It is not a file' if path.exists() else 'No such file'}.")
    try:
        check_limit(path.stat().st_size, MAX_BYTES, "bytes")
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: It is not text in the expected encoding ({error}). Save it as UTF-8, or "
            "name its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        # The libraries raise errors of many types for a damaged or mislabelled file.
        raise InputError(f"{path}: Cannot read it as {kind}: {error}") from error
