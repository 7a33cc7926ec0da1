"""A study: its options, its tasks, and the tables and figures that are made from their runs."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from shda.core.questions import Question
from shda.registry import METHODS, UNIVERSAL_METHODS, Method
from shda.studies.datasets import Catalogue, Dataset, Noise
from shda.studies.options import ClassSplit, Model, Pair


@dataclass(frozen=True)
class Kind:
    """A half of the field: its methods, and the protocol under which they are run and scored.

    ``default_methods`` is the config's key for the methods of a study that names none.
    """

    methods: Mapping[str, Method]
    default_methods: str
    protocol: str
    labels_target: bool


SEMI_SUPERVISED = Kind(METHODS, "methods", "shda.jobs.protocol:Protocol", labels_target=True)
UNIVERSAL = Kind(
    UNIVERSAL_METHODS,
    "universal_methods",
    "shda.jobs.universal_protocol:Protocol",
    labels_target=False,
)
FINE_TUNING = replace(UNIVERSAL, protocol="shda.jobs.fine_tuning:Protocol")


@dataclass(frozen=True)
class Task:
    """One ``level`` on the x axis of one ``panel``. A panel's first level is its reference.

    ``order`` permutes the source's classes, and ``split`` divides a universal task's classes.
    ``settings`` go to the methods that it names. Tasks of one ``family`` differ only in the scale
    of their noise, which is their level, and share jobs.
    """

    panel: str
    level: str
    source: Dataset
    target: Dataset
    order: int = 1
    split: ClassSplit | None = None
    settings: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    family: Noise | None = None


@dataclass(frozen=True)
class Figure:
    """``function`` draws it from those of its ``tables`` that the config has.

    Without ``tables``, it is drawn from its study's runs.
    """

    name: str
    function: str
    caption: str
    tables: Sequence[str] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)
    stands_in_for: str = ""
    """The paper's task, where a config may run another."""
    note: str = ""
    """A line that is printed in the image."""


@dataclass(frozen=True)
class Table:
    """A table that the rule of this name makes, if the study's methods are what it ``needs``."""

    name: str
    needs: Callable[[Collection[str]], bool] = lambda methods: True


@dataclass(frozen=True)
class Study:
    """``tasks`` gets the study's ``options``, as the config gave them, and the datasets.

    The options have ``methods`` and ``trials``. Unless the methods are ``fixed``, the config's
    ``also`` adds to them.
    """

    name: str
    options: type[Model]
    tasks: Callable[[Any, Catalogue], Iterator[Task]]
    question: Question | None = None
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    kind: Kind = SEMI_SUPERVISED
    fixed: bool = False


def curves(name: str, xlabel: str, caption: str) -> Figure:
    return Figure(
        name, "shda.plots.accuracy:curves", caption, arguments={"xlabel": xlabel, "oracle": False}
    )


def bars(name: str, caption: str) -> Figure:
    return Figure(name, "shda.plots.accuracy:bars", caption, arguments={"oracle": False})


def direction(source: Dataset, target: Dataset) -> str:
    return f"{source.label} → {target.label}"


def on(target: Dataset) -> str:
    return f"Target: {target.label}"


def pairs(tasks: list[Pair], data: Catalogue) -> list[tuple[Dataset, Dataset]]:
    return [(data.source(source, data[target]), data[target]) for source, target in tasks]
