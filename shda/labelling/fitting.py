"""Fitting a method on all the labels, and once without each fold's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from shda.core.arrays import seed_from
from shda.core.fitting import fit_many
from shda.core.problem import Run
from shda.errors import InputError
from shda.labelling.validation import Validation, draw_folds, validate, without
from shda.methods.svmt import SVMt

MAX_DENSIFIED_CELLS = 100_000_000
REDUCED_WIDTH = 256


@dataclass(frozen=True)
class Fit:
    """A class index and a confidence for every row. The confidence is NaN if there is none."""

    predicted: np.ndarray
    confidence: np.ndarray
    has_probabilities: bool
    validation: Validation | None


def fit(estimator: Any, X: np.ndarray, y: np.ndarray, source: tuple[Any, Any], seed: int) -> Fit:
    """Predict and cross-validate in one ``fit_many``, so that the fits share their work."""
    rng = np.random.default_rng(seed_from(seed, "folds"))
    folds = draw_folds(y, rng)
    runs = [Run(X, known, *source, seed) for known in [y, *(without(y, f) for f in folds)]]
    models = fit_many(estimator, runs)
    predicted, *refits = (_predictions(model, X, y.max() + 1) for model in models)
    compare = type(estimator) is not SVMt
    validation = validate(X, y, folds, refits, rng, compare=compare) if folds else None
    probabilities = _probabilities(models[0], X)
    if probabilities is not None:
        confidence = probabilities[np.arange(len(X)), predicted]
    elif refits:
        confidence = np.mean([refit == predicted for refit in refits], axis=0)
    else:
        confidence = np.full(len(X), np.nan)
    return Fit(predicted, confidence, probabilities is not None, validation)


def dense_features(X: Any) -> tuple[np.ndarray, bool]:
    """Return the dense matrix that methods need, and whether it had to be reduced by an SVD."""
    if not sparse.issparse(X):
        return X, False
    used, indices = np.unique(X.indices, return_inverse=True)
    X = sparse.csr_array((X.data, indices, X.indptr), shape=(X.shape[0], max(len(used), 1)))
    if X.shape[0] * X.shape[1] <= MAX_DENSIFIED_CELLS or X.shape[1] <= REDUCED_WIDTH:
        return X.toarray(), False
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize

    svd = TruncatedSVD(REDUCED_WIDTH, n_iter=3, random_state=0)
    return svd.fit_transform(normalize(X).astype(np.float32)), True


def _predictions(model: Any, X: np.ndarray, n_classes: int) -> np.ndarray:
    name = type(model).__name__
    if not hasattr(model, "transduction_") and not hasattr(model, "predict"):
        raise InputError(f"{name} must set transduction_ in fit, or have a predict method.")
    labels = np.asarray(
        model.transduction_ if hasattr(model, "transduction_") else model.predict(X)
    )
    if labels.shape != (len(X),) or not np.isin(labels, np.arange(n_classes)).all():
        raise InputError(
            f"{name} did not give each row a known class. It must be semi-supervised: y == -1 "
            "marks an unlabelled row, and is not a class."
        )
    return labels.astype(np.int64)


def _probabilities(model: Any, X: np.ndarray) -> np.ndarray | None:
    # As in scikit-learn, label_distributions_ belongs to the fitted rows, as transduction_ does.
    if hasattr(model, "label_distributions_"):
        return np.asarray(model.label_distributions_)
    return np.asarray(model.predict_proba(X)) if hasattr(model, "predict_proba") else None
