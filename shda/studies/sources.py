"""Does it matter what the source holds? The paper's Sections IV and VII, and our control."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from shda.core.questions import Question
from shda.studies.datasets import Catalogue, Dataset, Noise
from shda.studies.options import Labelled, OnTasks, Options, Repeats, Some, Text
from shda.studies.study import Figure, Study, Table, Task, bars, curves, direction, on, pairs

ORDER = "Order of the source's classes (1 is the true one)"


class PermutationOptions(OnTasks):
    orders: Repeats | None = None


class CrossDatasetOptions(Options):
    sources: Annotated[dict[Text, Some[Text]], Field(min_length=1)]


class InjectionOptions(OnTasks):
    alphas: Some[Annotated[float, Field(ge=0, le=1)]] = [0, 0.2, 0.4, 0.6, 0.8, 1]
    unit_rows: bool = False


class HomogeneousOptions(Options):
    methods: Some[Text] = ["hocn_without_source", "hocn"]
    domains: Some[Text]
    orders: Repeats | None = None
    labelled: Labelled = 0.01


def _panels(options: OnTasks, data: Catalogue) -> Iterator[tuple[str, Dataset, Dataset]]:
    """A panel is named after its target, and after its source too if the target has several."""
    targets = [target for _, target in options.tasks]
    for source, target in pairs(options.tasks, data):
        alone = targets.count(target.name) == 1
        yield on(target) if alone else direction(source, target), source, target


def _orders(count: int | None, panel: str, source: Dataset, target: Dataset) -> Iterator[Task]:
    for order in range(1, (count or target.classes) + 1):
        yield Task(panel, str(order), source, target, order=order)


def text_vs_noise(options: OnTasks, data: Catalogue) -> Iterator[Task]:
    for panel, source, target in _panels(options, data):
        yield Task(panel, source.label, source, target)
        yield Task(panel, "Noise", data.noise(Noise(), target), target)


def permutation(options: PermutationOptions, data: Catalogue) -> Iterator[Task]:
    for source, target in pairs(options.tasks, data):
        yield from _orders(options.orders, direction(source, target), source, target)


def cross_dataset(options: CrossDatasetOptions, data: Catalogue) -> Iterator[Task]:
    for name, sources in options.sources.items():
        target = data[name]
        for source in (data.source(source, target) for source in sources):
            yield Task(on(target), source.label, source, target)


def injection(options: InjectionOptions, data: Catalogue) -> Iterator[Task]:
    for source, target in pairs(options.tasks, data):
        for alpha in options.alphas:
            mixed = data.injected(source, alpha, options.unit_rows)
            yield Task(direction(source, target), f"{alpha:g}", mixed, target)


def homogeneous(options: HomogeneousOptions, data: Catalogue) -> Iterator[Task]:
    for whole in (data[name] for name in options.domains):
        source, target = (
            data.half(whole, 0),
            replace(data.half(whole, 1), labelled=options.labelled),
        )
        yield from _orders(options.orders, f"{whole.label}, half → half", source, target)


def control(options: OnTasks, data: Catalogue) -> Iterator[Task]:
    for panel, source, target in _panels(options, data):
        indicators = data.noise(Noise("indicators", width=target.classes), target)
        yield Task(panel, "Real source", source, target)
        yield Task(panel, "Noise", data.noise(Noise(), target), target)
        yield Task(panel, "Class indicators", indicators, target)


TEXT_VS_NOISE = Study(
    name="text_vs_noise",
    options=OnTasks,
    tasks=text_vs_noise,
    question=Question.NOISE_FOR_REAL,
    figures=[bars("fig02", "Accuracy with a real source, and with noise in its place.")],
)
PERMUTATION = Study(
    name="permutation",
    options=PermutationOptions,
    tasks=permutation,
    question=Question.CATEGORIES,
    tables=[Table("orders")],
    figures=[
        Figure(
            "fig05",
            "shda.plots.orders:draw",
            "The class index that each order assigns.",
            ["orders"],
        ),
        curves("fig06", ORDER, "Accuracy when the source's classes are permuted."),
    ],
)
CROSS_DATASET = Study(
    name="cross_dataset",
    options=CrossDatasetOptions,
    tasks=cross_dataset,
    question=Question.FEATURES,
    figures=[curves("fig08", "Source", "Accuracy with sources from other datasets.")],
)
INJECTION = Study(
    name="injection",
    options=InjectionOptions,
    tasks=injection,
    question=Question.NOISE_SHARE,
    figures=[curves("fig10", "Share of noise, α", "Accuracy as noise replaces the source.")],
)
HOMOGENEOUS = Study(
    name="homogeneous",
    options=HomogeneousOptions,
    tasks=homogeneous,
    question=Question.SHARED_PROJECTOR,
    figures=[curves("fig19", ORDER, "Permuted classes under one shared projector.")],
    fixed=True,
)
CONTROL = Study(
    name="control",
    options=OnTasks,
    tasks=control,
    question=Question.NOISE_FOR_REAL,
    figures=[
        bars(
            "control",
            "Each method with a real source, with noise and with bare class indicators, beside "
            "methods that use no source.",
        )
    ],
)
