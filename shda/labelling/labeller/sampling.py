"""Whether the labelled rows stand for the others, and the interval that follows from that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import chisquare
from sklearn.metrics.pairwise import euclidean_distances

from shda.core.arrays import sample_rows
from shda.core.labels import UNLABELLED
from shda.labelling.labeller.members import Task

SHUFFLES = 200
MOST_TESTED = 200
UNUSUAL = 2.5
"""Standard deviations by which the labelled rows must stand out from random ones."""
FEWEST_FOR_INTERVAL = 10
Z = 1.96

NOT_TYPICAL = (
    "No interval is given, because the labelled rows are not typical of the others, as happens "
    "when they were suggested. Label some rows drawn at random to get one."
)
PARTLY_SUGGESTED = "The interval rests on the {:,} labels that were not suggested."
OTHER_MIX = (
    "The labels do not seem to be a random sample, so the interval weighs each class by its "
    "predicted share of the rows."
)
LONE = "Its lower end allows for errors in the classes that have one label, or none yet."


@dataclass(frozen=True)
class Interval:
    ends: tuple[float, float] | None
    caveat: str


@dataclass(frozen=True)
class Sample:
    """Whether labelled rows are ``typical`` of their classes, and ``random`` in their mix too."""

    typical: bool
    random: bool


def judge_sample(task: Task, points: np.ndarray, held: np.ndarray, rows: np.ndarray) -> Sample:
    """Test whether the labelled ``rows``, a mask, differ from unlabelled ones drawn at random.

    ``held`` has the probabilities of ``task.held``, none of which saw the row's own label.
    Suggested rows cover the table better than chance, or are harder. Rows from the top of a
    sorted file cover it worse.
    """
    counts = np.bincount(task.y[rows], minlength=task.n_classes)
    even = not rows.any() or chisquare(counts).pvalue > 0.95
    ours = sample_rows(np.flatnonzero(rows[task.held]), MOST_TESTED)
    theirs = np.flatnonzero(task.y[task.held] == UNLABELLED)
    if not len(ours) or len(theirs) < 2:
        return Sample(typical=True, random=not even)
    both = np.r_[ours, theirs]
    probabilities, distances = held[both], euclidean_distances(points[task.held[both]])
    distances = distances.astype(np.float32)
    classes, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    overall = probabilities.mean(axis=0)
    deviations = (probabilities - overall) / np.sqrt(overall + 1e-6)
    rng, by_class = np.random.default_rng(task.seed), classes.argsort(kind="stable")

    def alike() -> np.ndarray:
        """As many rows of each predicted class as are labelled."""
        return np.lexsort((rng.random(len(both)), classes))[by_class < len(ours)]

    def scores(statistic: Any, draw: Any) -> np.ndarray:
        """By how many standard deviations the labelled rows differ from drawn ones."""
        chance = np.array([statistic(draw()) for _ in range(SHUFFLES)])
        gap = statistic(np.arange(len(ours))) - chance.mean(axis=0)
        return gap / (chance.std(axis=0) + 1e-6)

    def cover_and_ease(chosen: np.ndarray) -> np.ndarray:
        return np.array([distances[chosen].min(axis=0).mean(), confidence[chosen].mean()])

    def skew(chosen: np.ndarray) -> float:
        return float(np.linalg.norm(deviations[chosen].mean(axis=0)))

    cover, ease = scores(cover_and_ease, alike)
    mix = scores(skew, lambda: rng.permutation(len(both))[: len(ours)])
    typical = bool(max(abs(cover), abs(ease)) < UNUSUAL)
    return Sample(typical, bool(typical and not even and mix < UNUSUAL))


def find_interval(
    task: Task, held: np.ndarray, fair: np.ndarray, sample: Sample, shares: np.ndarray
) -> Interval:
    """The accuracy that the ``fair`` labels imply for rows with these class ``shares``."""
    checked = fair[task.held]
    truth = task.y[task.held][checked]
    right = held[checked].argmax(axis=1) == truth
    n_labels = int((task.y[task.held] != UNLABELLED).sum())
    if not sample.typical or len(truth) < min(FEWEST_FOR_INTERVAL, n_labels):
        return Interval(None, NOT_TYPICAL)
    counts = np.bincount(truth, minlength=task.n_classes)
    if sample.random:
        # As Good and Turing saw, a sample's lone labels stand for the classes that it missed.
        weights, unchecked = np.ones(len(truth)), 1 - len(truth) / fair.sum()
    else:
        weights, unchecked = (shares[truth] + 1e-9) / counts[truth], shares[counts == 0].sum()
    # Uneven weights are worth as much as this many equal ones, after Kish.
    size = weights.sum() ** 2 / (weights @ weights)
    low, high = wilson(float(np.average(right, weights=weights)), size)
    caveats = [
        (PARTLY_SUGGESTED.format(fair.sum()), len(truth) < n_labels),
        (OTHER_MIX, not sample.random),
        (LONE, unchecked > 0),
    ]
    ends = float(low * (1 - unchecked)), high
    return Interval(ends, " ".join(text for text, applies in caveats if applies))


def wilson(share: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval. scipy's takes only whole numbers."""
    middle = share * size + Z**2 / 2
    half = Z * np.sqrt(share * (1 - share) * size + Z**2 / 4)
    low, high = np.clip(np.array([middle - half, middle + half]) / (size + Z**2), 0, 1).tolist()
    return low, high
