"""The one reader of data files, for the workflow and for `shda label`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from shda.core.labels import UNLABELLED
from shda.data.domain import Domain
from shda.data.formats import FORMATS, Format, find_format
from shda.data.formats.contents import (
    MAX_BYTES,
    Contents,
    Options,
    Table,
    Unreadable,
    check_limit,
    listing,
)
from shda.data.meaning.classes import Labels, find_labels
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
    unlabelled: Sequence[str | int] | str | int | None = None,
    merge_similar: bool | None = None,
) -> Domain:
    """Read a labelled file, as `shda label` does.

    Parameters
    ----------
    features : str, optional
        The variable with the features, in NPZ, HDF5 and MATLAB files. It may be transposed.
    labels : str or int, optional
        The variable or column with the labels. Here and below, a column may also be given by
        its position from the end, such as ``-2``.
    cell : int, optional
        The entry of a MATLAB cell array, counting from 0.
    id_columns : sequence of str
        Columns that are not features, beside those that are recognised as identifiers.
    where : mapping, optional
        Keep the rows of a table that have these values in these columns, in any letter case.
    format : str, optional
        A name in ``FORMATS``, which overrides the file's suffix.
    sheet, delimiter, decimal, encoding : str, optional
        Settle what the file leaves open.
    unlabelled : sequence of str or int, optional
        Leave out the rows with these labels, or with none. With ``[""]``, labels such as ``NA``,
        ``?`` and ``-1`` are classes. By default, any such row is refused.
    merge_similar : bool, optional
        Whether ``Cat`` and ``cat`` are one class. By default, they are refused.

    Returns
    -------
    Domain
        Sparse if the file is. Categories are one-hot. ``notes["identifiers"]`` lists the columns
        that were set aside, and ``notes["reading"]`` says why, and what else was done.
    """
    marks = [unlabelled] if isinstance(unlabelled, str | int) else unlabelled or ()
    options = Options(
        features=features,
        labels=None if labels is None else str(labels),
        cell=cell,
        id_columns=[str(name) for name in id_columns],
        where={str(name): value for name, value in (where or {}).items()},
        format=format,
        sheet=sheet,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        unlabelled=[str(mark) for mark in marks],
        merge_similar=merge_similar,
    )
    contents, found = read_labelled(path, options)
    keep, notes = found.y != UNLABELLED, list(contents.notes)
    if not keep.all():
        notes.append(f"{(~keep).sum():,} unlabelled rows were left out.")
    if contents.X is None:
        from shda.data.meaning.one_hot import as_matrix

        with _reading(Path(path), find_format(path, format)):
            X, left_out, categories = as_matrix(contents, found.y)
        contents = replace(contents, identifiers={**contents.identifiers, **left_out})
        notes += [f"One-hot categories: {listing(map(repr, categories))}."] if categories else []
    else:
        X = contents.X if keep.all() else contents.X[keep]
    identifiers = [contents.table.names[j] for j in sorted(contents.identifiers)]
    notes += [describe_identifiers(contents)] if identifiers else []
    written = {"identifiers": identifiers, "reading": notes}
    return Domain(X, found.y[keep], found.classes, {k: v for k, v in written.items() if v})


def read_labelled(path: str | Path, options: Options) -> tuple[Contents, Labels]:
    """Read a file and its labels. If it needs labels, only ``unlabelled`` lets a row lack one."""
    contents = read_contents(path, options)
    with _reading(Path(path), find_format(path, options.format)):
        labels = find_labels(contents, options)
        missing = np.flatnonzero(labels.y == UNLABELLED)
        if options.needs_labels and len(missing) and not (options.unlabelled and labels.classes):
            mark = contents.labels[missing[0]].strip()
            raise InputError(
                f"Row {contents.table.rows[missing[0]]} has "
                f"{f'the label {mark}, which means none,' if mark else 'an empty label'} in "
                f"{contents.table.names[contents.label_column]!r} ({len(missing):,} in all), but "
                f"every row of this file needs one. To leave such rows out, set unlabelled to "
                f"[{mark!r}]." + (" If it is a class, set it to ['']." if mark else "")
            )
    return contents, labels


def describe_identifiers(contents: Contents) -> str:
    names = contents.table.names
    found = [f"{names[j] or j + 1!r} ({why})" for j, why in sorted(contents.identifiers.items())]
    return f"Set aside, not used as features: {listing(found, most=50) or 'none'}."


def read_variables(path: str | Path, *, format: str | None = None) -> Mapping[str, Any]:
    """Return the arrays of an NPZ, HDF5 or MATLAB file. A MATLAB cell is an object array."""
    kind = find_format(path, format)
    with _reading(Path(path), kind):
        if "features" not in kind.options:
            raise InputError(f"A {kind.name} file has no variables.")
        found = resolve_name(kind.reader)(Path(path), Options())
    return {name: value for name, value in found.items() if not isinstance(value, Unreadable)}


def read_table(path: Path, options: Options) -> Table:
    """Return the cells of a file whose format holds a table."""
    kind = find_format(path, options.format)
    with _reading(path, kind):
        return resolve_name(kind.reader)(path, options)


def read_contents(path: str | Path, options: Options) -> Contents:
    """Read a file in which some labels may be empty."""
    path, kind = Path(path), find_format(path, options.format)
    with _reading(path, kind):
        _check_options(options, kind)
        found = resolve_name(kind.reader)(path, options)
        if isinstance(found, Table):
            from shda.data.meaning.columns import split_columns

            found = split_columns(found, options)
        elif isinstance(found, Mapping):
            from shda.data.meaning.matrices import split_variables

            found = split_variables(found, options, kind.first_class)
    if found.table.encoding == "windows-1252" and not options.encoding:
        note = "It was read as Windows-1252. If its letters are wrong, give --encoding."
        found = replace(found, notes=[note, *found.notes])
    return replace(found, usual_mark=kind.unlabelled)


def _check_options(options: Options, kind: Format) -> None:
    for name in sorted({name for other in FORMATS for name in other.options} - {*kind.options}):
        if getattr(options, name) not in (None, {}):
            kinds = ", ".join(other.name for other in FORMATS if name in other.options)
            raise InputError(f"The option {name} is for {kinds} files, not {kind.name}.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be . or , and not {options.decimal!r}.")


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
            "name its encoding, such as --encoding cp1251 or --encoding shift_jis."
        ) from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        # The libraries raise errors of many types for a damaged or mislabelled file.
        raise InputError(f"{path}: Cannot read it as {kind.name}: {error}") from error
