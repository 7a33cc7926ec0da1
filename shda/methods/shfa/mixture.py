"""SHFA's working set of kernels, for all one-versus-rest problems at once."""

import numpy as np

from shda.methods.shfa.kernels import Kernels
from shda.methods.shfa.squared_hinge import Hessians, dots


class WorkingSet:
    """Components (y, g), each with the kernel (K + 11ᵀ + ggᵀ) ∘ yyᵀ.

    Arrays are (class, component, row). No kernel is ever formed: a mixture of the yyᵀ is their
    mean's outer product plus a covariance, which is zero outside the rows whose sign varies.
    """

    def __init__(self, kernels: Kernels, n_classes: int, capacity: int) -> None:
        self.kernels, self.size = kernels, 0
        shape = (3, n_classes, capacity, len(kernels.first_coupling))
        self._arrays = np.empty(shape, dtype=np.float32)
        self._varying = np.zeros((n_classes, shape[-1]), dtype=bool)

    def add(self, signs: np.ndarray, coefficients: np.ndarray, coupling: np.ndarray) -> None:
        """Append a component for each class. Its coupling g is ``coefficients``·K."""
        self._arrays[:, :, self.size] = np.broadcast_arrays(signs, coefficients, coupling * signs)
        self.size += 1
        self.signs, self.coefficients, self.signed_couplings = self._arrays[:, :, : self.size]
        self._varying |= signs != self.signs[:, 0]
        self.varying = [np.flatnonzero(mask) for mask in self._varying]
        target, offset = self.kernels.target.matrix, self.kernels.n_source
        self.blocks = [target[rows - offset][:, rows - offset] + 1 for rows in self.varying]

    def mixture(self, weights: np.ndarray) -> Hessians:
        """Return the sum of each class's kernels under the (class, component) weights."""
        total = weights.sum(axis=1, keepdims=True)
        mean_signs = combine(weights / np.sqrt(total), self.signs)
        covariances = []
        for c, (rows, block) in enumerate(zip(self.varying, self.blocks, strict=True)):
            deviations = self.signs[c][:, rows] - mean_signs[c, rows] / np.sqrt(total[c])
            covariances.append((weights[c] * deviations.T) @ deviations * block)

        def times(a: np.ndarray) -> np.ndarray:
            product = mean_signs * self._kernel_times(mean_signs * a)
            product += combine(weights * self.projections(a), self.signed_couplings)
            for c, (rows, covariance) in enumerate(zip(self.varying, covariances, strict=True)):
                product[c, rows] += covariance @ a[c, rows]
            return product

        sketch = np.empty((len(weights), len(self.kernels.sketch) + 2, self.signs.shape[2]), "f")
        np.multiply(self.kernels.sketch, mean_signs[:, None], out=sketch[:, 2:])
        sketch[:, 0] = np.sqrt(weights[:, :1]) * self.signed_couplings[:, 0]
        later = weights[:, 1:] / np.sqrt(weights[:, 1:].sum(axis=1, keepdims=True))
        sketch[:, 1] = combine(later, self.signed_couplings[:, 1:])
        return Hessians(times, sketch, total * self.kernels.remainder)

    def quadratic_forms(self, a: np.ndarray) -> np.ndarray:
        """Return aᵀQa for each class and each component's kernel Q."""
        first = a * self.signs[:, 0]
        image = self._kernel_times(first)
        forms = dots(first, image) + self.projections(a) ** 2
        for c, (rows, block) in enumerate(zip(self.varying, self.blocks, strict=True)):
            flips = a[c, rows] * self.signs[c][:, rows] - first[c, rows]
            forms[c] += np.vecdot(flips, 2 * image[c, rows] + flips @ block)
        return forms.clip(min=0)

    def expansion(self, weights: np.ndarray, a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each class's decision function, as coefficients of K's rows and an intercept."""
        signed = a * combine(weights, self.signs)
        coupled = combine(weights * self.projections(a), self.coefficients)
        return signed + coupled, signed.sum(axis=1)

    def projections(self, a: np.ndarray) -> np.ndarray:
        return (self.signed_couplings @ a[:, :, None])[:, :, 0]

    def _kernel_times(self, V: np.ndarray) -> np.ndarray:
        return self.kernels.times(V) + V.sum(axis=1, keepdims=True)


def combine(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Sum (class, component, row) vectors with (class, component) weights."""
    return (weights[:, None] @ vectors)[:, 0]
