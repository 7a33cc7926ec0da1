"""What the command may replace: its own files, and only if nothing typed in them would be lost."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shda.data.formats.contents import AS_WRITTEN, Options, Table, texts
from shda.data.meaning.added import has_predictions, without_predictions
from shda.data.meaning.classes import class_name
from shda.data.readers import read_table
from shda.errors import InputError
from shda.labelling.inputs import Input
from shda.labelling.labeller import Labeller

SUFFIXES = (".csv", ".tsv", ".xlsx")


def check_output(output: Path, inputs: Sequence[Path | None]) -> Path:
    """Return the output's real path, or refuse it before any work is done."""
    real = _writable(output, inputs)
    if output.suffix.lower() not in SUFFIXES:
        raise InputError(f"The output must be a .csv, .tsv or .xlsx file, and {output} is not.")
    return real


def check_model(path: Path, others: Sequence[Path | None]) -> Path:
    real = _writable(path, others)
    if _has_content(real):
        try:
            Labeller.load(real)
        except InputError as error:
            raise InputError(f"{path} is not an earlier model. Choose another name.") from error
    return real


def check_nothing_is_lost(output: Path, given: Input, options: Options) -> None:
    """An earlier output may be replaced if the input has every label that was typed into it."""
    if not _has_content(output):
        return
    whole = _earlier_table(output, options)
    copies = [j for j, name in enumerate(whole.names) if AS_WRITTEN.fullmatch(name)]
    if not copies:
        return
    advice = "Use that file as the input, or choose another name for the output."
    if added := set(whole.names[copies[-1] + 1 :]) - set(given.contents.table.names):
        raise InputError(f"{output} has gained the column {min(added)!r}. {advice}")
    try:
        table, earlier = without_predictions(whole, None)
    except InputError as error:
        raise InputError(f"{output} was edited, and is not replaced. {error}") from error
    assert earlier
    typed, now = texts(table.columns[earlier.label_column]), given.contents.labels
    for row, note in enumerate(earlier.notes):
        if note and (row >= len(now) or class_name(now[row]) != class_name(typed[row])):
            raise InputError(
                f"The label {typed[row]!r} was typed in row {table.rows[row]} of {output}, and "
                f"would be lost. {advice}"
            )


def _earlier_table(output: Path, options: Options) -> Table:
    for delimiter in dict.fromkeys([None, options.delimiter]):
        with suppress(InputError):
            table = read_table(output, Options(delimiter=delimiter))
            if any(map(AS_WRITTEN.fullmatch, table.names)) or has_predictions(table):
                return table
    raise InputError(f"{output} exists, and is not an earlier output. Choose another name.")


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _writable(path: Path, others: Sequence[Path | None]) -> Path:
    real = Path(os.path.realpath(path))
    for other in filter(None, others):
        linked = real.exists() and other.exists() and real.samefile(other)
        if linked or real == Path(os.path.realpath(other)):
            raise InputError(f"The output {path} is the input {other}. Choose another name.")
    if real.exists() and not real.is_file():
        raise InputError(f"The output must be a file, and {path} is not.")
    folder = next(parent for parent in real.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: {folder} is not a writable folder.")
    return real
