"""Does it matter how the noise is drawn? The four sweeps of the paper's Section V."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import AfterValidator

from shda.core.questions import Question
from shda.data.noise import FAMILIES
from shda.errors import unknown
from shda.studies.datasets import Catalogue, Noise
from shda.studies.options import Count, OnTargets, Positive, Some
from shda.studies.study import Study, Table, Task, curves, on


def _family(name: str) -> str:
    if name not in FAMILIES:
        raise unknown("distribution", name, FAMILIES)
    return name


class ScaleOptions(OnTargets):
    deltas: Some[Positive] = [0.2, 0.4, 0.6, 0.8, 1.0]


class CountOptions(OnTargets):
    rows: Some[Count] = [300, 400, 500, 600, 700]


class WidthOptions(OnTargets):
    rows: Count = 500
    widths: Some[Count] = [100, 200, 300, 400, 500]


class DistributionOptions(OnTargets):
    distributions: Some[Annotated[str, AfterValidator(_family)]] = [
        "gaussian",
        "uniform",
        "laplace",
    ]


def _sweep(levels: Callable[[Any], dict[str, Noise]]) -> Callable[[Any, Catalogue], Iterator[Task]]:
    """Each of the study's targets meets the noise of each level."""

    def tasks(options: OnTargets, data: Catalogue) -> Iterator[Task]:
        for target in (data[name] for name in options.targets):
            for level, noise in levels(options).items():
                yield Task(on(target), level, data.noise(noise, target), target)

    return tasks


SCALE = Study(
    name="noise_scale",
    options=ScaleOptions,
    tasks=_sweep(lambda o: {f"{delta:g}": Noise("scaled", delta=delta) for delta in o.deltas}),
    question=Question.NOISE_SHAPE,
    tables=[Table("table3")],
    figures=[curves("fig12", "Scale δ", "Accuracy by the noise's means and covariances.")],
)
COUNT = Study(
    name="noise_count",
    options=CountOptions,
    tasks=_sweep(lambda o: {str(rows): Noise(rows=rows) for rows in o.rows}),
    question=Question.NOISE_SHAPE,
    figures=[curves("fig13", "Noise rows per class", "Accuracy by the amount of noise.")],
)
WIDTH = Study(
    name="noise_width",
    options=WidthOptions,
    tasks=_sweep(lambda o: {str(width): Noise(rows=o.rows, width=width) for width in o.widths}),
    question=Question.NOISE_SHAPE,
    figures=[curves("fig14", "Noise width", "Accuracy by the width of the noise.")],
)
DISTRIBUTION = Study(
    name="noise_distribution",
    options=DistributionOptions,
    tasks=_sweep(lambda o: {name.capitalize(): Noise(name) for name in o.distributions}),
    question=Question.NOISE_SHAPE,
    figures=[
        curves(
            "fig15",
            "Noise distribution",
            "Accuracy by the noise's distribution. Uniform and Laplace noise is the same in "
            "every class.",
        )
    ],
)
