"""SelfTraining: scikit-learn's self-training, as a control that needs no source."""

import math

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import SelfTrainingClassifier

from shda.core.problem import Problem, Shared
from shda.methods.base import SoftmaxEstimator


class SelfTraining(SoftmaxEstimator):
    """Logistic regression on unit rows that adopts its most confident predictions as labels.

    Each round adopts a fixed share of the rows. scikit-learn's default, a probability above
    0.75, adopts nothing when there are three labels per class. Classes are weighted equally,
    so that the first class to grow does not take over.

    Parameters
    ----------
    C : float
        Weight of the summed log loss against the squared norm of the coefficients.
    rounds : int
        Rounds of pseudo-labelling.
    share : float
        Share of the unlabelled rows that all rounds together adopt.

    References
    ----------
    Yarowsky, "Unsupervised word sense disambiguation rivaling supervised methods", ACL 1995.
    """

    C: float = 10.0
    rounds: int = 10
    share: float = 0.8

    uses_source = False

    def _fit(self, problem: Problem, shared: Shared) -> None:
        classifier = LogisticRegression(C=self.C, class_weight="balanced", max_iter=1000)
        rows = problem.labelled
        per_round = math.ceil(self.share * (~rows).sum() / self.rounds)
        if per_round == 0:
            self.classifier_ = classifier.fit(problem.X[rows], problem.y[rows])
            return
        self.classifier_ = SelfTrainingClassifier(
            classifier, criterion="k_best", k_best=per_round, max_iter=self.rounds
        ).fit(problem.X, problem.y)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        logits = self.classifier_.decision_function(X)
        return logits if logits.ndim == 2 else np.column_stack([np.zeros_like(logits), logits])
