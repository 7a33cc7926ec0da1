"""The rule for shifted domains: unknown is far from every source class's mean."""

import numpy as np
from scipy import sparse

from shda.core.arrays import class_sums, unit_rows
from shda.universal.open_prototypes.constants import Constants
from shda.universal.open_prototypes.graph import Graph
from shda.universal.open_prototypes.space import class_means, second_moment, whitener

# The level of known rows is read this high up, so that it holds when most rows are unknown.
TOP_QUANTILE = 0.95


class PrototypeRule:
    """Judges a row, averaged with its neighbours in the target, by the nearest class mean."""

    def __init__(
        self,
        target: np.ndarray,
        source: np.ndarray,
        y: np.ndarray,
        neighbours: int,
        smoothing: float,
        constants: Constants,
    ) -> None:
        self.smoothing = smoothing
        self.whitener = _class_whitener(target, source, y, constants)
        source = unit_rows(source @ self.whitener)
        own = _held_out_cosines(source, y)
        self.prototypes = prototypes(source, y, own.clip(constants.least_cosine), constants)
        target = unit_rows(target @ self.whitener)
        self.graph = graph = Graph(target, neighbours, constants.prototype_power)
        self.smoothed = graph.smooth(graph.rows, smoothing)
        second, best = np.sort(self._products(self.smoothed))[:, -2:].T
        self.scores = graph.smooth(best, smoothing)
        self.fitted = self._judge(graph.rows, graph.own_shares)
        self.threshold = rejection_threshold(self.scores, second.mean(), own, constants)

    def judge(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's class and score."""
        rows = unit_rows(rows @ self.whitener)
        return self._judge(rows, self.graph.shares(rows))

    def _judge(self, rows: np.ndarray, shares: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        own, others = 1 - self.smoothing, self.smoothing * shares
        products = self._products(own * rows + others @ self.smoothed)
        return products.argmax(axis=1), own * products.max(axis=1) + others @ self.scores

    def _products(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(rows) @ self.prototypes.T


def prototypes(
    rows: np.ndarray, y: np.ndarray, cosines: np.ndarray, constants: Constants
) -> np.ndarray:
    """A vector for each class, given each row's cosine with the rest of its class.

    A plain mean would favour a class's commonest look, and tight classes over loose ones.
    """
    tightness = class_means(cosines[:, None], y)
    directions = unit_rows(class_sums(rows, y, len(tightness), cosines**-constants.rare_power))
    return directions * (tightness.mean() / tightness) ** constants.loose_power


def rejection_threshold(
    scores: np.ndarray, wrong: float, source: np.ndarray, constants: Constants
) -> float:
    """Cut the target's ``scores``, more boldly the more of them are in doubt.

    ``wrong`` is how rows score in a class that is not theirs, and ``source`` holds the source
    rows' cosines with their own class.
    """
    known = max(np.quantile(scores, TOP_QUANTILE), source.mean())
    doubtful = np.mean(scores < constants.doubt * known)
    share = np.interp(doubtful, [0, constants.evidence], [constants.cautious, constants.bold])
    return float(min(wrong + share * (known - wrong), np.quantile(source, constants.source_loss)))


def _class_whitener(
    target: np.ndarray, source: np.ndarray, y: np.ndarray, constants: Constants
) -> np.ndarray:
    """Shrinks the directions in which a class varies, and the shift between the domains."""
    means = class_means(source, y)
    noise = second_moment(source - means[y])
    # This sets alike classes apart. Among few, each class's direction is too large a part of it.
    weight = min(constants.total_weight * len(means), 1)
    noise += weight * (second_moment(target) + second_moment(source))
    noise += max(noise.diagonal().mean(), 1e-6) * np.eye(len(noise))
    cosines = target @ unit_rows(means).T
    codes, best = cosines.argmax(axis=1), cosines.max(axis=1)
    if len(codes) ** 2 / np.square(np.bincount(codes)).sum() >= constants.many_classes:
        shift = target.mean(axis=0) - source.mean(axis=0)
    else:
        # Among few classes, the means differ most by the classes that one domain lacks.
        shift = (target - means[codes])[best >= np.median(best)].mean(axis=0)
    return whitener(noise + constants.shift_weight * np.outer(shift, shift))


def _held_out_cosines(rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's cosine with the mean of the other rows of its class, or 1 if there are none."""
    counts = np.bincount(y).astype(np.float32)[y, None]
    others = counts * class_means(rows, y)[y] - (counts > 1) * rows
    return np.einsum("ij,ij->i", rows, unit_rows(others))
