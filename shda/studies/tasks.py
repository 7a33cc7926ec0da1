"""The tasks of each study: which source meets which target, and where the result is drawn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from shda.errors import InputError
from shda.studies.config import Config
from shda.studies.datasets import Dataset, Datasets

NOISE_WIDTH = 300
KTF_WIDTH = 256


@dataclass(frozen=True)
class Task:
    """One ``level`` on the x axis of one ``panel``. A panel's first level is its reference.

    ``arguments`` go to the job that executes the runs, and ``settings`` to the estimators that
    use the source. Tasks of one ``family`` differ only in their source, and share jobs.
    """

    panel: str
    level: str
    source: Dataset
    target: Dataset
    arguments: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    family: Dataset | None = None


def _direction(source: Dataset, target: Dataset) -> str:
    return f"{source.label} → {target.label}"


def _pairs(study: Config, data: Datasets) -> Iterator[tuple[Dataset, Dataset]]:
    for source, target in study["tasks"]:
        yield _source(data, source, data[target]), data[target]


def _source(data: Datasets, name: str, target: Dataset) -> Dataset:
    if name == "noise":
        return replace(_noise(data, target), label="Noise")
    source = data[name]
    if source.key == target.key:
        raise InputError(f"{name!r} cannot be its own source: that gives away the target's labels.")
    if source.classes < target.classes:
        raise InputError(
            f"The source {name!r} has {source.classes} classes, fewer than the "
            f"{target.classes} of the target {target.name!r}."
        )
    return source


def _noise(data: Datasets, target: Dataset, **changes: Any) -> Dataset:
    settings = {"distribution": "gaussian", "rows": data.config["noise_rows"], "width": NOISE_WIDTH}
    return data.noise(classes=target.classes, **settings | changes)


def _on(target: Dataset, level: object, source: Dataset) -> Task:
    return Task(f"Target: {target.label}", str(level), source, target)


def _orders(study: Config, panel: str, source: Dataset, target: Dataset) -> Iterator[Task]:
    for order in range(1, (study["orders"] or target.classes) + 1):
        yield Task(panel, str(order), source, target, {"order": order} if order > 1 else {})


def text_vs_noise(study: Config, data: Datasets) -> Iterator[Task]:
    for source, target in _pairs(study, data):
        yield _on(target, source.label, source)
        yield _on(target, "Noise", _noise(data, target))


def permutation(study: Config, data: Datasets) -> Iterator[Task]:
    for source, target in _pairs(study, data):
        yield from _orders(study, _direction(source, target), source, target)


def cross_dataset(study: Config, data: Datasets) -> Iterator[Task]:
    for target, sources in study["sources"].items():
        for name in sources:
            source = _source(data, name, data[target])
            yield _on(data[target], source.label, source)


def injection(study: Config, data: Datasets) -> Iterator[Task]:
    for source, target in _pairs(study, data):
        for alpha in study["alphas"]:
            mixed = data.injected(source, alpha, study["unit_rows"])
            yield Task(_direction(source, target), f"{alpha:g}", mixed, target)


def noise_scale(study: Config, data: Datasets) -> Iterator[Task]:
    for target in map(data.__getitem__, study["targets"]):
        for delta in study["deltas"]:
            source = _noise(data, target, distribution="scaled", delta=float(delta))
            yield _on(target, f"{delta:g}", source)


def noise_count(study: Config, data: Datasets) -> Iterator[Task]:
    for target in map(data.__getitem__, study["targets"]):
        for rows in study["rows"]:
            yield _on(target, rows, _noise(data, target, rows=rows))


def noise_width(study: Config, data: Datasets) -> Iterator[Task]:
    for target in map(data.__getitem__, study["targets"]):
        for width in study["widths"]:
            yield _on(target, width, _noise(data, target, rows=study["rows"], width=width))


def noise_distribution(study: Config, data: Datasets) -> Iterator[Task]:
    for target in map(data.__getitem__, study["targets"]):
        for name in study["distributions"]:
            yield _on(target, name.capitalize(), _noise(data, target, distribution=name))


def ktf(study: Config, data: Datasets) -> Iterator[Task]:
    """One domain of each target also keeps its embeddings, for Figures 17 and 18."""
    first, step, count = (study["deltas"][key] for key in ("first", "step", "count"))
    for target in map(data.__getitem__, study["targets"]):
        deltas = [float(f"{first + step * index:g}") for index in range(count)]
        shown = min(deltas, key=lambda delta: abs(delta - study["shown_delta"]))
        family = data.noise("scaled", target.classes, study["rows"], KTF_WIDTH)
        for delta in deltas:
            task = _on(target, f"{delta:g}", data.member(family, delta))
            settings = {"record_every": study["record_every"]}
            if delta == shown:
                settings["embed_at"] = study["shown_steps"]
            yield replace(task, settings=settings, family=family)


def homogeneous(study: Config, data: Datasets) -> Iterator[Task]:
    for whole in map(data.__getitem__, study["domains"]):
        target = replace(data.half(whole, 1), labelled=study["labelled"])
        yield from _orders(study, f"{whole.label}, half → half", data.half(whole, 0), target)


def control(study: Config, data: Datasets) -> Iterator[Task]:
    for source, target in _pairs(study, data):
        indicators = _noise(data, target, distribution="indicators", width=target.classes)
        yield _on(target, "Real source", source)
        yield _on(target, "Noise", _noise(data, target))
        yield _on(target, "Class indicators", indicators)


def comparison(study: Config, data: Datasets) -> Iterator[Task]:
    for source, target in _pairs(study, data):
        yield Task(_direction(source, target), source.label, source, target)


STUDIES: dict[str, Callable[[Config, Datasets], Iterator[Task]]] = {
    study.__name__: study
    for study in (
        text_vs_noise,
        permutation,
        cross_dataset,
        injection,
        noise_scale,
        noise_count,
        noise_width,
        noise_distribution,
        ktf,
        homogeneous,
        control,
        comparison,
    )
}
