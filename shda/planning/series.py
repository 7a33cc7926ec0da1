"""Runs that share a folder of the cache, and the blocks in which they are computed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from shda.core.files import CACHE
from shda.planning import costs
from shda.planning.choices import Choice
from shda.planning.datasets import Datasets
from shda.planning.steps import Block, Classes, PlannedRun, Step
from shda.studies.datasets import Dataset, Noise
from shda.studies.study import FINE_TUNING, Kind

LONGEST_FILE_NAME = 200


class Axis(StrEnum):
    TRIAL = "trial"
    DELTA = "delta"
    ORDER = "order"


@dataclass
class Series:
    """Runs that differ only along one ``axis``: their trial, the scale of their ``family`` of
    noise, or their class order and trial, which a name such as ``2.0`` joins.

    The key at the end of ``folder`` digests all else that decides them. Each file in it is named
    after the runs that it holds, such as ``trial_0_1_2.h5``.
    """

    folder: str
    kind: Kind
    choice: Choice
    settings: dict[str, Any]
    classes: Classes
    target: Dataset
    source: Dataset | None
    family: Noise | None
    axis: Axis
    needed_by: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The studies that need each run, by the run's name."""
    files: dict[str, str] = field(default_factory=dict)

    @property
    def rule(self) -> str:
        return "train" if self.choice.device in (None, "cpu") else "train_neural"

    @property
    def steps(self) -> int:
        steps = self.settings.get("steps", self.choice.declared.defaults.get("steps"))
        return steps if isinstance(steps, int) else 0

    def assign_files(self, block_size: int) -> None:
        """Keep the runs that are stored, and put the others into new blocks."""
        for file in sorted(Path(self.folder).glob(f"{self.axis}_*.h5")):
            self.files = dict.fromkeys(run_names(file.name), file.as_posix()) | self.files
        # Runs share a block only if the same studies need them, so a figure runs only its own.
        groups = defaultdict(list)
        for name, studies in self.needed_by.items():
            if name not in self.files:
                groups[frozenset(studies)].append(name)
        for group in groups.values():
            group.sort(key=lambda name: self._trial_and_order(name)[0])
            for block in _blocks(group, block_size):
                self.files |= dict.fromkeys(
                    block, f"{self.folder}/{self.axis}_{'_'.join(block)}.h5"
                )

    def _trial_and_order(self, name: str) -> tuple[int, int]:
        if self.axis == Axis.ORDER:
            order, trial = name.split(".")
            return int(trial), int(order)
        return int(name) if self.axis == Axis.TRIAL else 0, self.classes.order

    def step(self, file: str, data: Datasets) -> Step:
        """A block's name says which runs it holds, so a cluster job that plans again finds them."""
        method, target = self.choice.method, self.target
        runs, seconds, megabytes = {}, 0.0, []
        for name in run_names(file):
            source, (trial, order) = self.source, self._trial_and_order(name)
            if self.family:
                source = data.noise(replace(self.family, delta=float(name)), target)
            splits = data.splits(target, trial) if self.kind.labels_target else None
            source_name, path = (source.name, source.path) if source else (None, None)
            runs[name] = PlannedRun(trial, order, source_name, path, splits)
            domains = [target, source] if source else [target]
            seconds += costs.seconds(method.cost, self.steps, domains)
            megabytes.append(costs.megabytes(method.cost, domains))
        vouched = self.source and self.source.items.declared and target.items.declared
        both = (self.source, target) if self.kind is FINE_TUNING else ()
        pictures = tuple(dataset.pictures for dataset in both if dataset and dataset.pictures)
        block = Block(
            method=self.choice.name,
            estimator=method.path,
            settings=self.settings,
            protocol=self.kind.protocol,
            target=target.path,
            target_name=target.name,
            classes=self.classes,
            runs=runs,
            device=self.choice.device,
            compare_rows=not vouched,
            pictures=pictures,
        )
        paths = [target.path, *(p for run in runs.values() for p in (run.source, run.splits) if p)]
        if pictures:
            files = [path for one in pictures for path in (one.path, one.weights)]
            paths = [path for path in files if path.startswith(f"{CACHE}/downloads/")]
            seconds, megabytes = (
                len(runs) * self.steps * costs.TUNING_STEP_SECONDS,
                [costs.TUNING_MEGABYTES],
            )
        # A job trains one stack at a time, and keeps the fitted models, which are far smaller.
        memory = costs.START_MEGABYTES + max(megabytes) + sum(megabytes) / 8
        code = (method.path, self.kind.protocol)
        inputs = list(dict.fromkeys(paths))
        return Step(
            self.rule, f"{self.folder}/{file}", {"block": block}, inputs, code, seconds, memory
        )


def run_names(file: str) -> list[str]:
    return file.removesuffix(".h5").split("_")[1:]


def _blocks(names: list[str], size: int) -> Iterator[list[str]]:
    size = min(size, LONGEST_FILE_NAME // (1 + max(map(len, names))))
    for start in range(0, len(names), size):
        yield names[start : start + size]
