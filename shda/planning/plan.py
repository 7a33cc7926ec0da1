"""From a config to runs, each named by what decides it and computed once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shda.core.files import CACHE
from shda.core.questions import SourceKind
from shda.errors import InputError
from shda.planning import checks
from shda.planning.choices import Choice, check_estimators, choose
from shda.planning.config import load
from shda.planning.datasets import TRIALS_PER_SPLIT_FILE, Datasets
from shda.planning.files import DataFile, State
from shda.planning.keys import code_digest, data_digest, digest, slug
from shda.planning.series import Axis, Series
from shda.planning.steps import Block, Classes, Step
from shda.studies import STUDIES
from shda.studies.datasets import Dataset
from shda.studies.study import FINE_TUNING, SEMI_SUPERVISED, Kind, Study, Task


@dataclass(frozen=True)
class Result:
    """Where a study finds the runs of one method on one task."""

    task: Task
    choice: Choice
    series: Series
    names: list[str]


class Plan:
    """The tasks and results of each study in a config, and the steps that fill the cache.

    Planning writes nothing. ``left_out`` has the tasks that go without their data: those on an
    optional dataset that is absent, and all under ``skip_missing``.
    """

    def __init__(self, config: Any) -> None:
        self.config = load(config)
        check_estimators(self.config)
        self.steps: dict[str, Step] = {}
        self.data = Datasets(self.config, self.steps)
        self.series: dict[str, Series] = {}
        self.tasks: dict[str, list[Task]] = {}
        self.left_out: dict[str, list[Task]] = {}
        self.results: dict[str, list[Result]] = {}
        self._blocks: dict[tuple[str, str], Step] = {}
        self._stored = {
            path.name.rpartition("-")[2]: path.as_posix()
            for path in sorted(Path(CACHE).glob("runs/*/*/*"))
        }
        for name, options in self.config.options.items():
            self._add_study(STUDIES[name], options)
        checks.keys_take_effect(self.config, self.data, self.tasks, self.left_out)
        for series in self.series.values():
            series.assign_files(self.config.trials_per_job)

    def _add_study(self, study: Study, options: Any) -> None:
        tasks = list(study.tasks(options, self.data))
        checks.tasks_are_sound(study, tasks)
        self.left_out[study.name] = list(filter(self._is_left_out, tasks))
        tasks = [task for task in tasks if not self._is_left_out(task)]
        names = options.methods or getattr(self.config, study.kind.default_methods)
        names = dict.fromkeys(names if study.fixed else names + self.config.also)
        choices = [choose(name, self.config, study.kind.methods) for name in names]
        trials = [str(trial) for trial in range(options.trials or self.config.trials)]
        # A job that plans again, as a cluster's does, must find its splits by their key alone.
        for task in tasks if study.kind.labels_target else ():
            for first in range(0, len(trials), TRIALS_PER_SPLIT_FILE):
                self.data.splits(task.target, first)
        if tasks:
            self.tasks[study.name] = tasks
            self.results[study.name] = [
                self._request(study, task, choice, trials) for task in tasks for choice in choices
            ]

    def _is_left_out(self, task: Task) -> bool:
        absent = [dataset for dataset in (task.source, task.target) if dataset.lacks]
        return any(self.config.skip_missing or dataset.absent for dataset in absent)

    def _request(self, study: Study, task: Task, choice: Choice, trials: list[str]) -> Result:
        method, target = choice.method, task.target
        source, family, classes = None, None, Classes()
        if method.uses_source:
            family, classes = task.family, self.classes(task)
            source = self.data.noise(family, target) if family else task.source
        axis, names = (Axis.DELTA, [task.level]) if family else (Axis.TRIAL, trials)
        if method.shares_orders and classes.order > 1:
            axis, names = Axis.ORDER, [f"{classes.order}.{trial}" for trial in trials]
            classes = replace(classes, order=1)
        settings = choice.settings(target.origin, task.settings.get(choice.name, {}))
        reads = choice.reads
        if choice.entry.predictions:
            folder = Path(choice.entry.predictions).expanduser() / self.exported_name(
                task, method.uses_source
            )
            settings, reads = {"folder": str(folder)}, [data_digest(folder)]
        kind = FINE_TUNING if target.pictures and choice.device else study.kind
        key = digest(
            [method.path, code_digest(method.path), settings, reads],
            _data_key(kind, target, source, classes),
            axis,
        )
        if key not in self.series:
            place = f"{slug(target.name)}/{_source_name(source, classes)}/{slug(method.class_name)}"
            # Runs that are stored keep their folder when a dataset is renamed.
            folder_name = self._stored.get(key, f"{CACHE}/runs/{place}-{key}")
            self.series[key] = Series(
                folder_name, kind, choice, settings, classes, target, source, family, axis
            )
        for name in names:
            self.series[key].needed_by[name].add(study.name)
        return Result(task, choice, self.series[key], names)

    def classes(self, task: Task) -> Classes:
        pairs = self.config.class_pairs.get(task.source.origin, {}).get(task.target.origin, {})
        drawn = task.source.kind in (SourceKind.NOISE, SourceKind.INDICATORS)
        split = task.split.model_dump() if task.split else None
        return Classes(pairs, task.order, split, by_position=drawn)

    def exported_name(self, task: Task, with_source: bool) -> str:
        """The name under which `shda export` writes a task. It changes when the task does."""
        source, classes = (task.source, self.classes(task)) if with_source else (None, Classes())
        key = digest(_data_key(SEMI_SUPERVISED, task.target, source, classes))
        return f"{_source_name(source, classes)}-{slug(task.target.name)}-{key}"

    def exported_blocks(self) -> dict[str, tuple[Task, Block]]:
        """Each task that `shda export` writes, by name, with as many trials as any study has."""
        results = [r for own in self.results.values() for r in own if r.series.kind.labels_target]
        results = [result for result in results if not result.task.family]
        trials = "_".join(map(str, range(max((len(r.names) for r in results), default=0))))
        blocks = {}
        for result in results:
            task = result.task
            if (name := self.exported_name(task, with_source=True)) not in blocks:
                own = replace(
                    result.series, source=task.source, classes=self.classes(task), axis=Axis.TRIAL
                )
                blocks[name] = task, own.step(f"trial_{trials}.h5", self.data).arguments["block"]
        return blocks

    def step(self, key: str, block: str | None = None) -> Step:
        """The step that writes a file of the cache: by its key and, for runs, its name."""
        if key not in (self.series if block else self.steps):
            raise InputError(
                f"The config has no file with the key {key}. If the code or the data were edited "
                "during this run, start the workflow again."
            )
        if block and (key, block) not in self._blocks:
            self._blocks[key, block] = self.series[key].step(block, self.data)
        return self._blocks[key, block] if block else self.steps[key]

    def step_of(self, path: str) -> Step:
        found = re.findall(r"[-/]([0-9a-f]{12})(?=[-./])", path)
        if path.startswith(f"{CACHE}/runs/"):
            return self.step(found[-1], path.rpartition("/")[2])
        return self.step(found[0] if path.startswith(f"{CACHE}/downloads/") else found[-1])

    def run_files(self, studies: Iterable[str] | None = None) -> list[str]:
        """The files, stored or planned, that hold the runs of these studies, or of all."""
        studies = self.results if studies is None else studies
        results = (result for study in studies for result in self.results.get(study, []))
        return list(dict.fromkeys(r.series.files[name] for r in results for name in r.names))

    def with_inputs(self, paths: Iterable[str]) -> list[str]:
        """These files of the cache, after all those that they are made from."""
        found: dict[str, None] = {}

        def add(path: str) -> None:
            if path not in found:
                for needed in self.step_of(path).inputs:
                    add(needed)
                found[path] = None

        for path in paths:
            add(path)
        return list(found)

    def keys_of(self, rule: str) -> list[str]:
        every: dict[str, Step | Series] = {**self.steps, **self.series}
        return [key for key, one in every.items() if one.rule == rule]

    def downloads(self) -> list[Step]:
        wanted = {file.path for file in self.data_files() if file.state != State.TO_SUPPLY}
        wanted &= set(self.with_inputs(self.run_files()))
        return [step for step in self.steps.values() if step.path in wanted]

    def data_files(self) -> list[DataFile]:
        return list(self.data.files.found.values())

    def check_supplied(self, step: Step) -> None:
        """If the step needs a file that only the user can supply, name all such files at once."""
        pictures = step.arguments["block"].pictures if "block" in step.arguments else ()
        lacking = {f.path: f.name for f in self.data_files() if f.state == State.TO_SUPPLY}
        if lacking.keys() & {*step.arguments.get("files", ()), *(p.path for p in pictures)}:
            raise InputError(
                f"The config needs {', '.join(lacking.values())}. Put each there, or by its name "
                "into the folder SHDA_DATA. With --config skip_missing=true the rest runs."
            )


def _data_key(kind: Kind, target: Dataset, source: Dataset | None, classes: Classes) -> list[Any]:
    """All that decides the arguments which a method gets."""
    labelled = [float(target.labelled), target.has_splits] if kind.labels_target else None
    domains = [d.pictures if kind is FINE_TUNING else d for d in (target, source) if d]
    return [code_digest(kind.protocol), [d and d.key for d in domains], labelled, vars(classes)]


def _source_name(source: Dataset | None, classes: Classes) -> str:
    name = slug(source.name) if source else "no_source"
    return f"{name}_order{classes.order}" if classes.order > 1 else name
