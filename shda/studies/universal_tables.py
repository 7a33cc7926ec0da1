"""The tables of the universal experiments that are made from a run's stored arrays."""

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_score

from shda.analysis.open_set import UNKNOWN, auroc, class_recalls, open_set_metrics
from shda.studies.results import StoredRun, stored_runs
from shda.studies.tables import Entries, tsne

THRESHOLDS = np.linspace(0, 1, 21)


def _columns(run: StoredRun) -> dict[str, object]:
    return run.place | {"trial": run.row()["trial"]}


def _class_name(run: StoredRun, index: int) -> str:
    return "unknown" if index == UNKNOWN else run.metadata["classes"][index]


def recalls(entries: Entries) -> pd.DataFrame:
    """Each class's recall, and its gain over the source-only classifier with the same seed."""
    rows = []
    for run in stored_runs(entries):
        arrays = run.arrays()
        own = class_recalls(arrays["truth"], arrays["predictions"])
        for index in sorted(own, key=lambda index: index == UNKNOWN):
            rows.append(
                _columns(run) | {"level": _class_name(run, index), "recall": 100 * own[index]}
            )
    table = pd.DataFrame(rows)
    baseline = table[table["method"] == "source_only"].set_index(["level", "trial"])["recall"]
    matched = baseline.reindex(pd.MultiIndex.from_frame(table[["level", "trial"]])).to_numpy()
    return table.assign(gain=table["recall"] - matched).query("method != 'source_only'")


def embeddings(entries: Entries) -> pd.DataFrame:
    """t-SNE maps of the first seed's features, and their silhouette before the mapping."""
    tables = []
    for run in stored_runs(entries):
        if "features" in (arrays := run.arrays()):
            features, classes = arrays["features"], arrays["feature_classes"]
            x, y = tsne(features).T
            names = [_class_name(run, index) for index in classes]
            silhouette = silhouette_score(features, classes) if len(set(names)) > 1 else np.nan
            columns = {"x": x, "y": y, "class": names, "silhouette": silhouette}
            tables.append(pd.DataFrame(_columns(run) | columns))
    return pd.concat(tables, ignore_index=True)


def weights(entries: Entries) -> pd.DataFrame:
    """Each row's raw weight, and the AUROC with which it tells common from private classes."""
    tables = []
    for run in stored_runs(entries):
        arrays = run.arrays()
        masks = {"source": arrays["source_is_common"], "target": arrays["truth"] != UNKNOWN}
        for domain, is_common in masks.items():
            weight = arrays[f"{domain}_weights"]
            columns = {
                "label": run.place["label"],
                "trial": run.row()["trial"],
                "domain": domain,
                "group": np.where(is_common, "common", "private"),
                "weight": weight,
                "auroc": 100 * auroc(is_common, weight),
            }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def thresholds(entries: Entries) -> pd.DataFrame:
    """S-UAN's scores at each threshold. The other methods keep their own rule."""
    rows = []
    for run in stored_runs(entries):
        arrays, swept = run.arrays(), run.place["method"] == "suan"
        for threshold in THRESHOLDS:
            predictions = arrays["predictions"]
            if swept:
                kept = arrays["scores"] >= threshold
                predictions = np.where(kept, arrays["known_predictions"], UNKNOWN)
            metrics = open_set_metrics(arrays["truth"], predictions)
            scores = {"accuracy": 100 * metrics.accuracy, "h_score": 100 * metrics.h_score}
            rows.append(_columns(run) | {"level": f"{threshold:.2f}", "swept": swept} | scores)
    return pd.DataFrame(rows)
