"""Metrics of universal adaptation, as fractions. One that a split does not define is NaN.

Classes are integers, and -1 is "unknown": in ``truth`` it marks a row of a target-private class,
and in ``predicted`` a rejected row.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from shda.core.labels import UNKNOWN
from shda.errors import InputError


class OpenSetMetrics(NamedTuple):
    """The metrics of one run."""

    accuracy: float
    """The mean recall over the common classes and "unknown", which counts as one class."""
    common_accuracy: float
    """The mean recall over the common classes, where a rejected row is wrong."""
    unknown_accuracy: float
    """The share of target-private rows that were rejected."""
    h_score: float
    """The harmonic mean of the common and the unknown accuracy."""
    auroc: float
    """The chance that a common row has a higher known-ness score than a private one."""
    closed_accuracy: float
    """The common accuracy without rejection."""
    rejected: float
    """The share of all rows that were rejected."""


def mark_unknown(y: ArrayLike, source_classes: ArrayLike) -> np.ndarray:
    """Return the target's classes, with -1 in place of those that the source lacks."""
    y = _classes(y, "y")
    return np.where(np.isin(y, source_classes), y, UNKNOWN)


def class_recalls(truth: ArrayLike, predicted: ArrayLike) -> dict[int, float]:
    """Return the recall of each class in ``truth``, -1 included."""
    truth, predicted = _classes(truth, "truth"), _classes(predicted, "predicted")
    _check_lengths(truth, predicted)
    classes, codes, counts = np.unique(truth, return_inverse=True, return_counts=True)
    recalls = np.bincount(codes, weights=truth == predicted) / counts
    return dict(zip(classes.tolist(), recalls.tolist(), strict=True))


def h_score(common_accuracy: float, unknown_accuracy: float) -> float:
    total = common_accuracy + unknown_accuracy
    return 2 * common_accuracy * unknown_accuracy / total if total != 0 else 0.0


def auroc(is_common: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a common row outscores a private one. A tie counts half."""
    is_common, scores = np.asarray(is_common, dtype=bool), np.asarray(scores)
    _check_lengths(is_common, scores)
    common, private = int(is_common.sum()), int((~is_common).sum())
    if common == 0 or private == 0:
        return math.nan
    wins = rankdata(scores)[is_common].sum(dtype=np.float64) - common * (common + 1) / 2
    return float(wins / (common * private))


def open_set_metrics(
    truth: ArrayLike,
    predicted: ArrayLike,
    scores: ArrayLike | None = None,
    predicted_known: ArrayLike | None = None,
) -> OpenSetMetrics:
    """Score the outputs of ``predict`` and, if given, ``score_samples`` and ``predict_known``."""
    recalls = class_recalls(truth, predicted)
    common, unknown = _common_mean(recalls), recalls.get(UNKNOWN, math.nan)
    closed = {} if predicted_known is None else class_recalls(truth, predicted_known)
    return OpenSetMetrics(
        accuracy=float(np.mean(list(recalls.values()))),
        common_accuracy=common,
        unknown_accuracy=unknown,
        h_score=h_score(common, unknown),
        auroc=math.nan if scores is None else auroc(np.asarray(truth) != UNKNOWN, scores),
        closed_accuracy=_common_mean(closed),
        rejected=float(np.mean(np.asarray(predicted) == UNKNOWN)),
    )


def _common_mean(recalls: dict[int, float]) -> float:
    common = [recall for label, recall in recalls.items() if label != UNKNOWN]
    return float(np.mean(common)) if common else math.nan


def _classes(values: ArrayLike, name: str) -> np.ndarray:
    values = np.asarray(values)
    if values.dtype.kind not in "iu" or values.size == 0:
        raise InputError(f"{name} must hold integer classes, with -1 for unknown.")
    return values.astype(np.int64)


def _check_lengths(first: np.ndarray, second: np.ndarray) -> None:
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(f"Expected one value for each row, not {first.shape} and {second.shape}.")
