"""Domains and splits that the studies derive from others, or draw. Seeds come from settings."""

from collections.abc import Sequence

import numpy as np

from shda.core.arrays import seed_from
from shda.data import noise
from shda.data.domain import Domain
from shda.data.splits import Split, draw_split
from shda.errors import InputError


def _rng(*names: object) -> np.random.Generator:
    return np.random.default_rng(seed_from(*names))


def _subset(domain: Domain, parts: list[np.ndarray]) -> Domain:
    for name, rows in zip(domain.classes, parts, strict=True):
        if not len(rows):
            raise InputError(f"The chosen rows leave class {name!r} empty.")
    rows = np.sort(np.concatenate(parts))
    return Domain(domain.X[rows], domain.y[rows], domain.classes)


def rows_of_each_class(domain: Domain, start: int, stop: int | None, shuffle: bool) -> Domain:
    """Keep the rows ``start:stop`` of each class, in file order or after one fixed shuffle."""
    rng = _rng("rows")
    parts = [rng.permutation(rows) if shuffle else rows for rows in domain.rows_by_class()]
    return _subset(domain, [rows[start:stop] for rows in parts])


def half(domain: Domain, which: int) -> Domain:
    """One of two disjoint random halves, with each class halved on its own."""
    rng = _rng("halves")
    return _subset(domain, [rng.permutation(rows)[which::2] for rows in domain.rows_by_class()])


def draw_noise(
    distribution: str, classes: int, rows: int | Sequence[int], width: int, delta: float = 1.0
) -> Domain:
    """``rows`` is each class's size, or the least and most that each size is drawn between."""
    rng = _rng(distribution, classes, rows, width, delta)
    least, most = (rows, rows) if isinstance(rows, int) else rows
    counts = rng.integers(least, most + 1, size=classes)
    if distribution == "scaled":
        return noise.scaled(counts, width, rng, delta)
    if distribution == "indicators":
        return noise.indicators(counts)
    return getattr(noise, distribution)(counts, width, rng)


def inject_noise(domain: Domain, alpha: float, unit_rows: bool) -> Domain:
    """Every α mixes in the same noise."""
    dense = domain.X if isinstance(domain.X, np.ndarray) else domain.X.toarray()
    return noise.inject(Domain(dense, domain.y, domain.classes), alpha, _rng("inject"), unit_rows)


def splits(domain: Domain, labelled: float, trials: Sequence[int]) -> dict[int, Split]:
    """The splits that came with the domain or, if it has none, drawn ones."""
    if "splits" not in domain.notes:
        return {trial: draw_split(domain.y, labelled, trial) for trial in trials}
    return {
        trial: Split(np.array(given["rows"]), np.array(given["labelled"]))
        for trial, given in enumerate(domain.notes["splits"])
    }
