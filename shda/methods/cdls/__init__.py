"""CDLS: cross-domain landmark selection."""

from collections.abc import Callable
from dataclasses import dataclass
from warnings import warn

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning

from shda.core.arrays import class_sums
from shda.core.problem import Problem, Shared
from shda.core.progress import progress
from shda.errors import InputError
from shda.methods.base import Estimator
from shda.methods.cdls.nu_svm import LinearNuSVM
from shda.methods.votes import pairwise_votes

FRANK_WOLFE_STEPS = 100
MAX_PCA_SIZE = 20_000


class CDLS(Estimator):
    """Cross-domain landmark selection.

    A linear map A sends the source into the target's principal subspace. It minimises the
    distance between the domains' means, overall and in each class, plus the distances between
    rows of one class, plus ``ridge``·‖A‖². Source rows and pseudo-labelled rows count with
    landmark weights in [0, 1]. Each round fits the map, then a linear ν-SVM that renews the
    pseudo-labels, then the weights.

    Parameters
    ----------
    n_components : int
        Principal directions of the target to keep, if it has that many.
    landmark_share : float
        δ, the mean landmark weight within each class, in (0, 1].
    ridge : float
        Penalty on the map.
    nu : float
        ν of the SVM, in (0, 1). If the classes' weights are too unequal for it, they are
        made equal.
    n_rounds : int
        Rounds of map, classifier and weights.
    random_state : int or None
        Seeds the noise domain that stands in for a missing source. Nothing else is random.

    Attributes
    ----------
    components_ : ndarray of shape (n_features, n_components)
        The target's principal directions.
    source_map_ : ndarray of shape (n_source_features, n_components)
        The map A.
    source_weights_ : ndarray of shape (n_source_rows,)
        The landmark weights that the last classifier was trained with.

    References
    ----------
    Y.-H. H. Tsai, Y.-R. Yeh and Y.-C. F. Wang, "Learning cross-domain landmarks for
    heterogeneous domain adaptation", CVPR 2016.
    """

    n_components: int = 100
    landmark_share: float = 0.5
    ridge: float = 0.5
    nu: float = 0.5
    n_rounds: int = 5
    random_state: int | None = 0

    max_rows = 100_000

    def _fit(self, problem: Problem, shared: Shared) -> np.ndarray:
        if not (0 < self.landmark_share <= 1 and 0 < self.nu < 1 and self.ridge > 0):
            raise InputError("CDLS needs 0 < landmark_share <= 1, 0 < nu < 1 and ridge > 0.")
        self.components_, Z = shared(principal_subspace, problem.X, self.n_components)
        X_source, y_source, labelled = problem.X_source, problem.y_source, problem.labelled
        Z_labelled, y_labelled = Z[labelled], problem.y[labelled]
        anchors = ClassTotals.of(Z_labelled, y_labelled, problem.n_classes)

        alpha, target, target_mean = np.ones(len(X_source)), anchors, Z.mean(axis=0)
        for round_ in progress(range(1, self.n_rounds + 1), self.n_rounds, "round"):
            self.source_map_ = fit_map(
                X_source, y_source, alpha, anchors.counts, target, target_mean, self.ridge
            )
            mapped = X_source @ self.source_map_
            self.svm_ = LinearNuSVM(
                np.vstack([mapped, Z_labelled]),
                np.concatenate([y_source, y_labelled]),
                np.concatenate([alpha * len(y_labelled) / len(alpha), np.ones(len(y_labelled))]),
                self.nu,
            )
            votes = pairwise_votes(self.svm_, Z)
            if round_ == self.n_rounds:
                break
            guesses = votes[~labelled].argmax(axis=1)
            alpha, beta = select_landmarks(
                mapped, y_source, Z[~labelled], guesses, anchors, self.landmark_share
            )
            guessed = ClassTotals.of(Z[~labelled], guesses, problem.n_classes, beta)
            target = ClassTotals(anchors.sums + guessed.sums, anchors.counts + guessed.counts)
            target_mean = target.sums.sum(axis=0) / target.counts.sum()
        self.source_weights_ = alpha
        return votes

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return pairwise_votes(self.svm_, (X @ self.components_).astype(np.float64))


@dataclass(frozen=True)
class ClassTotals:
    """Each class's weighted sum of rows, and its total weight as a column."""

    sums: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(
        cls, X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray | None = None
    ) -> "ClassTotals":
        counts = np.bincount(y, weights, n_classes)[:, None]
        return cls(class_sums(X, y, n_classes, weights), counts)


def principal_subspace(X: np.ndarray, n_components: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the top principal directions, and the uncentred rows' coordinates along them."""
    if min(X.shape) > MAX_PCA_SIZE:
        raise InputError(
            f"CDLS's PCA takes at most {MAX_PCA_SIZE:,} rows or {MAX_PCA_SIZE:,} features, but X "
            "has more of both. Fit on a sample, and predict the rest."
        )
    centred = X - X.mean(axis=0, dtype=np.float64).astype(X.dtype)
    wide = X.shape[0] < X.shape[1]
    gram = centred @ centred.T if wide else centred.T @ centred
    values, vectors = eigh(gram, driver="evd", overwrite_a=True)
    # A direction without variance is arbitrary, and the uncentred rows would still project on it.
    kept = np.flatnonzero(values > 1e-6 * values[-1])[::-1][:n_components]
    directions = centred.T @ vectors[:, kept] / np.sqrt(values[kept]) if wide else vectors[:, kept]
    return directions, (X @ directions).astype(np.float64)


def pair_weights(source: np.ndarray, labelled: np.ndarray, target: np.ndarray) -> np.ndarray:
    """One over each class's weighted number of pairs, given the total weights of its rows."""
    return 1 / (source * target + labelled * (target - labelled))


def fit_map(
    X: np.ndarray,
    y: np.ndarray,
    alpha: np.ndarray,
    n_labelled: np.ndarray,
    target: ClassTotals,
    target_mean: np.ndarray,
    ridge: float,
) -> np.ndarray:
    """Return the map of the source ``X`` that minimises the objective at fixed weights.

    Its rank is at most the number of classes, so only that many columns are solved for.
    """
    X, y, alpha = X[alpha > 0], y[alpha > 0], alpha[alpha > 0]
    source = ClassTotals.of(X, y, len(target.counts), alpha)
    pairs = pair_weights(source.counts, n_labelled, target.counts)
    class_means = (source.sums / source.counts).astype(X.dtype)
    shares = source.counts / source.counts.sum()
    means = np.vstack([class_means, shares.T @ class_means], dtype=X.dtype)
    row_weights = ((pairs * target.counts)[y] * alpha[:, None]).astype(X.dtype)

    def product(flat: np.ndarray) -> np.ndarray:
        V = flat.reshape(X.shape[1], -1)
        return (X.T @ (row_weights * (X @ V)) + means.T @ (means @ V) + ridge * V).ravel()

    system = LinearOperator((class_means.size,) * 2, product, dtype=X.dtype)
    solved, unsolved = cg(system, class_means.T.ravel(), rtol=1e-5)
    if unsolved:
        warn("CDLS's map did not converge. Raise ridge.", ConvergenceWarning, stacklevel=2)
    images = shares * target_mean + (1 / target.counts + pairs * source.counts) * target.sums
    return solved.reshape(X.shape[1], -1) @ images.astype(X.dtype)


def select_landmarks(
    mapped: np.ndarray,
    y_source: np.ndarray,
    unlabelled: np.ndarray,
    guesses: np.ndarray,
    anchors: ClassTotals,
    share: float,
) -> list[np.ndarray]:
    """Return the weights of the mapped source rows, and those of the pseudo-labelled rows."""
    rows = np.vstack([mapped, unlabelled])
    groups = np.concatenate([y_source, len(anchors.counts) + guesses])
    weights = frank_wolfe(landmark_gradient(rows, groups, anchors, share), groups, share)
    return np.split(weights, [len(mapped)])


def landmark_gradient(
    rows: np.ndarray, groups: np.ndarray, anchors: ClassTotals, share: float
) -> Callable[[np.ndarray], np.ndarray]:
    """The gradient of the authors' quadratic programme, as a function of the landmark weights.

    ``groups`` is the class of a source row, and n_classes more for a pseudo-labelled one. The
    coefficients are those of the released program, not of the map's objective: see the docs.
    """
    n_groups = 2 * len(anchors.counts)
    source_counts, guessed = np.split(share * np.bincount(groups, minlength=n_groups)[:, None], 2)
    target_counts = anchors.counts + guessed
    pairs = pair_weights(source_counts, anchors.counts, target_counts)
    n_source, n_target = source_counts.sum(), target_counts.sum()
    norm_weights = np.vstack([n_target * pairs, (anchors.counts.sum() + n_source) * pairs]) / 2
    linear = norm_weights[groups, 0] * np.einsum("ij,ij->i", rows, rows)

    def gradient(weights: np.ndarray) -> np.ndarray:
        u, v = np.split(class_sums(rows, groups, n_groups, weights), 2)
        t = v + anchors.sums
        class_gaps = u / source_counts - t / target_counts
        gap = u.sum(axis=0) / n_source - t.sum(axis=0) / n_target
        by_u = gap / n_source + class_gaps / source_counts - pairs * t
        by_v = (
            (v - u).sum(axis=0) / (n_source * n_target)
            + anchors.sums.sum(axis=0) / n_target**2
            - class_gaps / target_counts
            - pairs * (u + anchors.sums)
        )
        return linear + np.einsum("ij,ij->i", rows, np.vstack([by_u, by_v])[groups])

    return gradient


def frank_wolfe(
    gradient: Callable[[np.ndarray], np.ndarray], groups: np.ndarray, share: float
) -> np.ndarray:
    """Descend a quadratic over weights in [0, 1] whose mean is ``share`` in every group."""
    sizes = np.bincount(groups)
    best_first = np.concatenate([(share * n - np.arange(n)).clip(0, 1) for n in sizes])
    weights = np.full(len(groups), float(share))
    slopes, vertex = gradient(weights), np.empty_like(weights)
    for _ in range(FRANK_WOLFE_STEPS):
        vertex[np.lexsort([slopes, groups])] = best_first
        direction = vertex - weights
        descent = -slopes @ direction
        if descent <= 1e-5 * np.abs(slopes).sum():
            break
        change = gradient(vertex) - slopes
        step = descent / max(change @ direction, descent)
        weights, slopes = (1 - step) * weights + step * vertex, slopes + step * change
    return weights
