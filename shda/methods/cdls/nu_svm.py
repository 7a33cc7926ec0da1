"""A linear, one-versus-one ν-SVM with a weight for each row."""

import numpy as np
from sklearn.svm import NuSVC

from shda.errors import InputError

MAX_GRAM_ROWS = 10_000
"""LIBSVM is several times faster given the Gram matrix, which takes 800 MB at this size."""


class LinearNuSVM:
    """The fitted hyperplanes, named as in scikit-learn's ``NuSVC(kernel="linear")``.

    If the classes' total weights are too unequal for ``nu``, they are made equal.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, nu: float) -> None:
        totals = np.bincount(y, weights)
        # A pair of classes is feasible only while the lighter has more than ν/2 of their weight.
        if totals.min() / (totals.min() + totals.max()) < 1.001 * nu / 2:
            weights = weights * totals.mean() / totals[y]
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]

        if len(X) <= MAX_GRAM_ROWS:
            kernel, rows, unit_vectors = "precomputed", X @ X.T, X.T
        else:
            kernel, rows, unit_vectors = "linear", X, np.eye(X.shape[1])
        svm = NuSVC(kernel=kernel, nu=nu, decision_function_shape="ovo")
        try:
            svm.fit(rows, y, weights)
        except ValueError as error:
            raise InputError(
                "The ν-SVM finds no margin between two of the classes. Check for identical rows "
                "with different labels, or raise nu."
            ) from error
        self.classes_, self.intercept_ = svm.classes_, svm.intercept_
        values = svm.decision_function(unit_vectors).reshape(X.shape[1], -1)
        self.coef_ = (values - self.intercept_).T
