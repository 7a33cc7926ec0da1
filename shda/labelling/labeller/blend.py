"""One answer from several opinions: the class shares, the weights, and the confidence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from shda.core.arrays import sample_rows
from shda.core.labels import UNLABELLED
from shda.labelling.labeller.members import Opinion, Task
from shda.methods.graph_self_training import best_factor
from shda.methods.graph_self_training.propagation import size_factors

PRIOR_LABELS = 10
"""The weights start out equal, as firmly as if this many labels had said so."""
SHARE_STEPS = 2
PULL = 0.7
"""How far the graph's class sizes move towards the shares."""
MOST_ROWS = 5000


@dataclass(frozen=True)
class Blend:
    """A weighted mean of the members' probabilities, after a factor for each member and class."""

    factors: np.ndarray
    weights: np.ndarray
    sharpness: float

    def __call__(self, probabilities: list[np.ndarray]) -> np.ndarray:
        parts = zip(self.weights, probabilities, self.factors, strict=True)
        mean = sum(weight * normalise(p * factors) for weight, p, factors in parts)
        return softmax(self.sharpness * np.log(mean + 1e-6), axis=1)


def fit_blend(task: Task, opinions: list[Opinion], random: bool) -> tuple[Blend, np.ndarray]:
    """Blend the graph, which comes first, with supervised opinions. Also blend the held rows.

    The weights for each fold's rows come from the other folds, which keeps the validation fair.
    """
    counts = np.bincount(task.y[task.y != UNLABELLED])
    given = counts / counts.sum()
    graph, *others = (sample_rows(opinion.rows, MOST_ROWS) for opinion in opinions)
    shares = normalise(counts + 1.0) if random else estimate_shares(np.mean(others, axis=0), given)
    prior = np.ones_like(given) if random else shares / given
    factors = np.array([size_factors(graph, shares, PULL, steps=20), *[prior] * len(others)])

    held = np.array([normalise(o.held * f) for o, f in zip(opinions, factors, strict=True)])
    truth = task.y[task.held]
    known = truth != UNLABELLED
    likelihoods = held[:, np.arange(len(truth)), truth]
    fold_of = np.repeat(np.arange(len(task.folds)), list(map(len, task.folds)))
    mean = np.empty(held.shape[1:])
    for fold in range(len(task.folds)):
        weights = weigh(likelihoods[:, known & (fold_of != fold)])
        mean[fold_of == fold] = np.tensordot(weights, held[:, fold_of == fold], 1)
    logits, checks = np.log(mean + 1e-6), sample_rows(np.flatnonzero(known), MOST_ROWS)
    blend = Blend(factors, weigh(likelihoods[:, known]), best_factor(logits[checks], truth[checks]))
    return blend, softmax(blend.sharpness * logits, axis=1)


def weigh(likelihoods: np.ndarray) -> np.ndarray:
    """The likeliest weights of a mixture, given each member's probability for each held label."""
    n_members = len(likelihoods)
    weights = np.full(n_members, 1 / n_members)
    for _ in range(50):
        credit = normalise(weights * (likelihoods.T + 1e-6)).sum(axis=0)
        weights = normalise(credit + PRIOR_LABELS / n_members)
    return weights


def estimate_shares(probabilities: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The classes' shares of the rows, from a model that learnt the ``given`` shares.

    These are the first steps of Saerens, Latinne and Decaestecker's EM. More would run away,
    since a model with few labels is too unsure.
    """
    shares = given
    for _ in range(SHARE_STEPS):
        shares = normalise(normalise(probabilities * shares / given).mean(axis=0) + 1e-3)
    return shares


def normalise(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)
