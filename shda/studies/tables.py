"""The tables of the semi-supervised studies that are made from cache files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from shda import store
from shda.core.arrays import unit_rows
from shda.data.splits import class_order
from shda.studies.results import StoredRun, stored_runs

Entries = list[dict[str, Any]]
MOST_MAPPED_ROWS = 600
"""Source rows, and unlabelled target rows, in one t-SNE map."""


def orders(counts: list[list[int]]) -> pd.DataFrame:
    """``counts`` pairs each number of classes with its number of orders."""
    rows = [
        (classes, order, original + 1, assigned + 1)
        for classes, n_orders in counts
        for order in range(1, n_orders + 1)
        for original, assigned in enumerate(class_order(classes, order))
    ]
    return pd.DataFrame(rows, columns=["classes", "order", "class", "assigned"])


def noise_norms(domains: list[str]) -> pd.DataFrame:
    """Table III."""
    descriptions = [store.read_metadata(path, "domain") for path in domains]
    return pd.DataFrame(
        {key: one["origin"]["settings"][key] for key in ("classes", "delta")} | one["notes"]
        for one in descriptions
    )


def traces(entries: Entries, every: int) -> pd.DataFrame:
    """KTF's records, beside NNt's final accuracy on the same split."""
    runs = list(stored_runs(entries))
    baselines = {r.place["target"]: r.row()["accuracy"] for r in runs if r.place["method"] == "nnt"}
    tables = []
    for run in runs:
        if run.place["method"] == "ktf":
            history = pd.DataFrame(run.arrays("history")).query(f"step % {every} == 0 and step > 0")
            history = history[["step", "L_l", "L_s", "L_st", "accuracy"]]
            history.insert(0, "delta", float(run.place["level"]))
            history.insert(0, "target", _title(run))
            tables.append(history.assign(baseline_accuracy=baselines[run.place["target"]]))
    return pd.concat(tables, ignore_index=True)


def embeddings(entries: Entries) -> pd.DataFrame:
    """A t-SNE map of both domains at each kept step, from evenly spaced rows."""
    tables = []
    for run, step, source, target in _snapshots(entries):
        arrays = run.arrays()
        groups = np.where(arrays["labelled"], "labelled", "unlabelled")
        groups = np.concatenate([np.full(len(source), "source"), groups])
        classes = np.concatenate([arrays["source_classes"], arrays["truth"]])
        members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        rows = np.concatenate([r[:: 1 + (len(r) - 1) // MOST_MAPPED_ROWS] for r in members])
        x, y = tsne(np.vstack([source, target])[rows]).T
        names = np.array(run.metadata["classes"])[classes[rows]]
        columns = {"x": x, "y": y, "group": groups[rows], "class": names}
        tables.append(pd.DataFrame({"target": _title(run), "step": step, **columns}))
    return pd.concat(tables, ignore_index=True)


def alignment(entries: Entries) -> pd.DataFrame:
    """Cosines between class means, Eq. (9). This diagnostic uses the target's true labels."""
    rows = []
    for run, step, source, target in _snapshots(entries):
        arrays, names = run.arrays(), run.metadata["classes"]
        one_hot = np.eye(len(names))
        source_means = unit_rows(one_hot[arrays["source_classes"]].T @ source)
        target_means = unit_rows(one_hot[arrays["truth"]].T @ target)
        for (i, j), cosine in np.ndenumerate(source_means @ target_means.T):
            rows.append((_title(run), step, names[i], names[j], float(cosine)))
    return pd.DataFrame(rows, columns=["target", "step", "source_class", "target_class", "cosine"])


def tsne(points: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(points) - 1) / 3)
    return TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(points)


def _snapshots(entries: Entries) -> Iterator[tuple[StoredRun, int, np.ndarray, np.ndarray]]:
    for run in stored_runs(entries):
        sources, targets = run.arrays("source_embeddings"), run.arrays("target_embeddings")
        for step in sorted(targets, key=int):
            yield run, int(step), sources[step], targets[step]


def _title(run: StoredRun) -> str:
    return run.place["panel"].removeprefix("Target: ")


def concatenate(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True)
