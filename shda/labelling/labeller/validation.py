"""What the held-out labels say: the accuracy, and the labels that look wrong."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binomtest

from shda.core.labels import UNLABELLED
from shda.labelling.labeller.members import Task
from shda.labelling.labeller.sampling import Interval

LEAST_ODDS = 2
LABELS_PER_ALARM = 200


@dataclass(frozen=True)
class Validation:
    """Cross-validation on the labelled rows.

    Attributes
    ----------
    accuracy : float
        On the ``n_rows`` labels that were held out, in ``n_folds`` folds.
    interval : tuple of float, or None
        Wilson's 95% interval for the accuracy on the unlabelled rows. Suggested rows do not count.
    caveat : str
        What limits the interval, or why there is none. It may be empty.
    baselines : dict of str to float
        The accuracy of logistic regression and of a random forest, on the same folds.
    p_value : float
        McNemar's exact test against the ``best_baseline``.
    majority_share : float
        The accuracy of always giving the commonest label.
    recall, held_out : ndarray of shape (n_classes,)
        The share of each class's held-out labels that was found, and their count. A class's only
        label cannot be held out, and its recall is NaN.
    """

    n_rows: int
    n_folds: int
    accuracy: float
    interval: tuple[float, float] | None
    caveat: str
    baselines: dict[str, float]
    best_baseline: str
    p_value: float
    majority_share: float
    recall: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Suspect:
    """A ``row`` whose given label looks wrong, and the class that it is ``likely`` to have."""

    row: int
    likely: Any


def validate(
    task: Task, held: np.ndarray, baselines: dict[str, np.ndarray], interval: Interval
) -> Validation:
    """Score the probabilities of ``task.held``."""
    known = task.y[task.held] != UNLABELLED
    truth = task.y[task.held][known]
    right = held[known].argmax(axis=1) == truth
    theirs = {name: p[known].argmax(axis=1) == truth for name, p in baselines.items()}
    best = max(theirs, key=lambda name: theirs[name].sum())
    wins = right[right != theirs[best]]
    counts = np.bincount(truth, minlength=task.n_classes)
    return Validation(
        n_rows=len(truth),
        n_folds=len(task.folds),
        accuracy=float(right.mean()),
        interval=interval.ends,
        caveat=interval.caveat,
        baselines={name: float(found.mean()) for name, found in theirs.items()},
        best_baseline=best,
        p_value=float(binomtest(int(wins.sum()), len(wins)).pvalue) if len(wins) else 1.0,
        majority_share=float(counts.max() / len(truth)),
        recall=np.bincount(truth, right, task.n_classes) / np.where(counts > 0, counts, np.nan),
        held_out=counts,
    )


def find_suspects(task: Task, held: np.ndarray, classes: np.ndarray) -> list[Suspect]:
    """The labels against which the fits that did not see them give the highest odds.

    The list ends where right labels would, by those same fits, be expected to add a false alarm.
    So a model that is often wrong accuses few.
    """
    known = task.y[task.held] != UNLABELLED
    rows, probabilities = task.held[known], held[known].astype(float)
    odds = probabilities.max(axis=1, keepdims=True) / (probabilities + 1e-12)
    against = odds[np.arange(len(rows)), task.y[rows]]
    order = np.argsort(-odds, axis=None)
    expected = np.r_[0, probabilities.ravel()[order].cumsum()]
    alarms = expected[np.searchsorted(-odds.ravel()[order], -against, side="right")]
    named = (against > LEAST_ODDS) & (alarms <= max(1, len(rows) / LABELS_PER_ALARM))
    likely = classes[probabilities.argmax(axis=1)].tolist()
    return [Suspect(int(rows[i]), likely[i]) for i in np.argsort(-against) if named[i]]
