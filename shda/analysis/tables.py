"""The tables that are made from a study's stored runs and domains."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from shda.analysis.scores import ARRAYS, scores
from shda.core.arrays import class_sums, evenly_spaced, unit_rows
from shda.data.splits import class_order
from shda.store import hdf5
from shda.store.runs import Manifest, StoredRun, stored_runs

MOST_MAPPED_ROWS = 600
"""Source rows, and unlabelled target rows, in one t-SNE map."""
MOST_CURVE_POINTS = 100


def runs(manifest: Manifest) -> pd.DataFrame:
    """A row for each run at each of its places. Scores are computed here, so they are current."""
    rows, known = [], {}
    for path, group in groupby(stored_runs(manifest, failed=True), lambda run: run.path):
        own = list(group)
        finished = [run.name for run in own if "error" not in run.record]
        if new := [name for name in finished if (path, name) not in known]:
            for name, arrays in hdf5.read_from_runs(path, new, ARRAYS).items():
                known[path, name] = scores(arrays)
        rows += [run.row() | known.get((path, run.name), {}) for run in own]
    table = pd.DataFrame(rows).drop(columns="order", errors="ignore")
    error = table.pop("error").fillna("") if "error" in table else ""
    absent = [name for name in ("accuracy", "oracle_accuracy") if name not in table]
    return table.assign(**dict.fromkeys(absent, np.nan), error=error)


def concatenate(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def orders(manifest: Manifest) -> pd.DataFrame:
    """The index that each order gives each class, for each number of classes."""
    tasks = dict.fromkeys((e["classes"], int(e["place"]["level"])) for e in manifest["entries"])
    rows = [
        (classes, order, original + 1, assigned + 1)
        for classes, order in tasks
        for original, assigned in enumerate(class_order(classes, order))
    ]
    return pd.DataFrame(rows, columns=["classes", "order", "class", "assigned"])


def noise_norms(manifest: Manifest) -> pd.DataFrame:
    """Table III."""
    paths = dict.fromkeys(entry["source"] for entry in manifest["entries"])
    return pd.DataFrame(
        {key: one["origin"]["settings"][key] for key in ("classes", "delta")} | one["notes"]
        for one in (hdf5.read_metadata(path, "domain") for path in paths)
    )


def histories(*manifests: Manifest) -> pd.DataFrame:
    """Each loss term and the accuracy during training, where the config asks for records."""
    tables = []
    for manifest in manifests:
        asked = [entry for entry in manifest["entries"] if entry["records"]]
        for run in stored_runs({"entries": asked}):
            history = pd.DataFrame(run.arrays("history"))
            history = history.iloc[evenly_spaced(np.arange(len(history)), MOST_CURVE_POINTS)]
            panel, level = run.place["panel"], run.place["level"]
            place = run.place | {"panel": panel if panel.startswith(level) else f"{panel}: {level}"}
            columns = {key: place[key] for key in ("panel", "method", "label", "role")}
            long = history.melt("step", var_name="term")
            tables.append(long.assign(**columns, trial=run.record["trial"]))
    return concatenate(*tables)


def traces(manifest: Manifest) -> pd.DataFrame:
    """KTF's records, beside NNt's final accuracy on the same split."""
    baselines = runs(manifest).query("method == 'nnt'").groupby("target")["accuracy"].first()
    every, tables = manifest["options"]["record_every"], []
    for run in stored_runs(manifest):
        if run.place["method"] == "ktf":
            history = pd.DataFrame(run.arrays("history"))
            history = history.loc[
                history["step"] % every == 0, ["step", "L_l", "L_s", "L_st", "accuracy"]
            ]
            history.insert(0, "delta", float(run.place["level"]))
            history.insert(0, "target", _title(run))
            tables.append(history.assign(baseline_accuracy=baselines[run.place["target"]]))
    return concatenate(*tables)


def embeddings(manifest: Manifest) -> pd.DataFrame:
    """A t-SNE map of both domains at each kept step, from evenly spaced rows."""
    tables = []
    for run, step, source, target in _snapshots(manifest):
        arrays = run.arrays()
        groups = np.where(arrays["labelled"], "labelled", "unlabelled")
        groups = np.concatenate([np.full(len(source), "source"), groups])
        classes = np.concatenate([arrays["source_classes"], arrays["truth"]])
        members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        rows = np.concatenate([evenly_spaced(own, MOST_MAPPED_ROWS) for own in members])
        x, y = tsne(np.vstack([source, target])[rows]).T
        names = np.array(run.metadata["classes"])[classes[rows]]
        columns = {"x": x, "y": y, "group": groups[rows], "class": names}
        tables.append(pd.DataFrame({"target": _title(run), "step": step, **columns}))
    return concatenate(*tables)


def alignment(manifest: Manifest) -> pd.DataFrame:
    """Cosines between class means, Eq. (9). This diagnostic uses the target's true labels."""
    rows = []
    for run, step, source, target in _snapshots(manifest):
        arrays, names = run.arrays(), run.metadata["classes"]
        source_means = unit_rows(class_sums(source, arrays["source_classes"], len(names)))
        target_means = unit_rows(class_sums(target, arrays["truth"], len(names)))
        for (i, j), cosine in np.ndenumerate(source_means @ target_means.T):
            rows.append((_title(run), step, names[i], names[j], float(cosine)))
    return pd.DataFrame(rows, columns=["target", "step", "source_class", "target_class", "cosine"])


def tsne(points: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(points) - 1) / 3)
    return TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(points)


def _snapshots(manifest: Manifest) -> Iterator[tuple[StoredRun, int, np.ndarray, np.ndarray]]:
    for run in stored_runs({"entries": [e for e in manifest["entries"] if e["embeds"]]}):
        sources, targets = run.arrays("source_embeddings"), run.arrays("target_embeddings")
        for step in sorted(targets, key=int):
            yield run, int(step), sources[step], targets[step]


def _title(run: StoredRun) -> str:
    return run.place["panel"].removeprefix("Target: ")
