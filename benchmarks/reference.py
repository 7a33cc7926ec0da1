"""The public benchmark data (SHDA_DATA) and the authors' results (SHDA_REFERENCE)."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

from shda.core.problem import Run
from shda.data.splits import draw_split

TASKS = [
    ("caltech_surf", "webcam_decaf6"),
    ("amazon200_decaf6l2", "webcam_surf"),
    ("webcam_surf", "dslr_decaf6"),
]
MAT_FILES = {
    "amazon_surf": ("amazon_SURF_L10.mat", "fts", "labels"),
    "caltech_surf": ("Caltech10_SURF_L10.mat", "fts", "labels"),
    "webcam_surf": ("webcam_SURF_L10.mat", "fts", "labels"),
    "dslr_surf": ("dslr_SURF_L10.mat", "fts", "labels"),
    "webcam_decaf6": ("webcam_decaf.mat", "feas", "labels"),
    "dslr_decaf6": ("dslr_decaf.mat", "feas", "labels"),
    "amazon200_decaf6l2": ("amazon_DeCAF_dslr_SURF.mat", "S", "S_Label"),
    "nuswide_text": ("NUSTAG_HIST.mat", "data", "label"),
}
LANGUAGES = ["en", "fr", "gr", "it", "sp"]


@cache
def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return all rows and raw features of a domain, with classes from 0."""
    folder = Path(os.environ["SHDA_DATA"])
    if name in MAT_FILES:
        file, features, labels = MAT_FILES[name]
        content = loadmat(folder / file)
        X, y = content[features], content[labels].ravel()
        X = X if len(X) == len(y) else X.T
    elif name.startswith("reuters1200_"):
        content = loadmat(folder / "Reuters-1200.mat")
        X, y = content["X"].ravel()[LANGUAGES.index(name[-2:])], content["y"].ravel()
    else:
        stem = "caltech10" if name == "caltech_resnet50" else name
        content = np.load(folder / f"{stem}_resnet50.npz")
        X, y = content["X"], content["y"]
    return np.ascontiguousarray(X, dtype=np.float32), np.unique(y, return_inverse=True)[1]


def runs(source: str | None, target: str, trials: int = 5) -> list[Run]:
    """The reference splits: 3 labels per class (Reuters: 5), with trial t seeded by t."""
    X, y = load(target)
    per_class = 5 if target.startswith("reuters") else 3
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
