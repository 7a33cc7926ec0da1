"""SHFA's Gaussian kernels and their square roots, none of which depend on a label."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, eigh

SKETCH_RANK = 16
QUADRATURE_STEP = 0.35


@dataclass(frozen=True)
class Gaussian:
    """The kernel exp(−‖x − x′‖² / s²), where s² is the mean squared distance between rows."""

    centre: np.ndarray
    scale: float
    rows: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Gaussian":
        centre = X.mean(axis=0, dtype=np.float64).astype(X.dtype)
        centred = X - centre
        scale = float(np.sqrt(2 * squared_lengths(centred).mean())) or 1.0
        return cls(centre, scale, centred / scale)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Return the kernel between the rows of ``X`` and the fitted rows."""
        X = (X - self.centre) / self.scale
        exponents = 2 * X @ self.rows.T
        exponents -= squared_lengths(X)[:, None]
        exponents -= squared_lengths(self.rows)
        return np.exp(exponents, out=exponents)


def squared_lengths(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)


class Spectrum:
    """One domain's kernel matrix K, with its eigenvalues and eigenvectors.

    ``sketch`` has the leading eigenvectors as rows, scaled so that sketchᵀ·sketch approximates
    K. ``remainder`` is the diagonal that this leaves out.
    """

    def __init__(self, X: np.ndarray) -> None:
        self.kernel = Gaussian.of(X)
        self.matrix = self.kernel(X)
        values, self.vectors = eigh(self.matrix.T, driver="evd", check_finite=False)
        self.values = np.where(values > np.finfo(X.dtype).eps * values[-1], values, 0)
        self.sketch = (self.vectors[:, -SKETCH_RANK:] * np.sqrt(self.values[-SKETCH_RANK:])).T
        self.remainder = (1 - squared_lengths(self.sketch.T)).clip(min=0)
        self.root = (half := self.vectors * self.values**0.25) @ half.T

    def of_ones(self, weights: np.ndarray) -> np.ndarray:
        """Return f(K)·1, given f at each eigenvalue along the last axis of ``weights``."""
        return (weights * self.vectors.sum(axis=0)).astype(self.vectors.dtype) @ self.vectors.T


class Kernels:
    """The block-diagonal kernel K of source then target rows, and F = ((1 + λ)K + 11ᵀ)^½.

    F needs no decomposition of its own. With B = (1 + λ)K and r(t) = (B + t²I)⁻¹1,

        F = B^½ + (2/π) ∫ t² r(t) r(t)ᵀ / (1 + 1ᵀr(t)) dt    over t > 0.

    The trapezoid rule in log t converges geometrically, so F = B^½ + LᵀL for a short L.
    """

    def __init__(self, source: Spectrum, target: Spectrum, coupling: float) -> None:
        self.source, self.target, self.n_source = source, target, len(source.matrix)
        self.domains = [(source, slice(self.n_source)), (target, slice(self.n_source, None))]
        self.root_scale = (1 + float(coupling)) ** 0.5
        self.remainder = np.hstack([source.remainder, target.remainder])
        ones = np.ones_like(self.remainder)
        self.sketch = np.vstack([block_diag(source.sketch, target.sketch), ones])

        largest = self.root_scale * (self.n_source + len(target.matrix)) ** 0.5
        t = np.exp(np.arange(np.log(1e-6), np.log(1e7 * largest), QUADRATURE_STEP))[:, None]
        inverses = [1 / ((1 + coupling) * d.values + t**2) for d, _ in self.domains]
        pairs = list(zip([source, target], inverses, strict=True))
        totals = sum(inverse @ d.vectors.sum(axis=0)[:, None] ** 2 for d, inverse in pairs)
        weights = np.sqrt(2 / np.pi * QUADRATURE_STEP * t**3 / (1 + totals))
        self.correction = np.hstack([d.of_ones(weights * inverse) for d, inverse in pairs])

        # K times this is K^½·1, the direction of the first coupling vector.
        self.first_coupling = np.hstack(
            [d.of_ones(np.where(d.values > 0, d.values, np.inf) ** -0.5) for d, _ in self.domains]
        )

    def times(self, V: np.ndarray) -> np.ndarray:
        """Return V·K."""
        return np.hstack([V[:, rows] @ d.matrix for d, rows in self.domains])

    def times_root(self, V: np.ndarray) -> np.ndarray:
        """Return V·F."""
        blocks = np.hstack([V[:, rows] @ d.root for d, rows in self.domains])
        return self.root_scale * blocks + V @ self.correction.T @ self.correction

    def root_columns(self, rows: np.ndarray) -> np.ndarray:
        """Return the columns of F that belong to these rows of the target."""
        columns = self.correction.T @ self.correction[:, self.n_source + rows]
        columns[self.n_source :] += self.root_scale * self.target.root[:, rows]
        return columns
