"""Means and paired comparisons of the universal runs, and the bound along their sweeps."""

from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from shda.analysis.bound import Bound, Form
from shda.analysis.statistics import holm, paired_estimate

METRICS = ["accuracy", "h_score", "auroc", "common_accuracy", "unknown_accuracy", "closed_accuracy"]
METHOD = ["method", "label"]


def means(runs: pd.DataFrame) -> pd.DataFrame:
    """Each metric's mean over seeds, for each task and then averaged over a benchmark's tasks."""
    runs = runs.rename(columns={"panel": "benchmark", "level": "task"})
    both = pd.concat([runs.assign(task="Average"), runs])
    groups = both.groupby(["benchmark", "task", *METHOD], sort=False)
    return groups[[*METRICS, "rejected", "seconds"]].mean().reset_index()


def comparisons(runs: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Compare S-UAN and each newcomer with every other method, paired by task and seed."""
    rows = []
    for benchmark, own in runs.groupby("panel", sort=False):
        labels = own.drop_duplicates("method").set_index("method")["label"]
        leads = own["method"].str.startswith("suan") | own["role"].isin(["ours", "user"])
        for metric in METRICS[:3]:
            scores = own.pivot(index=["level", "trial"], columns="method", values=metric)
            for method, other in product(own.loc[leads, "method"].unique(), labels.index):
                differences = (scores[method] - scores[other]).dropna()
                if method != other and len(differences):
                    estimate = paired_estimate(differences, differences.index.get_level_values(0))
                    names = (benchmark, metric, labels[method], labels[other])
                    rows.append((*names, estimate.mean, *estimate.interval(), estimate.p_beyond()))
    table = pd.DataFrame(
        rows, columns=["benchmark", "metric", "method", "against", "difference", "low", "high", "p"]
    )
    table["p"] = table.groupby(["benchmark", "metric"])["p"].transform(holm)
    direction = np.where(table["difference"] > 0, "better", "worse")
    return table.assign(verdict=np.where(table["p"] < alpha, direction, "inconclusive"))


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
