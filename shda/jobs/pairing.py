"""What both protocols do to a task: pair its classes, and hide the order of its rows."""

from typing import Any

import numpy as np

from shda.core.arrays import seed_from
from shda.core.labels import UNLABELLED
from shda.errors import InputError, unknown
from shda.planning.steps import Classes

ADVICE = "State which are the same under the config's `class_pairs`."


def shuffle(count: int, what: str) -> np.ndarray:
    """One fixed order. Files are often sorted by class, so a row's place would give its label."""
    return np.random.default_rng(seed_from("shuffle", what)).permutation(count)


def read_only(X: Any) -> Any:
    """A method that wrote into a shared array would change the next run's data."""
    if isinstance(X, np.ndarray):
        X.flags.writeable = False
    return X


def renamed(source: list[str], target: list[str], pairs: dict[str, str]) -> list[str]:
    """The source's classes, under the names that the config says they have in the target."""
    for old, new in pairs.items():
        if old not in source:
            raise unknown("source class in class_pairs", old, source)
        if new not in target:
            raise unknown("target class in class_pairs", new, target)
    names = [pairs.get(name, name) for name in source]
    if len(set(names)) < len(names):
        raise InputError("class_pairs leaves two of the source's classes with the same name.")
    unmatched = {_loose(name): name for name in target if name not in names}
    for name in names:
        if name not in target and _loose(name) in unmatched:
            other = unmatched[_loose(name)]
            raise InputError(
                f"The source has the class {name!r}, and the target {other!r}. {ADVICE}"
            )
    return names


def pair_classes(
    source: list[str], target: list[str], classes: Classes
) -> tuple[np.ndarray, dict[str, str]]:
    """Return each source class's index in the target, or -1, and any pairs made by position.

    Classes pair up by name. If no name agrees, or both domains just number their classes, they
    pair up by position.
    """
    source, count = renamed(source, target, classes.pairs), len(target)
    index = np.full(len(source), UNLABELLED)
    absent = [name for name in target if name not in source]
    if not absent and not classes.by_position:
        index[[source.index(name) for name in target]] = range(count)
        return index, {}
    if len(absent) < count and not (classes.by_position or _numbered(source) and _numbered(target)):
        raise InputError(
            f"The source has some of the target's classes, but not {absent}. Its own are "
            f"{source}. {ADVICE}"
        )
    index[:count] = range(count)
    return index, {} if classes.by_position else dict(zip(source, target, strict=False))


def _loose(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) if name[:1].isalpha() else name


def _numbered(names: list[str]) -> bool:
    return any(names == [str(n) for n in range(start, start + len(names))] for start in (0, 1))
