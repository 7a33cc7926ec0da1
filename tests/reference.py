"""The public benchmark data (SHDA_DATA) and the authors' results (SHDA_REFERENCE)."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from shda.core.problem import Run
from shda.data.readers import read_domain
from shda.data.splits import draw_split

TASKS = [
    ("caltech_surf", "webcam_decaf6"),
    ("amazon200_decaf6l2", "webcam_surf"),
    ("webcam_surf", "dslr_decaf6"),
]
CATALOGUE = Path(__file__).parents[1] / "config" / "datasets.yaml"
UNPUBLISHED = {"caltech_resnet50": {"file": "caltech10_resnet50.npz"}}
"""Features that only the benchmarks use."""


@cache
def catalogue() -> dict[str, dict]:
    return yaml.safe_load(CATALOGUE.read_text(encoding="utf-8"))["datasets"] | UNPUBLISHED


@cache
def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return all rows and raw features of a dataset, with classes from 0."""
    entry = catalogue()[name]
    options = {key: entry[key] for key in ("features", "labels", "cell") if key in entry}
    domain = read_domain(
        Path(os.environ["SHDA_DATA"], entry.get("ready", entry["file"])), **options
    )
    return np.ascontiguousarray(domain.X, dtype=np.float32), domain.y


def runs(source: str | None, target: str, trials: int = 5) -> list[Run]:
    """The reference splits: 3 labels per class (Reuters: 5), with trial t seeded by t."""
    X, y = load(target)
    per_class = catalogue()[target].get("labelled", 3)
    X_source, y_source = load(source) if source else (None, None)
    return [
        Run(X, np.where(draw_split(y, per_class, trial).labelled, y, -1), X_source, y_source, trial)
        for trial in range(trials)
    ]


def accuracies(models: list, fitted_on: list[Run], target: str) -> np.ndarray:
    """Each model's accuracy, in percent, on its run's unlabelled rows."""
    truth = load(target)[1]
    return np.array(
        [
            100 * (model.transduction_ == truth)[run.y == -1].mean()
            for model, run in zip(models, fitted_on, strict=True)
        ]
    )


def authors_accuracies(method: str, source: str | None, target: str) -> np.ndarray:
    """The accuracy of the authors' program in each trial that was measured."""
    table = pd.read_csv(Path(os.environ["SHDA_REFERENCE"]) / "runs.csv")
    table = table[(table.method == method) & (table.target == target)]
    return table[table.source == source].accuracy.values if source else table.accuracy.values


def agreement(method: str, source: str, target: str, models: list, fitted_on: list[Run]) -> float:
    """The percentage of unlabelled rows on which our labels equal the authors'."""
    theirs = np.load(Path(os.environ["SHDA_REFERENCE"]) / "predictions.npz")
    same = [
        model.transduction_[run.y == -1] == theirs[f"{method}__{source}__{target}__{trial}"]
        for trial, (model, run) in enumerate(zip(models, fitted_on, strict=True))
    ]
    return 100 * float(np.mean(same))
