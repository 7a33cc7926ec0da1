"""SHFA: semi-supervised heterogeneous feature augmentation."""

from collections.abc import Mapping
from typing import Any
from warnings import warn

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from shda.core.arrays import row_blocks
from shda.core.labels import UNLABELLED
from shda.core.problem import Problem, Shared
from shda.core.progress import progress
from shda.errors import InputError
from shda.methods.base import Estimator
from shda.methods.shfa.kernels import Kernels, Spectrum
from shda.methods.shfa.mixture import WorkingSet
from shda.methods.shfa.squared_hinge import Hessians, dots, ratio, solve

RELATIVE_TOLERANCE = 1e-3
MARGIN_TOLERANCE = 1e-2
MAX_MIXTURE_STEPS = 100
SEARCH_BLOCK = 32
PREDICTION_ROWS = 2048


class SHFA(Estimator):
    """Semi-supervised heterogeneous feature augmentation.

    Each class has a one-versus-rest, squared-hinge SVM on all rows of both domains. Its kernel
    is a learned mixture Σ d_m (K + 11ᵀ + g_m g_mᵀ) ∘ y_m y_mᵀ with ‖d‖_p ≤ 1. K holds a Gaussian
    kernel for each domain, g_m couples the domains, and y_m guesses the unlabelled rows' signs.
    Each round adds the most violated pair (y, g) as a cutting plane, and refits the mixture.

    Parameters
    ----------
    C_source, C_target, C_unlabelled : float
        Weights of the loss on source, labelled target and unlabelled rows.
    coupling : float
        λ, the budget of the coupling between the domains.
    p : float
        The norm that bounds the mixture's weights, at least 1.
    n_rounds : int
        The most cutting planes. This limit is usually reached, so it acts as a regulariser.
    class_proportions : mapping, sequence or None
        Each class's share or count of the unlabelled rows, by label or in sorted order of the
        labels. By default, its share of the labelled target rows.
    random_state : int or None
        Seeds the noise domain that stands in for a missing source. Nothing else is random.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n_classes, n_rows)
        Each class's coefficients of the Gaussian kernel on the target's rows.
    intercept_ : ndarray of shape (n_classes,)
    mixture_weights_ : ndarray of shape (n_classes, n_components)
        The weights d. They are 0 for the rounds after a class has converged.

    References
    ----------
    W. Li, L. Duan, D. Xu and I. W. Tsang, "Learning with augmented features for supervised and
    semi-supervised heterogeneous domain adaptation", IEEE TPAMI 36(6):1134-1148, 2014.
    """

    C_source: float = 1.0
    C_target: float = 1.0
    C_unlabelled: float = 1e-3
    coupling: float = 1.0
    p: float = 1.5
    n_rounds: int = 50
    class_proportions: Any = None
    random_state: int | None = 0

    max_rows = 20_000

    def _fit(self, problem: Problem, shared: Shared) -> np.ndarray:
        if min(self.C_source, self.C_target, self.C_unlabelled) == 0 or self.p < 1:
            raise InputError("SHFA needs C_source, C_target and C_unlabelled > 0, and p >= 1.")
        n_positive = self._positive_counts(problem)
        source, target = shared(Spectrum, problem.X_source), shared(Spectrum, problem.X)
        kernels = shared(Kernels, source, target, self.coupling)
        search = LabellingSearch(kernels, problem, n_positive)
        target_costs = np.where(problem.labelled, self.C_target, self.C_unlabelled)
        costs = np.hstack([np.full(kernels.n_source, self.C_source), target_costs], dtype="f")

        planes = WorkingSet(kernels, problem.n_classes, self.n_rounds)
        signs = search.signs_from(supervised_scores(target.matrix, problem, self.C_target))
        first = (self.coupling / len(costs)) ** 0.5 * kernels.first_coupling[None]
        planes.add(signs, first, kernels.times(first))

        path = [np.zeros_like(signs)]
        weights, objective = np.empty((len(signs), 0), "f"), np.zeros(len(signs))
        active = np.ones(len(signs), dtype=bool)
        for _ in progress(range(self.n_rounds), self.n_rounds, "round"):
            # A class that has converged keeps its mixture, while the others start afresh.
            weights = np.pad(weights, [(0, 0), (0, 1)])
            weights[active] = planes.size ** (-1 / self.p)
            previous = objective
            weights, path, margins, objective = self._fit_mixture(
                planes, weights, costs, path, active
            )
            a = path[-1]
            active &= ~settled(objective, previous)
            if planes.size == self.n_rounds or not active.any():
                break
            signs = search.most_violated(np.where(margins < 1, a, 0).clip(min=0))
            image = kernels.times(a * signs)
            scale = np.sqrt(ratio(float(self.coupling), dots(a * signs, image)))
            planes.add(signs, scale * a * signs, scale * image)

        coefficients, self.intercept_ = planes.expansion(weights, a)
        self.dual_coef_ = coefficients[:, kernels.n_source :].copy()
        self.kernel_, self.mixture_weights_ = target.kernel, weights
        return target.matrix @ self.dual_coef_.T + self.intercept_

    def _fit_mixture(
        self,
        planes: WorkingSet,
        weights: np.ndarray,
        costs: np.ndarray,
        last_path: list[np.ndarray],
        active: np.ndarray,
    ) -> tuple[np.ndarray, list[np.ndarray], np.ndarray, np.ndarray]:
        """Alternate between the SVMs and the weights of the active classes' mixtures.

        The authors' multipliers lie on the simplex: they are a/Σa, and their margin ρ is 1/Σa.
        Returns the weights, the path (each step's a), the margins and the objective −ρ/2. One
        round's path is much like the last one's, which therefore gives the solver its starts.
        """
        objective, p = np.zeros(len(weights)), float(self.p)
        path, a = [], last_path[0]
        for step in range(1, MAX_MIXTURE_STEPS + 1):
            a, margins = solve(planes.mixture(weights), costs, a, MARGIN_TOLERANCE)
            path.append(a)
            # This equals Σa at the optimum, and its error near there is of second order.
            total = np.vecdot(a, 2 - margins - a / costs)
            objective, previous = -0.5 / total, objective
            active = active & ~settled(objective, previous)
            if not active.any():
                break
            if step == MAX_MIXTURE_STEPS:
                warn("SHFA's mixture did not converge. Raise p.", ConvergenceWarning, 2)
                break
            norms = weights * np.sqrt(planes.quadratic_forms(a))
            updated = norms ** (2 / (p + 1))
            updated /= np.linalg.norm(updated, p, axis=1, keepdims=True)
            weights = np.where(active[:, None], updated, weights)
            if step < len(last_path):
                a = a + active[:, None] * (last_path[step] - last_path[step - 1])
        return weights, path, margins, objective

    def _positive_counts(self, problem: Problem) -> np.ndarray:
        """Return how many unlabelled rows each class's labellings call positive."""
        given = self.class_proportions
        if given is None:
            given = np.bincount(problem.y[problem.labelled])
        elif isinstance(given, Mapping):
            given = [given.get(label, np.nan) for label in self.classes_.tolist()]
        message = (
            "class_proportions needs a number for each of the classes "
            f"{self.classes_.tolist()}, none negative and not all 0."
        )
        try:
            shares = np.asarray(given, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(message) from error
        if shares.shape != self.classes_.shape or not 0 <= shares.min() < shares.sum() < np.inf:
            raise InputError(message)
        return np.rint(shares / shares.sum() * (~problem.labelled).sum()).astype(int)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        blocks = row_blocks(X, PREDICTION_ROWS)
        scores = [self.kernel_(rows) @ self.dual_coef_.T for rows in blocks]
        return np.vstack(scores) + self.intercept_


def settled(objective: np.ndarray, previous: np.ndarray) -> np.ndarray:
    return np.abs(objective - previous) <= RELATIVE_TOLERANCE * np.abs(objective)


def one_versus_rest(y: np.ndarray, n_classes: int) -> np.ndarray:
    return np.where(np.arange(n_classes)[:, None] == y, 1, -1).astype(np.float32)


def supervised_scores(kernel: np.ndarray, problem: Problem, cost: float) -> np.ndarray:
    """Score the unlabelled rows by each class's SVM on the labelled target rows alone."""
    labelled = problem.labelled
    rows = kernel[labelled] + 1
    signs = one_versus_rest(problem.y[labelled], problem.n_classes)
    block = rows[:, labelled]
    sketch = signs[:, None]
    hessians = Hessians(lambda a: signs * (signs * a @ block), sketch, np.ones_like(signs))
    a, _ = solve(hessians, np.full(len(rows), cost, "f"), 0 * signs, MARGIN_TOLERANCE / 100)
    return a * signs @ rows[:, ~labelled]


class LabellingSearch:
    """Labellings that keep the known signs, and call a fixed number of other rows positive."""

    def __init__(self, kernels: Kernels, problem: Problem, n_positive: np.ndarray) -> None:
        self.kernels, self.n_positive = kernels, n_positive
        y = np.concatenate([problem.y_source, problem.y])
        self.known_signs = one_versus_rest(y, problem.n_classes)
        self.unlabelled = np.flatnonzero(y == UNLABELLED)
        self.columns = kernels.root_columns(self.unlabelled - kernels.n_source)
        self.magnitudes = np.abs(self.columns)

    def signs_from(self, scores: np.ndarray) -> np.ndarray:
        """Call each class's highest-scoring unlabelled rows positive. Earlier rows win ties."""
        signs = self.known_signs.copy()
        for c, order in enumerate(np.argsort(-scores, axis=1, kind="stable")):
            signs[c, self.unlabelled[order[: self.n_positive[c]]]] = 1
        return signs

    def most_violated(self, a: np.ndarray) -> np.ndarray:
        """Return each class's labelling y with the largest entry of |F·(a ∘ y)|."""
        known, free = a * self.known_signs, a[:, self.unlabelled]
        known[:, self.unlabelled] = 0
        bases = self.kernels.times_root(known)
        bounds = np.abs(bases) + free @ self.magnitudes.T
        scores = list(map(self._best_column, free, bases, bounds, self.n_positive))
        return self.signs_from(np.array(scores))

    def _best_column(
        self, free: np.ndarray, bases: np.ndarray, bounds: np.ndarray, n_positive: int
    ) -> np.ndarray:
        """Try columns in descending order of their bounds, until none left can win."""
        order, best, scores = np.argsort(-bounds), -1.0, free
        for start in range(0, len(order), SEARCH_BLOCK):
            block = order[start : start + SEARCH_BLOCK]
            if bounds[block[0]] <= best:
                break
            terms = self.columns[block] * free
            ranked = np.sort(terms, axis=1)
            chosen = [ranked[:, len(free) - n_positive :], ranked[:, :n_positive]]
            merits = np.abs(bases[block] + 2 * np.sum(chosen, axis=2) - terms.sum(axis=1))
            lowest, j = np.unravel_index(merits.argmax(), merits.shape)
            if merits[lowest, j] > best:
                best, scores = merits[lowest, j], -terms[j] if lowest else terms[j]
        return scores
