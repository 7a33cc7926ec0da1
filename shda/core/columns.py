"""Offsets that say nothing about a row, but would swamp its other features."""

import numpy as np

FAR = 3.5
"""A column is centred if its middle lies more than this many times its range from 0.

A constant column is the extreme case. Counts, activations and principal components never are.
"""


def find_offsets(*domains: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the offset of each domain's columns, and which columns vary in any domain.

    The domains have the same features. They get the first one's offsets, which keeps them in one
    space, except in a column where they lie far apart.
    """
    ends = [(X.min(axis=0) / 2, X.max(axis=0) / 2) for X in domains]
    half_range = np.max([high - low for low, high in ends], axis=0)
    middles = np.array([low + high for low, high in ends])

    def is_far(values: np.ndarray) -> np.ndarray:
        return np.abs(values) / (2 * FAR) > half_range

    common = np.where(is_far(middles).any(axis=0), middles[0], 0)
    return list(np.where(is_far(middles - common), middles, common)), half_range > 0


def without_offset(X: np.ndarray, offset: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """Subtract the offset, and zero the columns that never varied. ``X`` itself if none changes."""
    if not offset.any() and not X[:, ~varies].any():
        return X
    return np.where(varies, X - offset, 0)


def centred(*domains: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Return each domain without its offset, then the arguments that do the same to new rows."""
    offsets, varies = find_offsets(*domains)
    return [
        (without_offset(X, offset, varies), offset, varies)
        for X, offset in zip(domains, offsets, strict=True)
    ]
