"""What the held-out labels say: the accuracy, how far it carries, and the suspect labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binomtest, chisquare
from sklearn.metrics.pairwise import euclidean_distances

from shda.core.labels import UNLABELLED
from shda.labelling.labeller.members import Task
from shda.methods.graph_self_training.views import sample_rows

SHUFFLES = 200
MOST_TESTED = 200
UNUSUAL = 2.5
"""Standard deviations by which the labelled rows must stand out from random ones."""
FEWEST_FOR_INTERVAL = 10
LEAST_ODDS = 2
LABELS_PER_ALARM = 200

NOT_TYPICAL = (
    "No interval is given, because the labelled rows are not typical of the others, as happens "
    "when they were suggested. Label some rows drawn at random to get one."
)
OTHER_MIX = (
    "The labels do not seem to be a random sample, so the accuracy holds for rows with the same "
    "mix of classes. See the recall of each class."
)
PARTLY_SUGGESTED = "The interval is for the {:,} labels that were not suggested: {:.1%} right."
LONE = (
    "Labels that are alone in their class ({:,}) count as missed, since they hint at classes "
    "that have no label yet."
)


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


def validate(
    task: Task, held: np.ndarray, baselines: dict[str, np.ndarray], fair: np.ndarray, sample: Sample
) -> Validation:
    """Score the probabilities of ``task.held``. Only the ``fair`` rows enter the interval."""
    labelled = task.y != UNLABELLED
    checked = np.isin(np.arange(len(labelled)), task.held) & labelled
    # As Good and Turing saw, a random sample's lone labels stand for the classes that it missed.
    rows = labelled if sample.random else checked

    def hits(probabilities: np.ndarray) -> np.ndarray:
        right = np.zeros(len(rows), dtype=bool)
        right[task.held] = probabilities.argmax(axis=1) == task.y[task.held]
        return right[rows]

    truth, right = task.y[rows], hits(held)
    theirs = {name: hits(probabilities) for name, probabilities in baselines.items()}
    best = max(theirs, key=lambda name: theirs[name].sum())
    wins = right[right != theirs[best]]
    counts = np.bincount(task.y[checked], minlength=task.n_classes)
    interval, caveats = interval_of(right, fair[rows], sample)
    if lone := int(rows.sum() - checked.sum()):
        caveats.append(LONE.format(lone))
    return Validation(
        n_rows=len(truth),
        n_folds=len(task.folds),
        accuracy=float(right.mean()),
        interval=interval,
        caveat=" ".join(caveats),
        baselines={name: float(found.mean()) for name, found in theirs.items()},
        best_baseline=best,
        p_value=float(binomtest(int(wins.sum()), len(wins)).pvalue) if len(wins) else 1.0,
        majority_share=float(np.bincount(truth).max() / len(truth)),
        recall=np.bincount(truth, right, task.n_classes) / np.where(counts > 0, counts, np.nan),
        held_out=counts,
    )


def interval_of(
    right: np.ndarray, fair: np.ndarray, sample: Sample
) -> tuple[tuple[float, float] | None, list[str]]:
    """The interval, if one can be trusted, and the caveats that go with it."""
    if not sample.typical or fair.sum() < min(FEWEST_FOR_INTERVAL, len(fair)):
        return None, [NOT_TYPICAL]
    low, high = binomtest(int(right[fair].sum()), int(fair.sum())).proportion_ci(method="wilson")
    caveats = [] if sample.random else [OTHER_MIX]
    if not fair.all():
        caveats.append(PARTLY_SUGGESTED.format(fair.sum(), right[fair].mean()))
    return (float(low), float(high)), caveats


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
