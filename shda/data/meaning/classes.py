"""Which rows of a file have a label, and which class each label names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from shda.core.labels import UNLABELLED
from shda.data.formats.contents import MARK, Contents, Options, listing
from shda.errors import InputError

WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,14})([.,]0+)?|[-+]?[0-9]\.[0-9]+e[-+][0-9]+")
NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
NUMERIC_MARK = re.compile("-100|-9+")
# The apostrophe that keeps a spreadsheet from running a cell is no part of its text.
ESCAPE = r"(?s)^'(\s*[-+=@＝＋－＠].|[\t\r])"


@dataclass(frozen=True)
class Labels:
    """Each row's class index in ``y``, and each class's name and commonest spelling.

    ``marks`` are the labels, other than the empty one, that were taken to mean "unlabelled".
    """

    y: np.ndarray
    classes: list[str]
    spellings: list[str]
    marks: list[str]


def find_labels(contents: Contents, options: Options) -> Labels:
    """Number the classes. What may or may not be a class is refused, until an option says."""
    typed = [label.strip() for label in contents.labels]
    name_of = {label: class_name(label) for label in set(typed)}
    names = [name_of[label] for label in typed]
    counts = Counter(names)
    stated = [class_name(mark) for mark in options.unlabelled]
    marks = [mark for mark in stated or _usual_marks(counts, contents) if mark and mark in counts]
    classes = set(counts) - {"", *marks}
    if "" not in stated and not contents.classes:
        _check_no_mark(classes, names, contents)
    if options.merge_similar is None:
        _check_distinct(classes, names, contents.table.rows)
    key = {name: loose_name(name) if options.merge_similar else name for name in classes}
    spelling: dict[str, str] = {}
    for label, _ in Counter(typed).most_common():
        if name_of[label] in classes:
            spelling.setdefault(key[name_of[label]], label)
    listed = dict.fromkeys(key[name] for name in contents.classes if name in classes)
    order = list(listed) or sort_classes(spelling)
    codes = {name: code for code, name in enumerate(order)}
    return Labels(
        y=np.array([codes[key[name]] if name in classes else UNLABELLED for name in names]),
        classes=[class_name(spelling[name]) for name in order],
        spellings=[spelling[name] for name in order],
        marks=marks,
    )


def class_name(label: str) -> str:
    """Drop stray spaces, and spell 1, +1 and 1.0 alike. 007 and 1.10 stay as they are."""
    name = unicodedata.normalize("NFC", " ".join(re.sub(ESCAPE, r"\1", label.strip()).split()))
    if WHOLE_NUMBER.fullmatch(name) and (value := float(name.replace(",", "."))).is_integer():
        return str(int(value))
    return name


def loose_name(name: str) -> str:
    """What is left of a class name without letter case, full-width forms and a final stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".") or name


def sort_classes(names: Iterable[str]) -> list[str]:
    """Sort distinct names, by value if all are numbers."""
    ordered = sorted(set(names))
    return sorted(ordered, key=float) if all(map(NUMBER.fullmatch, ordered)) else ordered


def _usual_marks(counts: Counter[str], contents: Contents) -> list[str]:
    """An array of integers has no empty cell, so its formats have conventions of their own."""
    if contents.classes:
        return [] if "-1" in contents.classes else ["-1"]
    if not contents.usual_mark or "" in counts:
        return []
    if set(counts) == {"-1", "0", "1"}:
        # SVM-light's mark is 0 and scikit-learn's is -1. Unlabelled rows are the many.
        if contents.usual_mark == "0" or 2 * counts["0"] > counts.total():
            return ["0"]
        return ["-1"] if 3 * counts["-1"] >= 2 * counts.total() else []
    return [] if _is_signed_scale(set(counts)) else ["-1"]


def _is_signed_scale(classes: set[str]) -> bool:
    """Whether -1 is one of two numbers, or not the only negative one."""
    others = classes - {"-1"}
    numbers = all(map(NUMBER.fullmatch, others))
    return numbers and (len(others) == 1 or any(name.startswith("-") for name in others))


def _check_no_mark(classes: set[str], names: list[str], contents: Contents) -> None:
    # Beside other signs, as in + and -, a sign is a class.
    words = {name for name in classes if any(map(str.isalnum, name))}
    signs_are_classes = not all(map(MARK.fullmatch, classes - words))
    doubtful = set(filter(MARK.fullmatch, words if signs_are_classes else classes))
    if "-1" in classes and not _is_signed_scale(classes):
        signed = classes == {"-1", "0", "1"} or "+1" in contents.labels
        doubtful |= set() if signed and "" in names else {"-1"}
    negative = {name for name in classes if name.startswith("-")}
    if len(negative) == 1 and len(classes) > 2:
        doubtful |= set(filter(NUMERIC_MARK.fullmatch, negative))
    if doubtful:
        mark = min(doubtful)
        raise InputError(
            f"The label {mark!r} (row {contents.table.rows[names.index(mark)]}, "
            f"{names.count(mark):,} in all) may be a class, or mean that a row has none. The "
            f"labels are {quoted(classes)}. Name the one that means none, as in "
            f"--unlabelled='{mark}', or give --unlabelled='' if all are classes. In a config or "
            f"in Python, unlabelled is a list: ['{mark}'] or ['']."
        )


def _check_distinct(classes: set[str], names: list[str], rows: np.ndarray) -> None:
    seen: dict[str, str] = {}
    for name in sort_classes(classes):
        other = seen.setdefault(loose_name(name), name)
        if other != name:
            raise InputError(
                f"The labels {other!r} (row {rows[names.index(other)]}) and {name!r} (row "
                f"{rows[names.index(name)]}) look like one class. Correct one, or give "
                "--merge-similar if they are one class, or --keep-similar if they are two. In a "
                "config or in Python, merge_similar is true or false."
            )


def quoted(names: Iterable[str]) -> str:
    return listing(map(repr, sort_classes(names)))
