"""Synthetic tasks of a given shape."""

import numpy as np

from shda import Run
from shda.data.splits import draw_split


def domain(rows: int, width: int, classes: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Overlapping classes. Widths of 800 and 4,096 are 83% zeros, like SURF and DeCAF6."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    means = 0.3 * rng.standard_normal((classes, width), dtype=np.float32)
    X = means[y] + rng.standard_normal((rows, width), dtype=np.float32)
    return (np.maximum(X - 1, 0) if width in (800, 4096) else X), y


def runs(source: tuple[int, int], target: tuple[int, int], classes: int, trials: int) -> list[Run]:
    (X_source, y_source), (X, y) = domain(*source, classes, 0), domain(*target, classes, 1)
    return [
        Run(X, np.where(draw_split(y, 3, trial).labelled, y, -1), X_source, y_source, trial)
        for trial in range(trials)
    ]
