"""How far apart rows are, whatever their labels: the rows to label, and those unlike any class."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from shda.core.arrays import sample_rows, unit_rows
from shda.core.neighbours import Index, nearest
from shda.methods.graph_self_training.tuning import Tuning
from shda.methods.graph_self_training.views import (
    NARROW,
    Embedding,
    Ranges,
    Scaling,
    View,
)

COMPONENTS = 64
MOST_CANDIDATES = 2000
SAME_ROW = 1e-5
"""Squared distances below this share of the variance are rounding."""


class Space:
    """The usual way to compare the rows of an encoded table."""

    def __init__(self, X: np.ndarray, plain: bool, wide: bool) -> None:
        ranges = Ranges(X)
        # The encoder has weighed the columns, and its marks are not counts.
        ranges.skewed &= plain
        view = ranges.default_view() if plain else View(equalise=False, angles=wide)
        self.plain, self.scaling = plain, Scaling(X, ranges, view, Tuning())
        self.embedding = Embedding(X, self.scaling, COMPONENTS)

    def linear_inputs(self, X: np.ndarray) -> np.ndarray:
        """The rows as a linear model with the usual penalty wants them."""
        if not self.plain:
            return X
        return unit_rows(self.scaling(X) - self.embedding.centre) * np.float32(NARROW**0.5)


def suggest(points: np.ndarray, labelled: np.ndarray, doubt: np.ndarray, count: int) -> np.ndarray:
    """Pick, one by one, the row whose label would bring the doubtful rows nearest to a label.

    This greedy cover favours the middle of a dense group that has no label yet, such as a new
    class, and passes over lone outliers and copies of rows that are labelled or picked.
    """
    rows = sample_rows(np.flatnonzero(~labelled), MOST_CANDIDATES)
    if not len(rows):
        return rows
    candidates = points[rows].astype(np.float64)
    squared = euclidean_distances(candidates, squared=True).astype(np.float32)
    weights = doubt[rows].astype(np.float32)
    if labelled.any():
        to_label = nearest(candidates, points[labelled], 1).squared[:, 0].astype(np.float32)
    else:
        to_label = squared.max(axis=1)
    tolerance = SAME_ROW * sample_rows(points, MOST_CANDIDATES).var(axis=0).sum()
    picks: list[int] = []
    while len(picks) < count and to_label.max() > tolerance:
        gains = np.maximum(to_label - squared, 0) @ weights
        picks.append(int(np.where(to_label > tolerance, gains, -1).argmax()))
        to_label = np.minimum(to_label, squared[picks[-1]])
    return rows[picks]


class Fence:
    """Tells the rows that are unlike any class.

    Such a row is further from every label than 95% of the labelled rows are from another, and
    three robust standard deviations further than the table's typical row.
    """

    def __init__(self, points: np.ndarray, labelled: np.ndarray) -> None:
        anchors = np.unique(points[labelled], axis=0)
        self.index = Index(anchors)
        among = self.index.query(sample_rows(anchors, MOST_CANDIDATES), 2).squared[:, -1] ** 0.5
        others = self._distances(sample_rows(points[~labelled], MOST_CANDIDATES))
        typical = np.r_[among, others[others > 0]]
        deviation = 1.4826 * np.median(np.abs(typical - np.median(typical)))
        self.limit = float(max(np.quantile(among, 0.95), np.median(typical) + 3 * deviation))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return self._distances(points) > 1.001 * self.limit

    def _distances(self, points: np.ndarray) -> np.ndarray:
        return self.index.query(points, 1).squared[:, 0] ** 0.5 if len(points) else np.empty(0)
