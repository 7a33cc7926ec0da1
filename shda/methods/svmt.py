"""SVMt: a linear SVM on the labelled target rows."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from shda.methods.base import Estimator
from shda.methods.problem import Problem, Shared


@dataclass(eq=False, repr=False, kw_only=True)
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


def pairwise_votes(svm: SVC, X: np.ndarray) -> np.ndarray:
    """Count each class's votes under a fitted linear LIBSVM model, by matrix products."""
    n_classes = len(svm.classes_)
    # scikit-learn negates the decision function of a two-class model.
    sign = -1 if n_classes == 2 else 1
    weights, intercepts = sign * svm.coef_.astype(X.dtype), sign * svm.intercept_
    votes = np.zeros((len(X), n_classes))
    firsts = np.triu_indices(n_classes, 1)[0]
    for first in range(n_classes - 1):
        wins = X @ weights[firsts == first].T + intercepts[firsts == first] > 0
        votes[:, first] += wins.sum(axis=1)
        votes[:, first + 1 :] += ~wins
    return votes
