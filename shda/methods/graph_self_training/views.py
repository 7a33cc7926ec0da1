"""Ways to measure how alike two rows are, and choosing one for a table."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from shda.core.arrays import sample_rows, unit_rows
from shda.core.problem import Problem, Shared
from shda.errors import InputError
from shda.methods.graph_self_training.tuning import Tuning

NARROW = 32
"""Up to this many varying columns, a table is taken for measurements, not for an embedding."""
BATCH_CELLS = 2**18
PCA_CELLS = 2**27


@dataclass(frozen=True)
class View:
    """Whether columns are brought to one range, and whether rows are compared by angle."""

    equalise: bool
    angles: bool


VIEWS = [View(equalise, angles) for equalise in (False, True) for angles in (False, True)]


class Ranges:
    """Each column's ``floor`` and ``span``, which a few wild values do not move.

    The span covers the values above the floor, so that a sparse column has one too. The table is
    ``skewed`` if its values crowd near the floors, as counts and rectified activations do.
    """

    def __init__(self, X: np.ndarray) -> None:
        sample = sample_rows(X, 4096)
        columns = np.empty(sample.shape[::-1], dtype=X.dtype)
        for rows in gen_batches(len(sample), 32):  # Transposing in blocks stays in the cache.
            columns[:, rows] = sample[rows].T
        columns.sort()
        n_rows = columns.shape[1]
        self.floor = columns[:, n_rows // 50 + (n_rows >= 20)].copy()
        above = (columns > self.floor[:, None]).sum(axis=1)
        ceiling = columns[np.arange(len(columns)), -1 - above // 50 - (above >= 10)]
        self.span = np.where(above > 0, ceiling - self.floor, self.floor - columns[:, 0])
        self.varying = self.span > 0
        if not self.varying.any():
            raise InputError("Every feature is constant, so nothing tells the classes apart.")
        values = self.shares(sample_rows(X, 128)).compress(self.varying, axis=1).clip(0, 1)
        values -= values.mean()
        self.skewed = bool((values**2 * values).mean() > (values**2).mean() ** 1.5)

    def shares(self, X: np.ndarray) -> np.ndarray:
        """Place each value in its column's range, from 0 to 1, and clip those far outside."""
        with np.errstate(over="ignore"):
            shares = X - self.floor
            shares /= np.where(self.varying, self.span, np.inf)
        return shares.clip(-1, 3, out=shares).astype(np.float32, copy=False)

    def default_view(self) -> View:
        """Guess the view from the columns alone."""
        spans = self.span[self.varying]
        if len(spans) <= NARROW:
            return View(equalise=True, angles=False)
        # Counts differ in range by nature, and principal components shrink from first to last.
        ranks = spans.argsort().argsort()
        components = np.corrcoef(ranks, np.arange(len(spans)))[0, 1] < -0.8
        natural_ratio = 100 if components else 20 if self.skewed else 5
        return View(equalise=bool(spans.max() / natural_ratio > np.median(spans)), angles=True)


class Scaling:
    """Map rows to vectors that can be compared in one view."""

    def __init__(self, X: np.ndarray, ranges: Ranges, view: View, tuning: Tuning) -> None:
        self.ranges, self.view = ranges, view
        self.roots = view.angles and ranges.skewed
        weights = ranges.varying if view.equalise else ranges.span / ranges.span.max()
        self.weights = weights.astype(np.float32)
        if self.roots:
            # Like an inverse document frequency, this turns down the columns that all rows use.
            power = np.mean(self(sample_rows(X, 512)) ** 2, axis=0)
            self.weights /= np.sqrt(power + tuning.common_columns * power.mean() + 1e-30)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        rows = self.ranges.shares(X)
        rows *= self.weights
        return unit_rows(np.copysign(np.sqrt(np.abs(rows)), rows)) if self.roots else rows


class Embedding:
    """Map rows to their leading principal components in one view."""

    def __init__(self, X: np.ndarray, scaling: Scaling, n_components: int) -> None:
        self.scaling = scaling
        rows = scaling(sample_rows(X, min(8192, PCA_CELLS // X.shape[1])))
        self.centre = rows.mean(axis=0)
        rows -= self.centre
        width = min(n_components, *rows.shape)
        self.axes = randomized_svd(rows, width, n_iter=2, random_state=0)[2].T

    def __call__(self, X: np.ndarray) -> np.ndarray:
        batches = gen_batches(len(X), max(64, BATCH_CELLS // X.shape[1]))
        return np.vstack([self._project(X[rows]) for rows in batches])

    def _project(self, X: np.ndarray) -> np.ndarray:
        rows = self.scaling(X) - self.centre
        if self.scaling.view.angles:
            return unit_rows(rows @ self.axes)
        # Neighbours in few dimensions are too close for squared distances in single precision.
        return rows @ self.axes.astype(np.float64)


def choose_scaling(problem: Problem, shared: Shared, tuning: Tuning) -> Scaling:
    """Take the view that suits the columns, unless the labelled rows clearly prefer another."""
    ranges = shared(Ranges, problem.X)
    default = ranges.default_view()
    views = [view for view in VIEWS if not view.angles or ranges.varying.sum() > 3]
    scalings = {view: shared(Scaling, problem.X, ranges, view, tuning) for view in views}
    rows = sample_rows(np.flatnonzero(problem.labelled), 256)
    X, y = problem.X[rows], problem.y[rows]
    if np.bincount(y).max() < 2:
        return scalings[default]
    losses = {view: neighbour_losses(scalings[view], X, y) for view in views}

    def assured_gain(view: View) -> float:
        """The mean gain over the default view, less 2.5 standard errors."""
        gains = losses[default] - losses[view]
        return gains.mean() - 2.5 * np.sqrt((gains.var() + 0.1) / len(gains))

    best = max(views, key=assured_gain)
    return scalings[best if assured_gain(best) > 0 else default]


def neighbour_losses(scaling: Scaling, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row with a classmate: log(1 + rows of other classes before its nearest two)."""
    points = scaling(X)
    points -= points.mean(axis=0)
    distances = euclidean_distances(unit_rows(points) if scaling.view.angles else points)
    others = y[:, None] != y
    mates = np.where(others | np.eye(len(y), dtype=bool), np.inf, distances)
    nearest = np.sort(mates, axis=1)[:, :2]
    before = ((distances[:, None] <= nearest[:, :, None]) & others[:, None]).sum(axis=2)
    return np.ma.array(np.log1p(before), mask=np.isinf(nearest)).mean(axis=1).compressed()
