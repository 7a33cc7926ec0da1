"""The opinion of a method that the user chose, whether semi-supervised or not."""

import warnings
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from shda.core.arrays import sample_rows
from shda.core.fitting import fit_many, predictions
from shda.core.labels import UNLABELLED
from shda.core.problem import Run
from shda.errors import InputError
from shda.labelling.labeller.members import Opinion, Task


class Chosen:
    """The user's fitted method. Without probabilities, its class gets 1 and the others 0."""

    def __init__(self, method: Any, n_classes: int) -> None:
        self.method, self.n_classes = method, n_classes
        self.sure = not hasattr(method, "predict_proba")

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if not self.sure:
            return np.nan_to_num(self.method.predict_proba(X), nan=1 / self.n_classes)
        if not hasattr(self.method, "predict"):
            raise InputError(f"{type(self.method).__name__} cannot label new rows.")
        return np.eye(self.n_classes)[np.asarray(self.method.predict(X), dtype=int)]

    def fitted_rows(self, X: np.ndarray) -> np.ndarray:
        """The same for the rows that a semi-supervised method was fitted on."""
        labels = np.eye(self.n_classes)[predictions(self.method, X, self.n_classes)]
        if hasattr(self.method, "label_distributions_"):
            return np.nan_to_num(self.method.label_distributions_, nan=1 / self.n_classes)
        # The method's own label wins, should its probabilities tie.
        return labels if self.sure else (1 - 1e-6) * self(X) + 1e-6 * labels


def chosen_opinion(method: Any, task: Task, source: tuple[Any, Any], ordinary: bool) -> Opinion:
    """Fit all folds in one ``fit_many``, so that they can share their work."""
    ys = [task.y, *map(task.without, task.folds)]
    if ordinary:
        runs = [
            Run(task.X[y != UNLABELLED], y[y != UNLABELLED], random_state=task.seed) for y in ys
        ]
    else:
        runs = [Run(task.X, y, *source, task.seed) for y in ys]
    try:
        model, *_ = fits = [Chosen(fit, task.n_classes) for fit in fit_many(method, runs)]
        rows, *by_fold = (fit(task.X) if ordinary else fit.fitted_rows(task.X) for fit in fits)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{type(method).__name__} failed on this table: {error}") from error
    held = task.join([p[fold] for p, fold in zip(by_fold, task.folds, strict=True)])
    if model.sure and not hasattr(model.method, "label_distributions_"):
        # The confidence is the share of the folds' fits that agree.
        agreement = (
            np.mean([(p * rows).sum(axis=1) for p in by_fold], axis=0) if by_fold else np.nan
        )
        return Opinion(rows, held, model, np.broadcast_to(agreement, len(rows)))
    return Opinion(rows, held, model)


def is_ordinary(method: Any, task: Task) -> bool:
    """Whether a classifier would take -1 for a class, as a trial on a few rows shows."""
    if "X_source" in signature(method.fit).parameters:
        return False
    rows = sample_rows(np.flatnonzero(task.y != UNLABELLED), 200)
    X, y = np.tile(task.X[rows], (2, 1)), np.r_[task.y[rows], np.full(len(rows), UNLABELLED)]
    trial = clone(method, safe=False)
    try:
        with warnings.catch_warnings(action="ignore"):
            trial.fit(X, y)
    except (TypeError, ValueError):
        # Some classifiers refuse a negative class.
        return hasattr(method, "__sklearn_tags__") and is_classifier(method)
    return UNLABELLED in list(getattr(trial, "classes_", []))
