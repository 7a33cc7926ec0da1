"""What the command needs of a file's labels, and of its source's."""

import numpy as np

from shda.core.labels import MAX_CLASSES, UNLABELLED
from shda.data.meaning.classes import Labels, loose_name, quoted
from shda.errors import InputError


def check_labels(labels: Labels, column: str) -> None:
    classes = labels.classes
    if (labels.y != UNLABELLED).all():
        raise InputError(
            f"No label in {column!r} is empty, so there is nothing to label. If one of "
            f"{quoted(classes)} marks the unlabelled rows, name it, as in "
            f"--unlabelled='{'0' if '0' in classes else 'TEXT'}'."
        )
    if len(classes) < 2:
        found = f"only {classes[0]!r}" if classes else "no labels"
        raise InputError(f"{column!r} holds {found}. Label rows of at least two classes.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{column!r} holds {len(classes):,} different labels, past the limit of "
            f"{MAX_CLASSES:,} classes. Is it the right column?"
        )


def source_classes(source: Labels, labels: Labels, merge_similar: bool | None) -> np.ndarray:
    """Return the index in ``labels`` of each of the source's classes, which must be the same."""
    key = loose_name if merge_similar else str
    names, codes = [*map(key, source.classes)], {key(c): i for i, c in enumerate(labels.classes)}
    if extra := set(names) - set(codes):
        raise InputError(
            f"The source's classes {quoted(extra)} have no labelled row in the file, whose "
            f"classes are {quoted(codes)}. Label a row of each, or drop them from the source."
        )
    if absent := set(codes) - set(names):
        raise InputError(f"The source has no row of the classes {quoted(absent)}.")
    return np.array([codes[name] for name in names])
