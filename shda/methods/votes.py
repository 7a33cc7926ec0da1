"""The one-versus-one vote of a linear SVM."""

import numpy as np
from sklearn.svm import SVC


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
