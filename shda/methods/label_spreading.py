"""LabelSpreading: scikit-learn's graph method, as a control that needs no source."""

import numpy as np
from sklearn import semi_supervised
from sklearn.neighbors import NearestNeighbors

from shda.core.problem import Problem, Shared
from shda.errors import InputError
from shda.methods.base import SoftmaxEstimator


class LabelSpreading(SoftmaxEstimator):
    """Spread the labels over the nearest-neighbour graph of the unit rows.

    A row takes the class distribution of the nearest training row, so ``predict`` agrees with
    ``transduction_``. A row that no label reaches has equal probabilities.

    Parameters
    ----------
    n_neighbors : int
        Neighbours of each row, itself included.
    alpha : float
        Share of a row's distribution that comes from its neighbours, between 0 and 1.

    References
    ----------
    Zhou, Bousquet, Lal, Weston and Schölkopf, "Learning with local and global consistency",
    NIPS 2003.
    """

    n_neighbors: int = 10
    alpha: float = 0.2

    uses_source = False
    max_rows = 100_000

    def _fit(self, problem: Problem, shared: Shared) -> None:
        if not 0 < self.alpha < 1:
            raise InputError(f"LabelSpreading's alpha must lie between 0 and 1, not {self.alpha}.")
        spreading = semi_supervised.LabelSpreading(
            kernel="knn",
            n_neighbors=min(self.n_neighbors, len(problem.X)),
            alpha=self.alpha,
            max_iter=1000,
        ).fit(problem.X, problem.y)
        self.log_proba_ = np.log(spreading.label_distributions_ + np.finfo(np.float32).tiny)
        self.index_ = NearestNeighbors(n_neighbors=1).fit(problem.X)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.log_proba_[self.index_.kneighbors(X, return_distance=False)[:, 0]]
