"""DDACL: discriminative distribution alignment with a cross-entropy loss."""

from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np
from scipy.linalg import block_diag, eigh, qr

from shda.core.arrays import class_sums
from shda.core.problem import Problem, Shared
from shda.core.progress import progress
from shda.errors import InputError
from shda.methods.base import SoftmaxEstimator
from shda.methods.lbfgs import minimise

INITIAL_SCALE = 0.01
MAX_SPAN = 500
"""Past this many rows, a basis of their span costs more than it saves."""
SEPARATION_MARGIN = 0.9


class DDACL(SoftmaxEstimator):
    """Discriminative distribution alignment with a cross-entropy loss.

    A linear map for each domain leads to one softmax classifier. Together they minimise
    L_s + L_l + β/2·A − τ/2·S + λ/2·‖weights‖². L_s and L_l are the mean cross-entropies of the
    source and of the labelled target rows. A sums the squared gaps between the domains' mapped
    means, overall and in each class, over the Frobenius norm of the mean-discrepancy matrix. S is
    C/(C − 1) times the squared distances of each domain's C mapped class means from their average.
    Pseudo-labelled rows count only in the means. After a warm-up on the labelled target rows, each
    round runs L-BFGS and renews the pseudo-labels.

    Parameters
    ----------
    n_components : int
        Dimension of the common space.
    alignment : float
        β, the weight of the distance between the domains' means.
    separation : float
        τ, the weight of the spread of the class means. A round lowers it, where necessary, to
        90% of the value past which the objective has no minimum.
    weight_decay : float
        λ, the penalty on the maps and the classifier's weights.
    n_rounds : int
        Rounds after the warm-up.
    n_steps : int
        L-BFGS line searches in the warm-up and in each round.
    random_state : int or None
        Seeds the initial weights, and the noise domain that stands in for a missing source.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes, n_features)
        The target's map, multiplied into the classifier.
    intercept_ : ndarray of shape (n_classes,)
    separation_ : float
        The τ of the last round.

    References
    ----------
    Y. Yao, Y. Zhang, X. Li and Y. Ye, "Discriminative distribution alignment: a unified
    framework for heterogeneous domain adaptation", Pattern Recognition 101:107165, 2020.
    """

    n_components: int = 100
    alignment: float = 0.001
    separation: float = 0.001
    weight_decay: float = 0.001
    n_rounds: int = 5
    n_steps: int = 20
    random_state: int | None = None

    max_rows = 1_000_000

    def _fit(self, problem: Problem, shared: Shared) -> None:
        if self.weight_decay == 0:
            raise InputError("DDACL needs weight_decay > 0, or its objective has no minimum.")
        X, labelled, n_classes = problem.X, problem.labelled, problem.n_classes
        rng = self._rng("weights")
        W, b, target_map, source_map = (
            INITIAL_SCALE * rng.standard_normal(shape, dtype=np.float32)
            for shape in [
                (n_classes, self.n_components),
                (n_classes, 1),
                (self.n_components, X.shape[1]),
                (self.n_components, problem.X_source.shape[1]),
            ]
        )
        source = Side.within(
            shared(span, problem.X_source),
            problem.X_source,
            problem.y_source,
            means_of(problem.X_source, problem.y_source, n_classes),
        )

        def target_side(means: np.ndarray) -> Side:
            basis = span(np.vstack([X[labelled], means[1:]]))
            return Side.within(basis, X[labelled], problem.y[labelled], means)

        W, b, target_map = self._descend([target_side(X[:0])], np.empty((0, 0)), W, b, target_map)
        for _ in progress(range(self.n_rounds), self.n_rounds, "round"):
            guesses = (X @ (W @ target_map).T + b.T).argmax(axis=1)
            y = np.where(labelled, problem.y, guesses)
            sides = [source, target_side(means_of(X, y, n_classes))]
            aligning, separating = mean_terms(np.bincount(problem.y_source), np.bincount(y))
            aligning *= self.alignment
            limit = separation_limit(sides, aligning, separating, self.weight_decay)
            self.separation_ = min(self.separation, SEPARATION_MARGIN * limit)
            W, b, source_map, target_map = self._descend(
                sides, aligning - self.separation_ * separating, W, b, source_map, target_map
            )
        self.coef_, self.intercept_ = W @ target_map, b[:, 0].copy()

    def _descend(
        self,
        sides: list["Side"],
        coupling: np.ndarray,
        W: np.ndarray,
        b: np.ndarray,
        *maps: np.ndarray,
    ) -> list[np.ndarray]:
        """Run L-BFGS, and return the new W, b and maps.

        Only weight decay acts on the part of a map outside its side's span. That part is just
        rescaled, so its length stands for it and L-BFGS takes the same steps on a shorter vector.
        """
        inside, outside = zip(*map(Side.split, sides, maps), strict=True)
        lengths = np.array([np.linalg.norm(part) for part in outside], dtype=W.dtype)
        blocks = [W, b, lengths, *inside]
        shapes = [block.shape for block in blocks]
        loss = partial(objective, shapes, sides, coupling.astype(W.dtype), self.weight_decay)
        start = np.concatenate([block.ravel() for block in blocks])
        W, b, new_lengths, *parts = unpack(minimise(loss, start, self.n_steps), shapes)
        scales = new_lengths / np.where(lengths > 0, lengths, 1)
        return [W, b, *map(Side.join, sides, parts, map(np.multiply, scales, outside))]

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_


@dataclass(frozen=True)
class Side:
    """What the objective sees of a domain: labelled rows and means, in an optional basis."""

    X: np.ndarray
    y: np.ndarray
    means: np.ndarray
    basis: np.ndarray | None = None

    @classmethod
    def within(
        cls, basis: np.ndarray | None, X: np.ndarray, y: np.ndarray, means: np.ndarray
    ) -> "Side":
        return cls(X, y, means) if basis is None else cls(X @ basis, y, means @ basis, basis)

    def split(self, P: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a map's coordinates in the basis, and its part outside the basis."""
        if self.basis is None:
            return P, np.zeros(1, dtype=P.dtype)
        inside = P @ self.basis
        return inside, P - inside @ self.basis.T

    def join(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        return inside if self.basis is None else inside @ self.basis.T + outside


def span(X: np.ndarray) -> np.ndarray | None:
    """Return orthonormal columns that span the rows of ``X``, if they are few enough to help."""
    if len(X) > min(X.shape[1] / 2, MAX_SPAN):
        return None
    return qr(X.T, mode="economic", check_finite=False)[0]


def means_of(X: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the mean of all rows, then the mean of each class."""
    sums = class_sums(X, y, n_classes)
    return np.vstack([sums.sum(axis=0) / len(y), sums / np.bincount(y)[:, None]], dtype=X.dtype)


def mean_terms(source_counts: np.ndarray, target_counts: np.ndarray) -> list[np.ndarray]:
    """Return alignment and separation as quadratic forms in the source's and target's means."""
    n_classes = len(source_counts)
    overall = 1 / source_counts.sum() + 1 / target_counts.sum()
    by_class = 1 / source_counts + 1 / target_counts
    # The Frobenius norm of the mean-discrepancy matrix of all rows, in closed form.
    norm = np.sqrt((2 * n_classes + 1) * overall**2 + by_class @ by_class)
    laplacian = (n_classes * np.eye(n_classes) - 1) / (n_classes - 1)
    return [
        np.kron([[1, -1], [-1, 1]], np.eye(n_classes + 1)) / norm,
        block_diag(0, laplacian, 0, laplacian),
    ]


def separation_limit(
    sides: list[Side], aligning: np.ndarray, separating: np.ndarray, weight_decay: float
) -> float:
    """Return the weight of ``separating`` past which the objective is unbounded below."""
    means = block_diag(*(np.linalg.qr(side.means.T.astype(float), mode="r") for side in sides))
    restraint = means @ aligning @ means.T + weight_decay * np.eye(len(means))
    largest = eigh(means @ separating @ means.T, restraint, eigvals_only=True)[-1]
    return float(1 / largest) if largest > 0 else np.inf


def unpack(flat: np.ndarray, shapes: list[tuple[int, ...]]) -> list[np.ndarray]:
    """Return views of ``flat`` with the given shapes."""
    blocks, start = [], 0
    for shape in shapes:
        blocks.append(flat[start : start + prod(shape)].reshape(shape))
        start += prod(shape)
    return blocks


def objective(
    shapes: list[tuple[int, ...]],
    sides: list[Side],
    coupling: np.ndarray,
    weight_decay: float,
    flat: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Return the value and gradient at ``flat``, which holds W, b, outside lengths and maps P.

        risk       Σ over the sides of the mean cross-entropy of W·P·x + b
        geometry   ½·tr(Mᵀ·coupling·M), where M stacks both sides' mapped means
        penalty    ½·λ·‖everything but b‖²

    ``coupling`` is β·alignment − τ·separation. ``by_x`` is the gradient in x.
    """
    W, b, _, *maps = unpack(flat, shapes)
    gradient = float(weight_decay) * flat
    by_W, by_b, _, *by_maps = unpack(gradient, shapes)
    by_b[:] = 0
    penalty = float(flat @ gradient) / 2

    means = np.vstack([side.means @ P.T for side, P in zip(sides, maps, strict=True)])
    by_means = coupling @ means
    geometry = float(np.vdot(means, by_means)) / 2

    risk, pulls = 0.0, by_means.reshape(len(sides), -1, W.shape[1])
    for side, P, by_P, pull in zip(sides, maps, by_maps, pulls, strict=True):
        loss, by_logits = cross_entropy(np.add((side.X @ (W @ P).T).T, b, order="C"), side.y)
        by_product = by_logits @ side.X
        risk += loss
        by_b += by_logits.sum(axis=1, keepdims=True)
        by_W += by_product @ P.T
        # The risk's and the geometry's shares, in one product.
        by_P += np.vstack([W, pull]).T @ np.vstack([by_product, side.means])
    return risk + geometry + penalty, gradient


def cross_entropy(logits: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean loss and its gradient, for logits of shape (n_classes, n_rows)."""
    truth = y, np.arange(len(y))
    logits = logits - logits.max(axis=0)
    gradient = np.exp(logits)
    totals = gradient.sum(axis=0)
    gradient /= totals * len(y)
    gradient[truth] -= 1 / len(y)
    return float((np.log(totals) - logits[truth]).sum()) / len(y), gradient
