"""A domain: rows of features, each with a class."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Domain:
    """Features ``X`` (dense or sparse), class indices ``y`` from 0, and the classes' names."""

    X: Any
    y: np.ndarray
    classes: list[str]
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_labels(cls, X: Any, labels: np.ndarray) -> Self:
        """Number the distinct labels in ascending order."""
        names, y = np.unique(labels, return_inverse=True)
        return cls(X, y.ravel(), [str(name) for name in names])

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.X[rows], self.y[rows], self.classes, self.notes)

    def rows_by_class(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.y == c) for c in range(len(self.classes))]
