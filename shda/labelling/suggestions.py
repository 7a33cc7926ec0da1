"""The rows most worth labelling next."""

import numpy as np

from shda.core.arrays import unit_rows

MAX_CANDIDATES = 5000
SAME_ROW = 1e-5


def suggest(X: np.ndarray, rows: np.ndarray, confidence: np.ndarray, count: int) -> list[int]:
    """Pick up to ``count`` of ``rows`` that are uncertain, and unlike each other.

    Among the less confident half, each pick has the greatest product of doubt and cosine
    distance to the picks before it. The distance is bounded, so outliers do not crowd the list.
    """
    # Ties must not fall to the top of the file, which may be sorted by class.
    rows = np.random.default_rng(0).permutation(rows)
    # A little doubt everywhere lets distance decide when confidence is 1 or unknown.
    doubt = 1.001 - np.nan_to_num(confidence[rows])
    size = max(min(len(rows) // 2, MAX_CANDIDATES), 5 * count)
    order = np.argsort(-doubt, kind="stable")[:size]
    rows, doubt = rows[order], doubt[order]
    directions = _directions(X[rows], X[:: len(X) // MAX_CANDIDATES + 1])
    distance = np.full(len(rows), 2.0)
    picks: list[int] = []
    while len(picks) < count and distance.max() > SAME_ROW:
        best = np.where(distance > SAME_ROW, doubt * distance, -1).argmax()
        picks.append(int(rows[best]))
        gaps = directions - directions[best]
        distance = np.minimum(distance, np.einsum("ij,ij->i", gaps, gaps) / 2)
    return picks


def _directions(X: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Unit rows, after each column is centred and scaled as it is in the sample."""
    spread = np.ptp(sample, axis=0)
    return unit_rows((X - sample.mean(axis=0)) / np.where(spread > 0, spread, 1))
