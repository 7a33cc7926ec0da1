"""The noise domains of the study's Sections V and VI, and the class-indicator control."""

from collections.abc import Callable, Sequence

import numpy as np

from shda.core.arrays import gaussian_mixture, seed_from, unit_rows
from shda.data.domain import Domain

Counts = Sequence[int] | np.ndarray


def _labelled(X: np.ndarray, counts: Counts, **notes: float) -> Domain:
    y = np.repeat(np.arange(len(counts)), counts)
    return Domain(X.astype(np.float32), y, [str(c + 1) for c in range(len(counts))], notes)


def gaussian(counts: Counts, width: int, rng: np.random.Generator) -> Domain:
    """A spherical mixture: standard normal class means, and unit covariance around each."""
    return _labelled(gaussian_mixture(counts, width, rng)[0], counts)


def uniform(counts: Counts, width: int, rng: np.random.Generator) -> Domain:
    """Entries from U(-10, 10). The classes do not differ."""
    return _labelled(rng.uniform(-10, 10, (sum(counts), width)), counts)


def laplace(counts: Counts, width: int, rng: np.random.Generator) -> Domain:
    """Entries from Laplace(0, 1). The classes do not differ."""
    return _labelled(rng.laplace(size=(sum(counts), width)), counts)


def scaled(counts: Counts, width: int, rng: np.random.Generator, delta: float = 1.0) -> Domain:
    """A mixture whose class c = 1, 2, ... is N(c·δ·μ_c, c·δ·Σ_c).

    Σ_c is the positive part of a random symmetric matrix. The notes hold Table III's norms.
    """
    blocks, mean_norms, covariance_norms = [], [], []
    for c, count in enumerate(counts, start=1):
        mean = c * delta * rng.standard_normal(width)
        square = rng.standard_normal((width, width))
        values, vectors = np.linalg.eigh((square + square.T) / 2)
        values = c * delta * values.clip(min=0)
        # The symmetric root does not depend on the signs that LAPACK gives the eigenvectors.
        root = (vectors * np.sqrt(values)) @ vectors.T
        blocks.append(mean + rng.standard_normal((count, width)) @ root)
        mean_norms.append(np.linalg.norm(mean))
        covariance_norms.append(np.linalg.norm(values))
    return _labelled(
        np.concatenate(blocks),
        counts,
        mean_norm=float(np.mean(mean_norms)),
        covariance_norm=float(np.mean(covariance_norms)),
    )


def indicators(counts: Counts, width: int, rng: np.random.Generator) -> Domain:
    """Rows that hold their class, one-hot, and nothing else."""
    return _labelled(np.repeat(np.eye(len(counts)), counts, axis=0), counts)


FAMILIES: dict[str, Callable[..., Domain]] = {
    "gaussian": gaussian,
    "uniform": uniform,
    "laplace": laplace,
    "scaled": scaled,
    "indicators": indicators,
}


def draw(
    distribution: str, classes: int, rows: int | Sequence[int], width: int, delta: float = 1.0
) -> Domain:
    """Draw a family's domain, from a seed that these settings give.

    ``rows`` is each class's size, or the least and most that each size is drawn between.
    """
    rng = np.random.default_rng(seed_from(distribution, classes, rows, width, delta))
    least, most = (rows, rows) if isinstance(rows, int) else rows
    counts = rng.integers(least, most + 1, size=classes)
    return FAMILIES[distribution](counts, width, rng, **({} if delta == 1 else {"delta": delta}))


def inject(real: Domain, alpha: float, unit: bool = False) -> Domain:
    """Mix α·noise + (1 − α)·real, with one spherical mixture of the real domain's shape for all α.

    The paper mixes raw values. With ``unit``, both get unit rows first, so α is a true share.
    """
    real = real.take(np.argsort(real.y, kind="stable"))
    X = real.X if isinstance(real.X, np.ndarray) else real.X.toarray()
    noise = gaussian(np.bincount(real.y), X.shape[1], np.random.default_rng(seed_from("inject"))).X
    if unit:
        X, noise = unit_rows(X), unit_rows(noise)
    return Domain(alpha * noise + (1 - alpha) * X, real.y, real.classes)
