"""Small synthetic problems with a known answer."""

import numpy as np


def blobs(counts=(20, 20, 20), width=12, spread=0.5, seed=0):
    """Well-separated classes in shuffled rows."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    centres = 3 * np.linalg.qr(rng.standard_normal((width, width)))[0][: len(counts)]
    return centres[y] + spread * rng.standard_normal((len(y), width)), y


def hide(y, per_class=3):
    """Keep the first labels of each class, and mark the rest -1."""
    partial = np.full(len(y), -1)
    for c in np.unique(y):
        partial[np.flatnonzero(y == c)[:per_class]] = c
    return partial
