"""Intervals, tests and corrections for values measured on repeated splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from shda.errors import InputError

CONFIDENCE = 0.95

# Accuracies are counts, so a few paired differences can tie by chance, and a t test would read the
# tie as certainty. No paired deviation is taken to be below one row in a thousand.
MIN_DEVIATION = 0.1


class Verdict(StrEnum):
    EQUIVALENT = "equivalent"
    DIFFERENT = "different"
    BETTER = "better"
    WORSE = "worse"
    INCONCLUSIVE = "inconclusive"
    FAILED = "failed"
    """No test: every pair holds a run that failed."""
    SHORTENED = "shortened"
    """No test: a network ran fewer steps than in its paper."""


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error and degrees of freedom, both NaN after a single trial."""

    mean: float
    error: float
    freedom: float

    def reach(self, tail: float) -> float:
        """The distance from the mean to the one-sided bound that errs at the rate ``tail``."""
        return float(-stdtrit(self.freedom, tail) * self.error)

    def interval(self) -> tuple[float, float]:
        reach = self.reach((1 - CONFIDENCE) / 2)
        return self.mean - reach, self.mean + reach

    def p_beyond(self, margin: float = 0.0) -> float:
        """The two-sided p-value against the hypothesis that the true mean is within ±margin."""
        return float(np.minimum(1, 2 * stdtr(self.freedom, (margin - abs(self.mean)) / self.error)))

    def p_within(self, margin: float) -> float:
        """The p-value of two one-sided tests against a true mean outside ±margin."""
        return float(stdtr(self.freedom, (abs(self.mean) - margin) / self.error))


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 0.5:
        raise InputError(f"The error rate alpha must lie between 0 and 0.5, not {alpha}.")


def split_means(
    differences: np.ndarray, splits: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each split's defined differences, and that split's target."""
    kept = np.isfinite(differences)
    _, first, split = np.unique(splits[kept], return_index=True, return_inverse=True)
    return np.bincount(split, differences[kept]) / np.bincount(split), targets[kept][first]


def paired_estimate(differences: ArrayLike, targets: ArrayLike | None = None) -> Estimate:
    """Estimate the mean of paired differences, given one value for each split.

    Targets are fixed strata of equal weight: only the variation between the splits of one target
    counts as error, with Welch and Satterthwaite's degrees of freedom.
    """
    values = np.asarray(differences, dtype=float)
    strata = np.zeros(len(values)) if targets is None else np.asarray(targets)
    groups = [values[strata == target] for target in pd.unique(strata)]
    mean = float(np.mean([group.mean() for group in groups]))
    counts = np.array([len(group) for group in groups])
    if counts.min() < 2:
        return Estimate(mean, np.nan, np.nan)
    variances = np.maximum([group.var(ddof=1) for group in groups], MIN_DEVIATION**2) / counts
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return Estimate(mean, float(np.sqrt(variances.sum()) / len(groups)), float(freedom))


def intervals(table: pd.DataFrame, by: Sequence[str], column: str) -> pd.DataFrame:
    """Each group's ``trials``, ``mean`` and t interval (``low``, ``high``), in the order met."""
    groups = table.groupby(list(by), sort=False, dropna=False)[column]
    result = groups.agg(trials="count", mean="mean", error="sem").reset_index()
    reach = stdtrit(result["trials"] - 1, (1 + CONFIDENCE) / 2) * result.pop("error")
    return result.assign(low=result["mean"] - reach, high=result["mean"] + reach)


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjusted p-values. An undefined test stays undefined and is not counted."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def holm_margins(estimates: Sequence[Estimate], alpha: float) -> np.ndarray:
    """For each estimate, the smallest margin at which Holm's procedure finds it equivalent."""
    margins = np.full(len(estimates), np.nan)
    waiting = {i: estimate for i, estimate in enumerate(estimates) if np.isfinite(estimate.error)}
    reached = 0.0
    while waiting:
        bounds = {i: abs(e.mean) + e.reach(alpha / len(waiting)) for i, e in waiting.items()}
        first = min(bounds, key=bounds.__getitem__)
        margins[first] = reached = max(reached, bounds[first])
        del waiting[first]
    return margins
