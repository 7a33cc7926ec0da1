"""The one reader of data files, for the workflow and for `shda label`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from shda.data.domain import Domain
from shda.data.formats import FORMATS, Format, find_format
from shda.data.formats.classes import class_name, loose_name, sort_classes
from shda.data.formats.contents import MAX_BYTES, Contents, Options, Table, check_limit
from shda.errors import InputError


def read_domain(
    path: str | Path,
    *,
    features: str | None = None,
    labels: str | int | None = None,
    cell: int | None = None,
    id_columns: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    format: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    unlabelled: Sequence[str] = (),
    merge_similar: bool | None = None,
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
        A name in ``FORMATS``, which overrides the file's suffix.

    Returns
    -------
    Domain
        Sparse if the file is. ``notes["identifiers"]`` lists the columns that were left out.
    """
    options = Options(
        features=features,
        labels=None if labels is None else str(labels),
        cell=cell,
        id_columns=id_columns,
        where=where or {},
        format=format,
        sheet=sheet,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding or "utf-8-sig",
    )
    contents = read_contents(path, options)
    names = full_labels(contents, path)
    marks = {class_name(str(mark)) for mark in unlabelled}
    keep = np.array([name not in marks for name in names])
    names = [loose_name(name) if merge_similar else name for name in names if name not in marks]
    used = set(names)
    if contents.classes and not used <= set(contents.classes):
        row = contents.table.rows[names.index("-1")]
        raise InputError(f"{path}: Row {row} has the label -1, which 'classes' does not name.")
    classes = [name for name in contents.classes if name in used] or sort_classes(used)
    codes = {name: code for code, name in enumerate(classes)}
    identifiers = [contents.table.names[j] for j in contents.identifiers]
    notes = {"identifiers": identifiers} if identifiers else {}
    X = contents.X if keep.all() else contents.X[keep]
    return Domain(X, np.array([codes[name] for name in names]), classes, notes)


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
        if "features" not in kind.options:
            raise InputError(f"A {kind.name} file has no variables.")
        return resolve_name(kind.reader)(Path(path), Options())


def read_contents(path: str | Path, options: Options) -> Contents:
    """Read a file in which some labels may be empty."""
    path, kind = Path(path), find_format(path, options.format)
    with _reading(path, kind):
        _check_options(options, kind)
        found = resolve_name(kind.reader)(path, options)
        if isinstance(found, Table):
            from shda.data.formats.columns import split_columns

            return split_columns(found, options)
        if isinstance(found, Mapping):
            from shda.data.formats.matrices import split_variables

            return split_variables(found, options)
        return found


def _check_options(options: Options, kind: Format) -> None:
    for name in sorted({name for other in FORMATS for name in other.options} - {*kind.options}):
        if getattr(options, name) not in (None, {}):
            kinds = ", ".join(other.name for other in FORMATS if name in other.options)
            raise InputError(f"The option {name} is for {kinds} files, not {kind.name}.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be . or , and not {options.decimal!r}.")
    if options.delimiter is not None and len(options.delimiter) != 1:
        raise InputError(f"The delimiter must be one character, not {options.delimiter!r}.")


@contextmanager
def _reading(path: Path, kind: Format) -> Iterator[None]:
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
        raise InputError(f"{path}: Cannot read it as {kind.name}: {error}") from error
