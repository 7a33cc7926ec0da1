"""What a rule needs to know to write one file of the cache."""

from dataclasses import dataclass, field
from typing import Any

from shda.studies.datasets import Pictures


@dataclass(frozen=True)
class Step:
    """The ``rule`` that writes ``path``, with its ``inputs`` and its function's ``arguments``.

    ``code`` names the functions and classes that decide the result. ``seconds`` and ``megabytes``
    are estimates.
    """

    rule: str
    path: str
    arguments: dict[str, Any]
    inputs: list[str] = field(default_factory=list)
    code: tuple[str, ...] = ()
    seconds: float = 10
    megabytes: float = 1000


@dataclass(frozen=True)
class PlannedRun:
    """``source`` and ``splits`` are files of the cache."""

    trial: int
    order: int
    source_name: str | None
    source: str | None
    splits: str | None


@dataclass(frozen=True)
class Classes:
    """How a task treats the classes.

    ``pairs`` gives source classes the names that they have in the target. ``order`` permutes them,
    and ``split`` divides a universal task's into common and private ones.
    """

    pairs: dict[str, str] = field(default_factory=dict)
    order: int = 1
    split: dict[str, Any] | None = None
    by_position: bool = False


@dataclass(frozen=True)
class Block:
    """The runs of one job, by name: one method on one target.

    ``device`` is None for a method that has none. Unless the config vouches that source and target
    hold different items, the job will ``compare_rows``. To tune a backbone, it reads the source's
    and the target's ``pictures`` in place of their domains.
    """

    method: str
    estimator: str
    settings: dict[str, Any]
    protocol: str
    target: str
    target_name: str
    classes: Classes
    runs: dict[str, PlannedRun]
    device: str | None
    compare_rows: bool
    pictures: tuple[Pictures, ...] = ()
