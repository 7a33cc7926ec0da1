"""Where does the gain come from? KTF on many noise domains: the paper's Section VI."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from shda.core.arrays import COMMON_WIDTH
from shda.core.questions import Question
from shda.studies.datasets import Catalogue, Noise
from shda.studies.options import Count, Model, OnTargets, Positive, Some
from shda.studies.study import Figure, Study, Table, Task, on


class Deltas(Model):
    first: Positive = 0.05
    step: Positive = 0.1
    count: Annotated[Count, Field(le=10_000)] = 100


class KTFOptions(OnTargets):
    methods: list[str] = ["nnt", "ktf"]
    trials: Literal[1] = 1
    deltas: Deltas = Deltas()
    rows: tuple[Count, Count] = (100, 1000)
    record_every: Count = 10
    shown_delta: Positive = 1.05
    shown_steps: Some[Count] = [1, 200, 400, 600]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.methods != ["nnt", "ktf"]:
            raise ValueError("This study's methods are nnt and ktf.")
        if self.rows[0] > self.rows[1]:
            raise ValueError("Give the least number of rows first.")
        return self


def tasks(options: KTFOptions, data: Catalogue) -> Iterator[Task]:
    """One domain of each target also keeps its embeddings, for Figures 17 and 18."""
    grid = options.deltas
    deltas = [float(f"{grid.first + grid.step * index:g}") for index in range(grid.count)]
    shown = min(deltas, key=lambda delta: abs(delta - options.shown_delta))
    family = Noise("scaled", options.rows, COMMON_WIDTH)
    for target in (data[name] for name in options.targets):
        for delta in deltas:
            settings: dict[str, Any] = {"record_every": options.record_every}
            if delta == shown:
                settings["embed_at"] = options.shown_steps
            source = data.noise(replace(family, delta=delta), target)
            yield Task(
                on(target), f"{delta:g}", source, target, settings={"ktf": settings}, family=family
            )


KTF = Study(
    name="ktf",
    options=KTFOptions,
    tasks=tasks,
    question=Question.SOURCE_LOSSES,
    tables=[Table("traces"), Table("spearman"), Table("embeddings"), Table("alignment")],
    figures=[
        Figure(
            "fig16",
            "shda.plots.ktf:correlation",
            "KTF's gain over NNt against its source losses: across training steps, as in the "
            "paper, and across noise domains over the last third of training.",
            ["traces", "spearman"],
        ),
        Figure(
            "fig17",
            "shda.plots.ktf:embeddings",
            "t-SNE maps of KTF's common space.",
            ["embeddings"],
        ),
        Figure(
            "fig18", "shda.plots.ktf:alignment", "Cosines between KTF's class means.", ["alignment"]
        ),
    ],
    fixed=True,
)
