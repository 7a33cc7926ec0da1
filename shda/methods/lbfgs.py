"""L-BFGS with a fixed budget of line searches.

SciPy's version works in double precision and keeps books for bounds, which on long vectors
costs more than a cheap objective does: it doubles DDACL's time.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
MEMORY = 4
MAX_EVALUATIONS = 20
SUFFICIENT_DECREASE = 0.05
CURVATURE = 0.9


def minimise(objective: Objective, x: np.ndarray, n_searches: int) -> np.ndarray:
    """Descend from ``x``. The objective returns its value and gradient."""
    value, gradient = objective(x)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
    for _ in range(n_searches):
        direction = -gradient
        projections = []
        for move, change, curvature in reversed(history):
            projections.append(move @ direction / curvature)
            direction -= projections[-1] * change
        if history:
            _, change, curvature = history[-1]
            direction *= curvature / (change @ change)
        else:
            direction /= np.linalg.norm(gradient) or 1
        for move, change, curvature in history:
            direction += (projections.pop() - change @ direction / curvature) * move

        found = wolfe_search(objective, x, value, float(gradient @ direction), direction)
        if found is None:
            break
        move, change = found[0] - x, found[2] - gradient
        if (curvature := float(move @ change)) > 0:
            history.append((move, change, curvature))
        x, value, gradient = found
    return x


def wolfe_search(
    objective: Objective, x: np.ndarray, value: float, slope: float, direction: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """Find a point that meets the weak Wolfe conditions, with its value and gradient."""
    if -slope <= np.finfo(x.dtype).eps * abs(value):
        return None
    low, step, high = 0.0, 1.0, np.inf
    for _ in range(MAX_EVALUATIONS):
        point = x + step * direction
        new_value, gradient = objective(point)
        if not new_value <= value + SUFFICIENT_DECREASE * step * slope:
            high = step
        elif gradient @ direction < CURVATURE * slope:
            low = step
        else:
            return point, new_value, gradient
        step = 3 * step if high == np.inf else (low + high) / 2
    return None
