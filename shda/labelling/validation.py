"""Cross-validation on the labelled rows, beside SVMt on the same folds."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from shda.core.labels import UNLABELLED
from shda.methods.svmt import SVMt

MAX_FOLDS = 5
ENOUGH_ROWS = 500
# LIBSVM's time grows with the square of the rows, and of the classes.
BASELINE_ROWS = 2000
BASELINE_CLASSES = 200


@dataclass(frozen=True)
class Validation:
    """Whether the method, and SVMt if it was run, got each held-out row right."""

    correct: np.ndarray
    baseline_correct: np.ndarray | None
    n_fits: int
    baseline_sampled: bool = False

    def p_value(self) -> float:
        """The exact McNemar test of the method against SVMt."""
        differs = self.correct != self.baseline_correct
        if not differs.any():
            return 1.0
        return float(binomtest(int(self.correct[differs].sum()), int(differs.sum())).pvalue)


def interval(correct: np.ndarray) -> tuple[float, float]:
    """The 95% Wilson interval of an accuracy. Each row counts once."""
    low, high = binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
    return float(low), float(high)


def draw_folds(y: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Return disjoint sets of labelled rows to hold out. Each leaves a label of every class.

    Every class is dealt out from the first fold on, so that classes with equally many labels
    stay equal in each fit: an SVM on few rows leans hard towards a class with one label more.
    """
    members = [rng.permutation(np.flatnonzero(y == c)) for c in range(y.max() + 1)]
    members = [rows for rows in members if len(rows) > 1]
    folds: list[np.ndarray] = []
    for fold in range(min(MAX_FOLDS, max(map(len, members), default=0))):
        if sum(map(len, folds)) < ENOUGH_ROWS:
            folds.append(np.concatenate([rows[fold::MAX_FOLDS] for rows in members]))
    return folds


def without(y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    hidden = y.copy()
    hidden[rows] = UNLABELLED
    return hidden


def validate(
    X: np.ndarray,
    y: np.ndarray,
    folds: list[np.ndarray],
    predictions: list[np.ndarray],
    rng: np.random.Generator,
    *,
    compare: bool,
) -> Validation:
    """Score the predictions made without each fold's labels, and SVMt's if ``compare``."""
    correct = np.concatenate([p[f] == y[f] for p, f in zip(predictions, folds, strict=True)])
    if not compare or y.max() >= BASELINE_CLASSES:
        return Validation(correct, None, len(folds))
    baseline, sampled = [], False
    for fold in folds:
        rows = np.flatnonzero(without(y, fold) != UNLABELLED)
        if len(rows) > BASELINE_ROWS:
            rows, sampled = _sample(rows, y, rng), True
        model = SVMt().fit(X[rows], y[rows])
        baseline.append(model.predict(X[fold]) == y[fold])
    return Validation(correct, np.concatenate(baseline), len(folds), sampled)


def _sample(rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw ``BASELINE_ROWS`` rows, among them one of every class."""
    rows = rng.permutation(rows)
    firsts = np.unique(y[rows], return_index=True)[1]
    return np.concatenate([rows[firsts], np.delete(rows, firsts)])[:BASELINE_ROWS]
