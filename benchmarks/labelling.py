"""Accuracy and speed of GraphSelfTraining: ``python -m benchmarks.labelling [TABLE ...]``.

The accuracy tables need SHDA_DATA. The method ``poisson`` needs ``pip install graphlearning``.
"""

import argparse
import os
import resource
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from shda import GraphSelfTraining, Run, fit_many
from shda.core.arrays import unit_rows
from shda.data.splits import draw_split
from shda.methods.graph_self_training.tuning import Tuning
from shda.registry import find_method
from tests import reference

DEVELOPMENT = [
    "webcam_decaf6",
    "dslr_decaf6",
    "webcam_surf",
    "amazon_surf",
    "caltech_surf",
    "caltech_resnet50",
    "nuswide_text",
    "reuters1200_sp",
    "office31_webcam",
]
RELATED = ["dslr_surf", "office31_dslr", "reuters1200_en", "reuters1200_fr"]
FEATURES = [
    *["cora", "leaves_margin", "leaves_shape", "msrc_gist", "news"],
    *["prokaryotes_a", "prokaryotes_b", "webkb"],
]
"""NPZ files of X and y, in $SHDA_DATA/features."""
BUNDLED = ["digits", "iris", "wine", "breast_cancer", "circles"]
WITHOUT = {
    "common_columns": 1e6,
    "coarse_width": 128,
    "edge_decay": 0,
    "kernel_gamma": 1e-3,
    "damping": 0.9,
    "ridge": 1e-3,
    "shrinkage": 0,
    "graph_weight": 0,
    "least_cut": 1,
    "ridge_weight": 0,
    "sharpness": 50,
    "size_noise": 1e-9,
    "size_stretch": 1,
    "pull": 0,
}
"""For each tuned number, a value that takes away what it does."""
METHODS = ["graph_self_training", "svmt", "label_spreading", "poisson"]
TARGETS = {
    "development": DEVELOPMENT,
    "thinned": DEVELOPMENT,
    "related": RELATED,
    "features": FEATURES,
    "bundled": BUNDLED,
}
TABLES = [*TARGETS, "ablation", "speed", "scale", "approximation"]


@dataclass
class Poisson:
    """graphlearning's Poisson learning on unit rows, with 10 exact neighbours."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        import graphlearning

        points = unit_rows(X).astype(np.float64)
        distances, rows = NearestNeighbors(n_neighbors=11).fit(points).kneighbors(points)
        graph = graphlearning.weightmatrix.knn(None, 10, knn_data=(rows, distances))
        labelled = np.flatnonzero(y >= 0)
        # The default solver breaks down on a disconnected graph.
        model = graphlearning.ssl.poisson(graph, solver="gradient_descent")
        self.transduction_ = model.fit_predict(labelled, y[labelled])
        return self


@dataclass
class Logistic:
    """scikit-learn's logistic regression on the labelled rows, after scaling the columns."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X = StandardScaler().fit_transform(X)
        self.transduction_ = LogisticRegression().fit(X[y >= 0], y[y >= 0]).predict(X)
        return self


def estimator_for(method: str) -> Any:
    """A config key, ``poisson``, ``logistic``, or GraphSelfTraining without a tuned number."""
    if method in WITHOUT:
        tuning = Tuning(**{method: WITHOUT[method]})
        return type("Ablated", (GraphSelfTraining,), {"tuning": tuning})()
    rivals = {"poisson": Poisson, "logistic": Logistic}
    return (rivals.get(method) or find_method(method).load())()


def load(target: str) -> tuple[np.ndarray, np.ndarray]:
    if target == "circles":
        return datasets.make_circles(600, noise=0.04, factor=0.5, random_state=0)
    if target in BUNDLED:
        return getattr(datasets, f"load_{target}")(return_X_y=True)
    if target in FEATURES:
        arrays = np.load(Path(os.environ["SHDA_DATA"], "features", f"{target}.npz"))
        return arrays["X"].astype(np.float32), np.unique(arrays["y"], return_inverse=True)[1]
    return reference.load(target)


def trials_of(target: str, trials: int, thinned: bool) -> Iterator[tuple[Run, np.ndarray]]:
    """Yield each trial's run and true classes, on the splits of the reference."""
    X, y = load(target)
    for trial in range(trials):
        labelled = draw_split(y, 5 if target.startswith("reuters") else 3, trial).labelled
        given = np.where(labelled, y, -1)
        if thinned:
            rows = thin(y, labelled, trial)
            yield Run(X[rows], given[rows], random_state=trial), y[rows]
        else:
            yield Run(X, given, random_state=trial), y


def thin(y: np.ndarray, labelled: np.ndarray, trial: int) -> np.ndarray:
    """Keep from 100% down to 10% of each class's unlabelled rows, in a random class order."""
    rng = np.random.RandomState(trial)
    order = rng.permutation(y.max() + 1)
    keep = labelled.copy()
    for c, share in zip(order, np.geomspace(1, 0.1, len(order)), strict=True):
        rows = rng.permutation(np.flatnonzero((y == c) & ~labelled))
        keep[rows[: int(np.ceil(share * len(rows)))]] = True
    return keep


def accuracy(model: Any, run: Run, truth: np.ndarray) -> float:
    return 100 * float((model.transduction_ == truth)[run.y == -1].mean())


def accuracy_table(
    targets: list[str], methods: list[str], trials: int, thinned: bool = False
) -> pd.DataFrame:
    """Mean accuracy on the unlabelled rows. A heterogeneous method draws its own noise source."""
    table = pd.DataFrame(index=methods, columns=targets, dtype=float)
    for target in targets:
        runs, truths = zip(*trials_of(target, trials, thinned), strict=True)
        for method in methods:
            models = fit_many(estimator_for(method), runs)
            table.loc[method, target] = np.mean(list(map(accuracy, models, runs, truths)))
    return table.assign(mean=table.mean(axis=1)).T


def synthetic(n_rows: int, width: int) -> tuple[Run, np.ndarray]:
    """Ten overlapping classes of rectified features, with three labels each."""
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=n_rows)
    latent = rng.standard_normal((10, 32))[y] * 0.6 + rng.standard_normal((n_rows, 32))
    X = latent @ rng.standard_normal((32, width)) + 3 * rng.standard_normal((n_rows, width))
    return Run(np.maximum(X, 0), np.where(draw_split(y, 3, 0).labelled, y, -1)), y


def measure(n_rows: int, width: int, exact: bool = False) -> dict[str, Any]:
    """Time one fit. The peak memory is that of the process so far, data included."""
    run, truth = synthetic(n_rows, width)
    start = time.process_time()
    model = GraphSelfTraining(exact_neighbors=exact).fit(run.X, run.y)
    return {
        "rows": n_rows,
        "width": width,
        "exact_neighbors": exact,
        "CPU seconds": time.process_time() - start,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
        "accuracy": accuracy(model, run, truth),
    }


def make_table(name: str, methods: list[str], trials: int) -> pd.DataFrame:
    if name == "speed":
        return pd.DataFrame([measure(1123, 4096), measure(5000, 512)])
    if name == "scale":
        return pd.DataFrame([measure(20_000, 256), measure(200_000, 256)])
    if name == "approximation":
        return pd.DataFrame([measure(30_000, 256, exact) for exact in (False, True)])
    if name == "ablation":
        methods, groups = [METHODS[0], *WITHOUT], ["development", "thinned", "features", "bundled"]
        means = {g: make_table(g, methods, trials).loc["mean"] for g in groups}
        return pd.DataFrame(means) - pd.DataFrame(means).iloc[0]
    return accuracy_table(TARGETS[name], methods, trials, thinned=name == "thinned")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)} (default: all)")
    parser.add_argument(
        "--methods", nargs="+", default=METHODS, help="config keys, poisson, logistic"
    )
    parser.add_argument("--trials", type=int, default=10)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"unknown table {', '.join(sorted(unknown))}")
    for name in arguments.tables or TABLES:
        table = make_table(name, arguments.methods, arguments.trials)
        print(f"\n{name}\n{table.round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main()
