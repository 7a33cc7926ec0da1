"""SVMt: a linear SVM on the labelled target rows."""

import numpy as np
from sklearn.svm import SVC

from shda.core.problem import Problem, Shared
from shda.methods.base import Estimator
from shda.methods.votes import pairwise_votes


class SVMt(Estimator):
    """A one-versus-one linear SVM that sees neither the source nor the unlabelled rows.

    Parameters
    ----------
    C : float
        Weight of the summed hinge loss.
    """

    C: float = 1.0

    uses_source = False
    max_rows = 2_000_000

    def _fit(self, problem: Problem, shared: Shared) -> None:
        rows = problem.labelled
        self.svm_ = SVC(kernel="linear", C=self.C).fit(problem.X[rows], problem.y[rows])

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return pairwise_votes(self.svm_, X)
