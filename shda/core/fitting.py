"""Fitting any estimator, ours or a user's, on many runs, and reading its labels."""

from collections.abc import Iterable
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import clone

from shda.core.labels import UNLABELLED
from shda.core.problem import Run
from shda.errors import InputError


def fit_many(estimator: Any, runs: Iterable[Run]) -> list[Any]:
    """Return a fitted copy of ``estimator`` for each run.

    Built-in methods stack the runs or share work between those that hold the same array
    objects. Any other estimator needs only ``fit``, and gets the source if ``fit`` takes one.
    """
    runs = list(runs)
    models = [clone(estimator, safe=False) for _ in runs]
    for model, run in zip(models, runs, strict=True):
        if run.random_state is not None and hasattr(model, "random_state"):
            model.random_state = run.random_state
    # A subclass with a fit of its own must not be fitted behind its back.
    owner = next((base for base in type(estimator).__mro__ if "fit" in vars(base)), object)
    if runs and "_fit_runs" in vars(owner):
        estimator._fit_runs(models, runs)
        return models
    for model, run in zip(models, runs, strict=True):
        given = run.X_source is not None and takes_source(model)
        source = {"X_source": run.X_source, "y_source": run.y_source} if given else {}
        model.fit(run.X, *([] if run.y is None else [run.y]), **source)
    return models


def takes_source(estimator: Any) -> bool:
    parameters = signature(estimator.fit).parameters.values()
    return any(one.name == "X_source" or one.kind is one.VAR_KEYWORD for one in parameters)


def predictions(model: Any, X: Any, n_classes: int) -> np.ndarray:
    """The class index that a fitted model gives each row of the ``X`` that it was fitted on."""
    name = type(model).__name__
    if UNLABELLED in list(getattr(model, "classes_", [])):
        raise InputError(
            f"{name} learnt -1 as a class. It must be semi-supervised: y == -1 marks an "
            "unlabelled row."
        )
    labels = np.asarray(getattr(model, "transduction_", UNLABELLED))
    if (labels == UNLABELLED).any() and hasattr(model, "predict"):
        labels = np.asarray(model.predict(X))
    if labels.shape != X.shape[:1] or not np.isin(labels, np.arange(n_classes)).all():
        raise InputError(
            f"{name} must give each row of X one of y's classes, in `transduction_` or by "
            "`predict`."
        )
    return labels.astype(np.int64)
