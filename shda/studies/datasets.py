"""What a study knows of a dataset, and how it asks for one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple, Protocol

from shda.core.arrays import NOISE_WIDTH
from shda.core.questions import SourceKind
from shda.studies.options import ClassSplit

LABELLED = 3


class Cut(NamedTuple):
    """The rows from ``start`` to ``stop`` of each class, in some ``order``."""

    order: str
    start: int
    stop: float = inf


@dataclass(frozen=True)
class Items:
    """The images or documents that a dataset describes, whatever its features are.

    They are those of a ``collection`` that pass the ``filters``, and then each of the ``cuts``.
    """

    collection: str
    size: int
    filters: Mapping[str, str] = field(default_factory=dict)
    cuts: tuple[Cut, ...] = ()
    declared: bool = False

    def overlap(self, other: "Items") -> bool:
        differ = any(other.filters.get(key, value) != value for key, value in self.filters.items())
        if self.collection != other.collection or differ:
            return False
        # Row numbers mean the same only in files that list the same items.
        for ours, theirs in zip(self.cuts, other.cuts if self.size == other.size else ()):  # noqa: B905
            if ours != theirs:
                apart = ours.stop <= theirs.start or theirs.stop <= ours.start
                return not (apart and ours.order == theirs.order)
        return True


@dataclass(frozen=True)
class Pictures:
    """The images behind a dataset, and the weights of the backbone that is to be tuned on them."""

    path: str
    folder: str | None
    classes: list[str] | None
    backbone: str
    weights: str
    key: str


@dataclass(frozen=True)
class Dataset:
    """A domain that a rule will write to ``path``. ``key`` digests all that decides its content.

    Attributes
    ----------
    has_splits : bool
        It came with its splits, and the config has not asked for a number of labels.
    lacks : tuple of str
        The files that it is made from and that are not at hand.
    absent : bool
        It lacks a file, and is optional.
    origin : str
        The config's dataset that a study made it of, or its own name.
    """

    name: str
    label: str
    path: str
    key: str
    rows: int
    width: int
    classes: int
    items: Items
    kind: SourceKind = SourceKind.REAL
    labelled: float = LABELLED
    has_splits: bool = False
    nonzero: float = 1.0
    lacks: tuple[str, ...] = ()
    absent: bool = False
    origin: str = ""
    pictures: Pictures | None = None


@dataclass(frozen=True)
class Noise:
    """A noise domain. ``rows`` is each class's size, or the range that each is drawn from.

    Without it, the config's ``noise_rows`` applies.
    """

    distribution: str = "gaussian"
    rows: int | tuple[int, int] | None = None
    width: int = NOISE_WIDTH
    delta: float = 1.0


class Catalogue(Protocol):
    """The datasets of a config."""

    def __getitem__(self, name: str) -> Dataset: ...

    def with_pictures(self, name: str, backbone: str) -> Dataset: ...

    def source(self, name: str, target: Dataset) -> Dataset:
        """A dataset, or ``noise`` with the target's classes."""

    def noise(self, noise: Noise, target: Dataset) -> Dataset: ...

    def injected(self, real: Dataset, alpha: float, unit_rows: bool) -> Dataset: ...

    def half(self, whole: Dataset, which: int) -> Dataset: ...

    def class_split(self, name: str) -> ClassSplit: ...

    def skips(self, benchmark: str) -> bool: ...
