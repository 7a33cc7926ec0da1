"""Which rows have a label, and which class each label names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from shda.core.labels import MAX_CLASSES, UNLABELLED
from shda.data.formats import Format
from shda.data.formats.classes import class_name, loose_name, sort_classes
from shda.data.formats.contents import Contents, listing
from shda.errors import InputError

LIKELY_MARKS = ("-1", "NA", "N/A", "NaN", "nan", "null", "None", "?", "-", "unknown", "0")


@dataclass(frozen=True)
class Labels:
    """Each row's class index in ``y``, and each class's name and commonest spelling.

    ``marks`` are the labels, other than the empty one, that were taken to mean "unlabelled".
    """

    y: np.ndarray
    classes: list[str]
    spellings: list[str]
    marks: list[str]
    merge_similar: bool

    def encode_source(self, names: list[str]) -> np.ndarray:
        """Return the class indices of a source, which must have the same classes."""
        names = [loose_name(name) if self.merge_similar else name for name in names]
        codes = {name: code for code, name in enumerate(self.classes)}
        if extra := set(names) - set(codes):
            raise InputError(
                f"The source's classes {_quoted(extra)} have no labelled row in the file, whose "
                f"classes are {_quoted(codes)}. Label a row of each, or drop them from the source."
            )
        if absent := set(codes) - set(names):
            raise InputError(f"The source has no row of the classes {_quoted(absent)}.")
        return np.array([codes[name] for name in names])


def find_labels(
    contents: Contents, kind: Format, marks: Sequence[str], merge_similar: bool | None
) -> Labels:
    """Number the classes. With ``merge_similar=None``, names such as Cat and cat are refused."""
    names = [class_name(label) for label in contents.labels]
    marks = [class_name(mark) for mark in marks] or _usual_marks(set(names), contents, kind)
    marked = [mark for mark in marks if mark and mark in names]
    names = ["" if name in marks else name for name in names]
    if merge_similar:
        names = [loose_name(name) for name in names]
    classes = sort_classes(filter(None, names))
    _check_classes(names, classes, contents.table.names[contents.label_column])
    if merge_similar is None:
        _check_distinct(names, classes, contents.table.rows)
    codes = {name: code for code, name in enumerate(classes)}
    typed = Counter(zip(names, map(str.strip, contents.labels), strict=True))
    spelling = {name: text for (name, text), _ in reversed(typed.most_common())}
    return Labels(
        y=np.array([codes.get(name, UNLABELLED) for name in names]),
        classes=classes,
        spellings=[spelling[name] for name in classes],
        marks=marked,
        merge_similar=bool(merge_similar),
    )


def _usual_marks(names: set[str], contents: Contents, kind: Format) -> list[str]:
    """An array of integers has no empty cell, so its formats have conventions of their own."""
    if contents.classes:
        return [] if "-1" in contents.classes else ["-1"]
    if kind.has_blanks or "" in names:
        return []
    if kind.name == "svmlight" and names == {"-1", "0", "1"}:
        return ["0"]
    return ["-1"] if len(names) > 2 else []


def _check_classes(names: list[str], classes: list[str], column: str) -> None:
    if "" not in names:
        mark = next((mark for mark in LIKELY_MARKS if mark in classes), "TEXT")
        raise InputError(
            f"No label in {column!r} is empty, so there is nothing to label. If one of "
            f"{_quoted(classes)} marks the unlabelled rows, name it, as in --unlabelled='{mark}'."
        )
    if len(classes) < 2:
        found = f"only {classes[0]!r}" if classes else "no labels"
        raise InputError(f"{column!r} holds {found}. Label rows of at least two classes.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{column!r} holds {len(classes):,} different labels, past the limit of "
            f"{MAX_CLASSES:,} classes. Is it the right column?"
        )


def _check_distinct(names: list[str], classes: list[str], rows: np.ndarray) -> None:
    seen: dict[str, str] = {}
    for name in classes:
        other = seen.setdefault(loose_name(name), name)
        if other != name:
            raise InputError(
                f"The labels {other!r} (row {rows[names.index(other)]}) and {name!r} (row "
                f"{rows[names.index(name)]}) look like one class. Correct one, or give "
                "--merge-similar if they are one class, or --keep-similar if they are two."
            )


def _quoted(names: Iterable[str]) -> str:
    return listing(map(repr, sort_classes(names)))
