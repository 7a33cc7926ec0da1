"""S-UAN's bound on the target risk over the common classes.

    target risk <= source risk + divergence / 2 + complexity + joint risk

The paper's two properties concern the complexity term. With the common and source classes
fixed, it grows with the target's classes until they are as many as the source's, and is flat
beyond (Property 1). It falls as the common classes grow, once there are e / 2 common rows
(Property 2). At the paper's sample size it exceeds 1, so only its shape can be compared with
experiments.

The ``paper`` form counts the common rows of the domain that has more of them. The deviation is
in fact governed by the domain that has fewer, which is the ``sound`` form. That keeps Property 2,
and swaps the two regimes of Property 1.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from shda.core.arrays import unit_rows
from shda.errors import InputError

Form = Literal["paper", "sound"]


@dataclass(frozen=True)
class Bound:
    """The bound for given numbers of common, source and target classes, taken as balanced.

    ``rows`` are drawn from each domain, and the bound holds with probability 1 - ``delta``.
    """

    n_common: int
    n_source: int
    n_target: int
    form: Form = "paper"
    rows: int = 36
    vc_dimension: int = 3
    delta: float = 0.05

    def __post_init__(self) -> None:
        if self.form not in ("paper", "sound"):
            raise InputError(f"form must be paper or sound, not {self.form!r}.")
        if not 0 <= self.n_common <= min(self.n_source, self.n_target):
            raise InputError("The common classes number from 0 to the smaller label set's size.")
        if min(self.n_source, self.n_target, self.rows, self.vc_dimension) < 1:
            raise InputError("n_source, n_target, rows and vc_dimension must be at least 1.")
        if not 0 < self.delta < 1:
            raise InputError(f"delta must be between 0 and 1, not {self.delta!r}.")

    @property
    def common_rows(self) -> float:
        """The sample size n in the complexity term."""
        choose = min if self.form == "paper" else max
        return self.rows * self.n_common / choose(self.n_source, self.n_target)

    @property
    def complexity(self) -> float:
        """4 sqrt((d ln 2n + ln(2 / delta)) / n). NaN below n = 1/2, as without a common class."""
        n = self.common_rows
        if 2 * n < 1:
            return math.nan
        return 4 * math.sqrt((self.vc_dimension * math.log(2 * n) + math.log(2 / self.delta)) / n)


def proxy_divergence(X_source: np.ndarray, X_target: np.ndarray) -> float:
    """Estimate the divergence as 2 (1 - 2 error), from a linear domain classifier's held-out error.

    Give the rows of common classes. Choosing them takes target labels, so this is a diagnostic.
    """
    if min(len(X_source), len(X_target)) < 2:
        return math.nan
    domain = np.repeat([0, 1], [len(X_source), len(X_target)])
    folds = StratifiedKFold(2, shuffle=True, random_state=0)
    X = unit_rows(np.vstack([X_source, X_target]))
    predicted = cross_val_predict(_linear_classifier(), X, domain, cv=folds)
    return max(0.0, 4 * float(balanced_accuracy_score(domain, predicted)) - 2)


def joint_risk(
    X_source: np.ndarray, y_source: np.ndarray, X_target: np.ndarray, y_target: np.ndarray
) -> float:
    """Estimate the least sum of both risks, by a linear classifier fitted on both domains' labels.

    Give the rows of common classes. This too is a diagnostic.
    """
    X, y = np.vstack([X_source, X_target]), np.concatenate([y_source, y_target])
    if min(len(y_source), len(y_target)) == 0:
        return math.nan
    if len(np.unique(y)) == 1:
        return 0.0
    X = unit_rows(X)
    wrong = _linear_classifier().fit(X, y).predict(X) != y
    return float(wrong[: len(y_source)].mean() + wrong[len(y_source) :].mean())


def _linear_classifier() -> LogisticRegression:
    return LogisticRegression(C=100, class_weight="balanced", max_iter=1000)
