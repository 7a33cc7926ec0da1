"""Accuracy and speed of GraphSelfTraining: ``python -m benchmarks.labelling [TABLE ...]``.

The accuracy tables need SHDA_DATA. The method ``poisson`` needs ``pip install graphlearning``.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors

from shda import GraphSelfTraining, Run, fit_many
from shda.core.arrays import unit_rows
from shda.data.splits import draw_split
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
HELD_OUT = ["dslr_surf", "office31_dslr", "reuters1200_en", "reuters1200_fr"]
METHODS = ["graph_self_training", "svmt", "label_spreading", "poisson"]
TABLES = ["development", "digits", "thinned", "held-out", "speed", "scale", "approximation"]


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


def trials_of(target: str, trials: int, thinned: bool) -> Iterator[tuple[Run, np.ndarray]]:
    """Yield each trial's run and true classes, on the splits of the reference."""
    X, y = load_digits(return_X_y=True) if target == "digits" else reference.load(target)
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
            estimator = Poisson() if method == "poisson" else find_method(method).load()()
            models = fit_many(estimator, runs)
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
    targets = {"digits": ["digits"], "held-out": HELD_OUT}.get(name, DEVELOPMENT)
    return accuracy_table(targets, methods, trials, thinned=name == "thinned")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)} (default: all)")
    parser.add_argument("--methods", nargs="+", default=METHODS, help="config keys, or poisson")
    parser.add_argument("--trials", type=int, default=10)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"unknown table {', '.join(sorted(unknown))}")
    for name in arguments.tables or TABLES:
        table = make_table(name, arguments.methods, arguments.trials)
        print(f"\n{name}\n{table.round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main()
