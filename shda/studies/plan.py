"""From a config to runs, and from runs to the jobs that compute each of them once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shda.core.files import CACHE
from shda.errors import InputError
from shda.registry import METHODS, UNIVERSAL_METHODS
from shda.studies import costs
from shda.studies.choices import Choice, check_estimators, choose
from shda.studies.config import Config, resolve
from shda.studies.datasets import Dataset, Datasets
from shda.studies.fingerprint import code_digest, digest, slug
from shda.studies.jobs import Job
from shda.studies.tasks import STUDIES, Task
from shda.studies.universal_tasks import UNIVERSAL_STUDIES

EXECUTE = "shda.studies.execute:execute"
EXECUTE_UNIVERSAL = "shda.studies.execute_universal:execute"
LONGEST_FILE_NAME = 200


@dataclass
class Series:
    """Runs that differ only in their trial or, in a family of tasks, in their noise domain.

    ``folder`` digests all else that decides them. Each file in it is named after the runs that
    it holds, such as ``trial_0_1_2.h5``.
    """

    folder: str
    action: str
    choice: Choice
    target: Dataset
    settings: dict[str, Any]
    arguments: dict[str, Any]
    source: Dataset | None
    axis: str
    """``trial``, or ``delta`` if ``source`` is a family of noise domains."""
    needed_by: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The studies that need each run, by the run's name."""
    files: dict[str, str] = field(default_factory=dict)

    def path(self, names: list[str]) -> str:
        return f"{self.folder}/{'_'.join([self.axis, *names])}.h5"


@dataclass(frozen=True)
class Result:
    """Where a study finds the runs of one method on one task."""

    task: Task
    choice: Choice
    series: Series
    names: list[str]


class Plan:
    """The tasks and results of each study in a config, and the jobs that fill the cache."""

    def __init__(self, config: Config) -> None:
        self.config = resolve(config)
        check_estimators(self.config)
        self.jobs: dict[str, Job] = {}
        self.data = Datasets(self.config, self.jobs)
        self.series: dict[str, Series] = {}
        self.tasks: dict[str, list[Task]] = {}
        self.results: dict[str, list[Result]] = {}
        for name, study in self.config["studies"].items():
            self._add_study(name, study)
        for series in self.series.values():
            self._assign_files(series)
        for path in self.run_files():
            self.job(path)

    def _add_study(self, name: str, study: Config) -> None:
        tasks = self.tasks[name] = list((STUDIES | UNIVERSAL_STUDIES)[name](study, self.data))
        if not tasks:
            raise InputError(f"skip_benchmarks leaves the study {name} with no task.")
        places = [(task.panel, task.level) for task in tasks]
        if repeated := [place for place in places if places.count(place) > 1]:
            raise InputError(f"The study {name} has the task {repeated[0]} twice.")
        known = METHODS if name in STUDIES else UNIVERSAL_METHODS
        default = self.config["methods" if name in STUDIES else "universal_methods"]
        methods = study.get("methods") or default
        if name in STUDIES and name not in ("ktf", "homogeneous"):
            methods = methods + self.config["also"]
        trials = study.get("trials") or self.config["trials"]
        self.results[name] = [
            self._request(name, task, choose(method, self.config, task.target, known), trials)
            for task in tasks
            for method in dict.fromkeys(methods)
        ]

    def _request(self, study: str, task: Task, choice: Choice, trials: int) -> Result:
        method, target = choice.method, task.target
        action = EXECUTE if study in STUDIES else EXECUTE_UNIVERSAL
        if not method.uses_source and action == EXECUTE:
            source, family, arguments, settings = None, None, {}, choice.settings
        else:
            source, family, arguments = task.source, task.family, task.arguments
            settings = choice.settings | task.settings
        if method.has_oracle:
            settings = {"record_every": 1} | settings
        origin = family or source
        key = digest(
            [method.path, code_digest(method.path), code_digest(action), settings, arguments],
            [target.key, float(target.labelled), origin and origin.key, bool(family)],
        )
        source_name = slug(origin.name) if origin else "no_source"
        source_name += f"_order{arguments['order']}" if "order" in arguments else ""
        folder = f"{CACHE}/runs/{slug(target.name)}/{source_name}/{slug(method.class_name)}-{key}"
        axis = "delta" if family else "trial"
        series = self.series.setdefault(
            folder, Series(folder, action, choice, target, settings, arguments, origin, axis)
        )
        names = [task.level] if family else [str(trial) for trial in range(trials)]
        for name in names:
            series.needed_by[name].add(study)
        return Result(task, choice, series, names)

    def _assign_files(self, series: Series) -> None:
        """Keep the runs that are stored, and put the others into new blocks."""
        for file in sorted(Path(series.folder).glob(f"{series.axis}_*.h5")):
            names = run_names(file.name)
            series.files = dict.fromkeys(names, series.path(names)) | series.files
        # Runs share a block only if the same studies need them, so a figure runs only its own.
        groups = defaultdict(list)
        for name in series.needed_by:
            if name not in series.files:
                groups[frozenset(series.needed_by[name])].append(name)
        for group in groups.values():
            for block in _blocks(group, self.config["trials_per_job"]):
                series.files |= dict.fromkeys(block, series.path(block))

    def run_files(self) -> list[str]:
        """The files, stored or planned, that hold this config's runs."""
        paths = (series.files[name] for series in self.series.values() for name in series.needed_by)
        return list(dict.fromkeys(paths))

    def job(self, path: str) -> Job:
        """The job that writes a file of the cache.

        A block's name says which runs it holds. So a cluster job, which plans again while others
        finish, always finds its own.
        """
        if path not in self.jobs:
            folder, _, file = path.rpartition("/")
            self.jobs[path] = self._block_job(self.series[folder], run_names(file))
        return self.jobs[path]

    def _block_job(self, series: Series, names: list[str]) -> Job:
        method, target = series.choice.method, series.target
        runs, inputs, estimates = {}, [target.path], []
        source: Dataset | None
        for name in names:
            if series.source and series.axis == "delta":
                source, trial = self.data.member(series.source, float(name)), 0
            else:
                source, trial = series.source, int(name)
            files = {"source": source.path} if source else {}
            if series.action == EXECUTE:
                files["splits"] = self.data.splits(target, trial)
            runs[name] = {"trial": trial, "source_name": source and source.name, **files}
            inputs += files.values()
            estimates.append(costs.estimate(method, series.settings, source, target))
        gpu = method.neural and self.config["device"] != "cpu"
        arguments = {
            "block": {
                "method": series.choice.name,
                "estimator": method.path,
                "settings": series.settings,
                "target": target.path,
                "target_name": target.name,
                "runs": runs,
                "device": self.config["device"] if method.neural else None,
                "jobs_per_gpu": self.config["jobs_per_gpu"],
            },
            **series.arguments,
        }
        seconds, megabytes = costs.of_block(estimates)
        inputs = list(dict.fromkeys(inputs))
        return Job(series.action, arguments, inputs, [method.path], seconds, megabytes, gpu)


def run_names(file: str) -> list[str]:
    return file.removesuffix(".h5").split("_")[1:]


def _blocks(names: list[str], size: int) -> Iterator[list[str]]:
    size = min(size, LONGEST_FILE_NAME // (1 + max(map(len, names))))
    for start in range(0, len(names), size):
        yield names[start : start + size]
