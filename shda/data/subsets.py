"""Some rows of each class of a domain."""

import numpy as np

from shda.core.arrays import seed_from
from shda.data.domain import Domain
from shda.errors import InputError


def rows_of_each_class(domain: Domain, start: int, stop: int | None, shuffle: bool) -> Domain:
    """Keep the rows ``start:stop`` of each class, in file order or after one fixed shuffle."""
    rng = np.random.default_rng(seed_from("rows"))
    parts = [rng.permutation(rows) if shuffle else rows for rows in domain.rows_by_class()]
    return _subset(domain, [rows[start:stop] for rows in parts])


def half(domain: Domain, which: int) -> Domain:
    """One of two disjoint random halves, with each class halved on its own."""
    rng = np.random.default_rng(seed_from("halves"))
    return _subset(domain, [rng.permutation(rows)[which::2] for rows in domain.rows_by_class()])


def _subset(domain: Domain, parts: list[np.ndarray]) -> Domain:
    for name, rows in zip(domain.classes, parts, strict=True):
        if not len(rows):
            raise InputError(f"The chosen rows leave class {name!r} empty.")
    rows = np.sort(np.concatenate(parts))
    return Domain(domain.X[rows], domain.y[rows], domain.classes)
