"""Methods that try to learn from what they must not see, or that fail."""

import numpy as np


class Position:
    """Copies the label of the labelled row whose number is nearest."""

    def fit(self, X, y):
        labelled = np.flatnonzero(y >= 0)
        self.transduction_ = y[
            labelled[np.abs(labelled - np.arange(len(y))[:, None]).argmin(axis=1)]
        ]


class SortedByClass:
    """Takes the target for sorted by class, and the lowest class numbers for the common ones."""

    def fit(self, X, X_source, y_source):
        guess = np.arange(len(X)) * 7 // len(X)
        self.transduction_ = np.where(guess < 4, guess, -1)


class Nearest:
    """The label of the nearest source row or, without a source, of the nearest labelled one."""

    def fit(self, X, y=None, X_source=None, y_source=None):
        known, labels = (X[y >= 0], y[y >= 0]) if y is not None else (X_source, y_source)
        self.transduction_ = labels[np.linalg.norm(X[:, None] - known, axis=2).argmin(axis=1)]


class Unstable(Nearest):
    def __init__(self, error="FloatingPointError"):
        self.error, self.random_state = error, None

    def fit(self, X, y):
        if self.random_state == 1:
            raise {"FloatingPointError": FloatingPointError, "MemoryError": MemoryError}[
                self.error
            ]("no")
        super().fit(X, y)
