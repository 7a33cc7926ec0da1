"""The studies by which a new method is judged: against others, over settings, and over labels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from shda.core.questions import Question
from shda.studies.datasets import Catalogue
from shda.studies.options import Labelled, Model, OnTasks, Pair, Repeats, Some, Text
from shda.studies.study import Figure, Study, Task, bars, direction, pairs


class SweepOptions(Model):
    tasks: Some[Pair]
    trials: Repeats | None = None
    method: Text
    settings: Annotated[dict[Text, Some[Any]], Field(min_length=1)]

    @property
    def methods(self) -> list[str]:
        return [self.method]


class BudgetOptions(OnTasks):
    labelled: Some[Labelled] = [1, 3, 5, 10]


def comparison(options: OnTasks, data: Catalogue) -> Iterator[Task]:
    for source, target in pairs(options.tasks, data):
        yield Task(direction(source, target), source.label, source, target)


def sweep(options: SweepOptions, data: Catalogue) -> Iterator[Task]:
    """One setting varies at a time. The others stay as the config has them."""
    for source, target in pairs(options.tasks, data):
        for name, values in options.settings.items():
            panel = f"{name}: {direction(source, target)}"
            for value in values:
                level = f"{value:g}" if isinstance(value, float) else str(value)
                yield Task(panel, level, source, target, settings={options.method: {name: value}})


def label_budget(options: BudgetOptions, data: Catalogue) -> Iterator[Task]:
    for source, target in pairs(options.tasks, data):
        for labelled in options.labelled:
            budget = replace(target, labelled=labelled, has_splits=False)
            yield Task(direction(source, target), f"{labelled:g}", source, budget)


COMPARISON = Study(
    name="comparison",
    options=OnTasks,
    tasks=comparison,
    question=Question.RANKING,
    figures=[bars("comparison", "The methods side by side, on the same splits.")],
)
SWEEP = Study(
    name="sweep",
    options=SweepOptions,
    tasks=sweep,
    question=Question.CURVE,
    figures=[Figure("sweep", "shda.plots.curves:sweep", "Accuracy as one setting varies.")],
    fixed=True,
)
LABEL_BUDGET = Study(
    name="label_budget",
    options=BudgetOptions,
    tasks=label_budget,
    question=Question.CURVE,
    figures=[
        Figure(
            "label_budget", "shda.plots.curves:label_budget", "Accuracy by the labels per class."
        )
    ],
)
