"""Means and paired comparisons of the universal runs, and the bound along their sweeps."""

from operator import itemgetter
from typing import get_args

import numpy as np
import pandas as pd

from shda.analysis.bound import Bound, Form
from shda.analysis.pairs import Entrant, compare, judge
from shda.analysis.runs import METHOD, complete, pairable
from shda.registry import UNIVERSAL_METHODS, VARIANTS

METRICS = ["accuracy", "h_score", "auroc", "common_accuracy", "unknown_accuracy", "closed_accuracy"]
AVERAGE = "Average"
# The paper's own method, in all its variants.
SUAN = [
    key for key, method in (UNIVERSAL_METHODS | VARIANTS).items() if method.class_name == "SUAN"
]


def with_metrics(runs: pd.DataFrame) -> pd.DataFrame:
    """A study whose runs all failed has no columns of scores."""
    return runs.assign(**{name: np.nan for name in [*METRICS, "rejected"] if name not in runs})


def means(runs: pd.DataFrame) -> pd.DataFrame:
    """Each metric's mean over seeds, for each task and then averaged over a benchmark's tasks.

    A method that failed on every seed of a task has no average: the rest may be the easy tasks.
    """
    runs = complete(with_metrics(runs)).rename(columns={"panel": "benchmark", "level": "task"})
    scores = [*METRICS, "rejected", "seconds"]
    how = dict.fromkeys(scores, "mean") | {"failed": "sum", "shortened": "any"}
    tasks = runs.groupby(["benchmark", "task", *METHOD], sort=False).agg(how)
    keys = ["benchmark", *METHOD]
    averages = tasks.groupby(keys, sort=False).agg(how)
    averages.loc[tasks["accuracy"].isna().groupby(keys, sort=False).any(), scores] = None
    both = pd.concat([averages.reset_index().assign(task=AVERAGE), tasks.reset_index()])
    return both[["benchmark", "task", *METHOD, *how]].reset_index(drop=True)


def comparisons(runs: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """Compare S-UAN and each newcomer with every other method, paired by task and seed."""
    # Each task is a stratum, though several may share a target.
    runs = pairable(with_metrics(runs).assign(target=runs["level"], benchmark=runs["panel"]))
    keys = ["benchmark", "metric"]
    rows = [
        row
        for _, own in runs.groupby("benchmark", sort=False)
        for metric in METRICS[:3]
        for row in sorted(
            compare(own.assign(metric=metric), keys, _leads, metric), key=itemgetter("label")
        )
    ]
    table = judge(rows, keys, keys, alpha)
    table = table.assign(method=table.pop("label"), against=table.pop("against_label"))
    return table.rename(columns={"lowest_target": "lowest_task", "highest_target": "highest_task"})


def _leads(method: Entrant, other: Entrant) -> bool:
    return method.is_newcomer or method.method in SUAN


def bound(sweeps: dict[str, list[list[int]]]) -> pd.DataFrame:
    """The bound's complexity term, in both forms, at the split sizes of each sweep."""
    return pd.DataFrame(
        {"study": study, "common": common, "source_classes": common + source}
        | {"target_classes": common + target}
        | {
            f"{form}_form": Bound(common, common + source, common + target, form).complexity
            for form in get_args(Form)
        }
        for study, sizes in sweeps.items()
        for common, source, target in sizes
    )
