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
ERROR_RATE = 0.05
"""The share of given labels that is expected to be wrong."""

SUGGESTED = (
    "No interval is given, because the labelled rows are not typical of the others, as happens "
    "when they were suggested. Label some rows drawn at random to get one."
)
UNEVEN = (
    "The labels do not seem to be a random sample, so the accuracy holds for rows with the same "
    "mix of classes. See the recall of each class."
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
    rng, by_class = np.random.default_rng(task.seed), classes.argsort(kind="stable")

    def alike() -> np.ndarray:
        """As many rows of each predicted class as are labelled."""
        return np.lexsort((rng.random(len(both)), classes))[by_class < len(ours)]

    def scores(statistic: Any, draw: Any) -> np.ndarray:
        chance = np.array([statistic(draw()) for _ in range(SHUFFLES)])
        gap = statistic(np.arange(len(ours))) - chance.mean(axis=0)
        return gap / (chance.std(axis=0) + 1e-6)

    cover, ease = scores(
        lambda r: np.array([distances[r].min(axis=0).mean(), confidence[r].mean()]), alike
    )
    overall = probabilities.mean(axis=0)
    mix = scores(
        lambda r: np.linalg.norm(
            (probabilities[r].mean(axis=0) - overall) / overall.clip(1e-6) ** 0.5
        ),
        lambda: rng.permutation(len(both))[: len(ours)],
    )
    typical = bool(max(abs(cover), abs(ease)) < UNUSUAL)
    return Sample(typical, bool(typical and not even and mix < UNUSUAL))


def validate(
    task: Task, held: np.ndarray, baselines: dict[str, np.ndarray], fair: np.ndarray, sample: Sample
) -> Validation:
    """Score the probabilities of ``task.held``. Only the ``fair`` rows enter the interval."""
    known = task.y[task.held] != UNLABELLED
    truth, fair = task.y[task.held][known], fair[task.held][known]
    right = held[known].argmax(axis=1) == truth
    theirs = {name: p[known].argmax(axis=1) == truth for name, p in baselines.items()}
    best = max(theirs, key=lambda name: theirs[name].sum())
    differs = right != theirs[best]
    counts = np.bincount(truth, minlength=task.n_classes)

    interval, caveats = None, [SUGGESTED]
    if sample.typical and fair.sum() >= min(FEWEST_FOR_INTERVAL, len(fair)):
        low, high = binomtest(int(right[fair].sum()), int(fair.sum())).proportion_ci(
            method="wilson"
        )
        interval, caveats = (float(low), float(high)), [] if sample.random else [UNEVEN]
        if not fair.all():
            caveats.append(
                f"The interval is that of the {fair.sum():,} rows that were not suggested, of "
                f"which {right[fair].mean():.1%} were right."
            )
    return Validation(
        n_rows=len(truth),
        n_folds=len(task.folds),
        accuracy=float(right.mean()),
        interval=interval,
        caveat=" ".join(caveats),
        baselines={name: float(found.mean()) for name, found in theirs.items()},
        best_baseline=best,
        p_value=float(binomtest(int(right[differs].sum()), int(differs.sum())).pvalue)
        if differs.any()
        else 1.0,
        majority_share=float(counts.max() / len(truth)),
        recall=np.bincount(truth, right, task.n_classes) / np.where(counts > 0, counts, np.nan),
        held_out=counts,
    )


def find_suspects(task: Task, held: np.ndarray, classes: np.ndarray) -> list[Suspect]:
    """The labels that are more probably a slip than right, given the fits that did not see them."""
    known = task.y[task.held] != UNLABELLED
    rows, probabilities = task.held[known], held[known]
    own = probabilities[np.arange(len(rows)), task.y[rows]]
    odds = ERROR_RATE * probabilities.max(axis=1) / ((1 - ERROR_RATE) * own + 1e-12)
    likely = classes[probabilities.argmax(axis=1)].tolist()
    return [Suspect(int(rows[i]), likely[i]) for i in np.argsort(-odds) if odds[i] > 1]
