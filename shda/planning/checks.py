"""Refusing a config that would leak labels, or whose keys would do nothing."""

from collections import Counter

from shda.errors import InputError, unknown
from shda.planning.config import Config
from shda.planning.datasets import UNKNOWN_SHAPE, Datasets
from shda.studies import STUDIES
from shda.studies.study import Study, Task

Tasks = dict[str, list[Task]]


def tasks_are_sound(study: Study, tasks: list[Task]) -> None:
    for place, count in Counter((task.panel, task.level) for task in tasks).items():
        if count > 1:
            raise InputError(
                f"The study {study.name} has the task {place} twice. Datasets need distinct labels."
            )
    for task in tasks:
        source, target = task.source, task.target
        if source.items.overlap(target.items):
            raise InputError(
                f"The source {source.name!r} holds items of its target {target.name!r}, which "
                "gives away their labels. Take disjoint `rows` of the two. If they are different "
                "items after all, give each dataset its own `items`."
            )
        if study.kind.labels_target and UNKNOWN_SHAPE[2] < source.classes < target.classes:
            raise InputError(
                f"The source {source.name!r} has {source.classes} classes, fewer than the "
                f"{target.classes} of the target {target.name!r}."
            )


def keys_take_effect(config: Config, data: Datasets, planned: Tasks, left_out: Tasks) -> None:
    for name in set(config.skip_benchmarks) - data.benchmarks:
        raise unknown("benchmark", name, sorted(data.benchmarks))
    if not planned and not any(left_out.values()):
        raise InputError("skip_benchmarks leaves no task.")
    if config.release and not any(config.datasets[name].release for name in data.named):
        raise InputError("`release` is set, but none of the config's datasets is in the release.")
    if config.also and all(STUDIES[name].fixed for name in config.options):
        raise InputError("`also` adds to none of these studies. Name the method in a study's own.")

    tasks = [task for group in (planned, left_out) for own in group.values() for task in own]
    targets = {task.target.origin for task in tasks}
    for method, entry in config.estimators.items():
        for name in entry.settings_by_target.keys() & data.named.keys() - targets:
            raise InputError(f"{method} has settings for the target {name!r}, which is no target.")
    directions = {(task.source.origin, task.target.origin) for task in tasks}
    for source, by_target in config.class_pairs.items():
        for target in by_target:
            if (source, target) not in directions:
                raise InputError(f"class_pairs names {source} → {target}, which is no task.")
