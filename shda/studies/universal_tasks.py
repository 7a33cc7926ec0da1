"""The tasks of the universal studies. Each passes its split of the classes to its job."""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise, permutations

from shda.errors import InputError
from shda.studies.config import Config, unknown
from shda.studies.datasets import Datasets
from shda.studies.tasks import Task

GROUPS = ("common", "source_private", "target_private")
Study = Callable[[Config, Datasets], Iterator[Task]]


def _split(data: Datasets, name: str) -> Config:
    splits = data.config["class_splits"]
    if name not in splits:
        raise InputError(unknown("class split", name, splits))
    return {group: splits[name].get(group) for group in GROUPS}


def _resized(split: Config, sizes: list[int]) -> Config:
    """Cut a split's class order at other places."""
    if not all(isinstance(names, list) for names in split.values()):
        return dict(zip(GROUPS, sizes, strict=True))
    order = [name for names in split.values() for name in names]
    if sum(sizes) > len(order):
        raise InputError(f"The sizes {sizes} need more than the split's {len(order)} classes.")
    parts = [order[start:stop] for start, stop in pairwise(accumulate(sizes, initial=0))]
    return dict(zip(GROUPS, parts, strict=True))


def _task(data: Datasets, pair: list[str], split: Config, panel: str = "", level: str = "") -> Task:
    source, target = (data[name] for name in pair)
    direction = f"{source.label} → {target.label}"
    return Task(panel or direction, level or direction, source, target, {"classes": split})


def benchmarks(study: Config, data: Datasets) -> Iterator[Task]:
    for name, benchmark in study["benchmarks"].items():
        if name in data.config["skip_benchmarks"]:
            continue
        pairs = benchmark.get("tasks") or map(list, permutations(benchmark["domains"], 2))
        for pair in pairs:
            yield _task(data, pair, _split(data, benchmark["split"]), panel=name)


def analysis(study: Config, data: Datasets) -> Iterator[Task]:
    yield _task(data, study["task"], _split(data, study["split"]))


def _sweep(level: Callable[[int, int, int], int]) -> Study:
    """A study over split sizes, whose x value is a function of the three sizes."""

    def tasks(study: Config, data: Datasets) -> Iterator[Task]:
        for sizes in study["sizes"]:
            split = _resized(_split(data, study["split"]), sizes)
            yield _task(data, study["task"], split, level=str(level(*sizes)))

    return tasks


UNIVERSAL_STUDIES: dict[str, Study] = {
    "uda_tasks": benchmarks,
    "uda_w0": benchmarks,
    "uda_analysis": analysis,
    "uda_private": _sweep(lambda common, source, target: target),
    "uda_common": _sweep(lambda common, source, target: common),
    "uda_target_size": _sweep(lambda common, source, target: common + target),
    "uda_overlap": _sweep(lambda common, source, target: common),
}
