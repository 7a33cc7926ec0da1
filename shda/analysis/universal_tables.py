"""The tables of the universal experiments that are made from a run's stored arrays."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_score

from shda.analysis import universal
from shda.analysis.bound import joint_risk, proxy_divergence
from shda.analysis.open_set import UNKNOWN, auroc, class_recalls, open_set_metrics
from shda.analysis.tables import concatenate, tsne
from shda.data.domain import Domain
from shda.store import hdf5
from shda.store.runs import Manifest, StoredRun, stored_runs

THRESHOLDS = np.linspace(0, 1, 21)


def _runs(manifest: Manifest, figure: str = "") -> Iterator[StoredRun]:
    """The runs of the task whose level is the figure's name, or else of the study's first task."""
    levels = [entry["place"]["level"] for entry in manifest["entries"]]
    level = figure if figure in levels else levels[0]
    return (run for run in stored_runs(manifest) if run.place["level"] == level)


def _columns(run: StoredRun) -> dict[str, object]:
    return run.place | {"trial": run.record["trial"]}


def _class_name(run: StoredRun, index: int) -> str:
    return "unknown" if index == UNKNOWN else run.metadata["classes"][index]


def recalls(manifest: Manifest) -> pd.DataFrame:
    """Each class's recall, and its gain over the source-only classifier with the same seed."""
    rows = []
    for run in _runs(manifest):
        arrays = run.arrays()
        own = class_recalls(arrays["truth"], arrays["predictions"])
        for index in sorted(own, key=lambda index: index == UNKNOWN):
            rows.append(
                _columns(run) | {"level": _class_name(run, index), "recall": 100 * own[index]}
            )
    if not rows:
        return pd.DataFrame()
    table = pd.DataFrame(rows)
    baseline = table[table["method"] == "source_only"].set_index(["level", "trial"])["recall"]
    matched = baseline.reindex(pd.MultiIndex.from_frame(table[["level", "trial"]])).to_numpy()
    return table.assign(gain=table["recall"] - matched).query("method != 'source_only'")


def embeddings(manifest: Manifest) -> pd.DataFrame:
    """t-SNE maps of the first seed's features, and their silhouette before the mapping."""
    tables = []
    for run in _runs(manifest, "uda_fig08"):
        if "features" in (arrays := run.arrays()) and "source_weights" in arrays:
            features, classes = arrays["features"], arrays["feature_classes"]
            x, y = tsne(features).T
            names = [_class_name(run, index) for index in classes]
            silhouette = silhouette_score(features, classes) if len(set(names)) > 1 else np.nan
            columns = {"x": x, "y": y, "class": names, "silhouette": silhouette}
            tables.append(pd.DataFrame(_columns(run) | columns))
    return concatenate(*tables)


def weights(manifest: Manifest) -> pd.DataFrame:
    """Each row's raw weight, and the AUROC with which it tells common from private classes."""
    tables = []
    for run in _runs(manifest):
        if "source_weights" not in (arrays := run.arrays()):
            continue
        masks = {"source": arrays["source_is_common"], "target": arrays["truth"] != UNKNOWN}
        for domain, is_common in masks.items():
            weight = arrays[f"{domain}_weights"]
            columns = {
                **{
                    key: run.place[key] for key in ("panel", "method", "label", "role", "shortened")
                },
                "trial": run.record["trial"],
                "domain": domain,
                "group": np.where(is_common, "common", "private"),
                "weight": weight,
                "auroc": 100 * auroc(is_common, weight),
            }
            tables.append(pd.DataFrame(columns))
    return concatenate(*tables)


def thresholds(manifest: Manifest) -> pd.DataFrame:
    """S-UAN's scores at each threshold. The other methods keep their own rule."""
    rows = []
    for run in _runs(manifest, "uda_fig12"):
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


def bound(*manifests: Manifest) -> pd.DataFrame:
    """The bound's terms along each sweep. Divergence and joint risk are those of the features."""
    table = universal.bound({one["study"]: one["options"]["sizes"] for one in manifests})
    domain, known, terms = cache(hdf5.read_domain), {}, []
    for manifest in manifests:
        levels = {run.place["level"]: run for run in stored_runs(manifest, failed=True)}
        for run, entry in ((levels[e["place"]["level"]], e) for e in _tasks(manifest)):
            common = tuple(run.metadata["classes"][: run.metadata["sizes"][0]])
            key = (entry["source"], entry["target"], common)
            if key not in known:
                X_source, y_source = _rows_of(domain(entry["source"]), common, entry["pairs"])
                X, y = _rows_of(domain(entry["target"]), common, {})
                known[key] = proxy_divergence(X_source, X), joint_risk(X_source, y_source, X, y)
            terms.append(known[key])
    table[["divergence", "joint_risk"]] = terms
    return table


def _tasks(manifest: Manifest) -> Iterable[dict[str, Any]]:
    return {entry["place"]["level"]: entry for entry in manifest["entries"]}.values()


def _rows_of(
    domain: Domain, classes: Sequence[str], pairs: dict[str, str]
) -> tuple[Any, np.ndarray]:
    names = np.array([pairs.get(name, name) for name in domain.classes])[domain.y]
    rows = np.flatnonzero(np.isin(names, classes))
    return domain.X[rows], names[rows]
