"""A Newton solver for several squared-hinge SVMs at once, each known by products alone."""

from collections.abc import Callable
from dataclasses import dataclass
from warnings import warn

import numpy as np
from sklearn.exceptions import ConvergenceWarning

Product = Callable[[np.ndarray], np.ndarray]
MAX_NEWTON_STEPS = 50
MAX_CG_STEPS = 100
CG_REDUCTION = 0.1
MAX_HALVINGS = 20


@dataclass(frozen=True)
class Hessians:
    """One positive semi-definite matrix H per problem.

    ``times`` multiplies each row of a (problem, n) array by its H. The preconditioner takes H
    to be sketchᵀ·sketch + diag(remainder), with a sketch of shape (problem, rank, n).
    """

    times: Product
    sketch: np.ndarray
    remainder: np.ndarray


def solve(
    H: Hessians, costs: np.ndarray, a: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise ½aᵀ(H + diag(1/costs))a − Σa over a ≥ 0. Return a and the margins Ha.

    Starting from the given ``a``, this takes Newton steps on the primal problem,
    ½aᵀHa + ½Σ costs·max(0, 1 − Ha)², which has the same solution and no constraint. It ends
    when a / costs is within ``tolerance`` of max(0, 1 − Ha).
    """
    margins = H.times(a)
    for done in range(MAX_NEWTON_STEPS + 1):
        unsolved = np.abs(a / costs - (1 - margins).clip(min=0)).max(axis=1) > tolerance
        if not unsolved.any():
            break
        if done == MAX_NEWTON_STEPS:
            warn("SHFA's SVMs did not converge. Lower the C settings.", ConvergenceWarning, 2)
            break
        move, change = newton_step(H, costs, a, margins, tolerance)
        step = step_lengths(costs, a, margins, move, change) * unsolved[:, None]
        a, margins = a + step * move, margins + step * change
    return a, margins


def newton_step(
    H: Hessians, costs: np.ndarray, a: np.ndarray, margins: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Solve for the rows inside the margin by conjugate gradients, and drop all others.

    Returns the move of ``a``, and that of the margins.
    """
    support = margins < 1
    move = np.where(support, 0, -a)
    change = H.times(move) if move.any() else np.zeros_like(move)
    residual = support * (1 - margins - change - a / costs)
    precondition = woodbury(H.sketch, support / (1 / costs + H.remainder))
    direction = precondition(residual)
    size = dots(residual, direction)
    goal = CG_REDUCTION**2 * size
    for _ in range(MAX_CG_STEPS):
        image = H.times(direction)
        curved = support * image + direction / costs
        step = ratio(size, dots(direction, curved))
        move += step * direction
        change += step * image
        residual -= step * curved
        preconditioned = precondition(residual)
        size, previous = dots(residual, preconditioned), size
        if ((size <= goal) | (np.abs(residual).max(axis=1, keepdims=True) < tolerance)).all():
            break
        direction = preconditioned + ratio(size, previous) * direction
    return move, change


def woodbury(sketch: np.ndarray, inverse_diagonal: np.ndarray) -> Product:
    """Return the product with (sketchᵀ·sketch + diagonal)⁻¹."""
    scaled = sketch * inverse_diagonal[:, None]
    core = np.linalg.inv(scaled @ sketch.mT + np.eye(sketch.shape[1]))

    def times(V: np.ndarray) -> np.ndarray:
        # The core is in double precision, since rows of the sketch may be nearly parallel.
        weights = (core @ (scaled @ V[:, :, None])).astype(V.dtype)
        return inverse_diagonal * V - (weights.mT @ scaled)[:, 0]

    return times


def step_lengths(
    costs: np.ndarray, a: np.ndarray, margins: np.ndarray, move: np.ndarray, change: np.ndarray
) -> np.ndarray:
    """Halve each problem's step until its primal objective does not rise."""

    def primal(step: np.ndarray) -> np.ndarray:
        moved = margins + step * change
        return dots(a + step * move, moved) + dots(costs, (1 - moved).clip(min=0) ** 2)

    step = np.ones_like(a[:, :1])
    ceiling = primal(0 * step) * (1 + 1e-5)
    for _ in range(MAX_HALVINGS):
        rises = primal(step) > ceiling
        if not rises.any():
            break
        step[rises] /= 2
    return step


def dots(U: np.ndarray, V: np.ndarray) -> np.ndarray:
    return np.vecdot(U, V)[..., None]


def ratio(top: np.ndarray | float, bottom: np.ndarray) -> np.ndarray:
    """Divide, giving 0 for a problem that has nothing left to solve."""
    return top / np.where(bottom > 0, bottom, np.inf)
