"""The rule for domains whose rows lie among each other: unknown is where source rows are scarce."""

from collections.abc import Callable
from functools import partial

import numpy as np

from shda.core.arrays import evenly_spaced, sparse_rows, unit_rows
from shda.universal.open_prototypes.constants import Constants
from shda.universal.open_prototypes.graph import Graph, Search, links

FOLDS = 5
GRID = 1024
TESTED_ROWS = 1000
TESTED_NEIGHBOURS = 8
LEAST_SOURCE_ROWS = 50
LEAST_PAIRS = 10
# Equal rows are common in tables, and must not make a weight infinite.
LEAST_DISTANCE = 0.05


def alignment(
    target: np.ndarray, source: np.ndarray, limit: float
) -> Callable[[np.ndarray], np.ndarray] | None:
    """A map of rows under which the domains' segregation is below ``limit``, if there is one."""
    align = partial(without, np.zeros_like(target[0]))
    # Without any offset, its estimate would join a private class of each domain.
    if segregation(align(target), align(source)) < limit:
        return align
    align = partial(without, offset_direction(target, source))
    return align if segregation(align(target), align(source)) < limit else None


def offset_direction(target: np.ndarray, source: np.ndarray) -> np.ndarray:
    """The mean direction from source rows to target rows that are their mutual neighbours."""
    target, source = evenly_spaced(target, TESTED_ROWS), evenly_spaced(source, TESTED_ROWS)
    forth = links(Search(target).nearest(source, TESTED_NEIGHBOURS)[1], len(target))
    back = links(Search(source).nearest(target, TESTED_NEIGHBOURS)[1], len(source))
    pairs = forth.minimum(back.T)
    return unit_rows((pairs.sum(axis=0) @ target - pairs.sum(axis=1) @ source)[None])[0]


def without(direction: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Take a direction out of the rows. On a grid, equal rows stay equal despite rounding."""
    return np.round(GRID * unit_rows(rows - np.outer(rows @ direction, direction))) / GRID


def segregation(target: np.ndarray, source: np.ndarray) -> float:
    """How far the domains keep apart where they meet: from 0, well mixed, to 1.

    Take a source row and a target row that are each other's neighbours. Without a shift, source
    rows are as common among the other neighbours of one as of the other, whatever classes either
    domain lacks. This is the mean difference of the two shares, less its standard error.
    """
    if len(source) < LEAST_SOURCE_ROWS:
        return 1
    target, source = evenly_spaced(target, TESTED_ROWS), evenly_spaced(source, TESTED_ROWS)
    rows = np.vstack([target, source])
    # Many equal rows would all choose the same few, and have hardly any mutual neighbours.
    rows += np.random.default_rng(0).random(rows.shape, np.float32) / GRID
    _, indices = Search(rows).others(TESTED_NEIGHBOURS)
    n, graph = len(target), links(indices, len(indices))
    of_source, of_target = graph.minimum(graph.T)[n:, :n].nonzero()
    if len(of_source) < LEAST_PAIRS:
        return 1
    counts = (indices >= n).sum(axis=1)
    gaps = (counts[n + of_source] - (counts[of_target] - 1)) / (TESTED_NEIGHBOURS - 1)
    return float(gaps.mean() - gaps.std() / np.sqrt(len(gaps)))


class OverlapRule:
    """Judges a row by the source rows around it. ``graph`` has the target's rows, then those."""

    def __init__(self, graph: Graph, y: np.ndarray, constants: Constants) -> None:
        n = len(graph.rows) - len(y)
        self.graph, self.y, self.constants = graph, y, constants
        self.source = Search(graph.rows[n:])
        folds = np.zeros((len(graph.rows), FOLDS), np.float32)
        folds[n + np.argsort(y, kind="stable"), np.arange(len(y)) % FOLDS] = 1
        densities = graph.smooth(folds, constants.reach)
        self.density = densities.mean(axis=1)

        # Without its own fold, a source row scores as a known target row would.
        around = graph.own_shares[n:]
        others = ((around @ densities) * (1 - folds[n:])).sum(axis=1) / (FOLDS - 1)
        _, held_out = self._judge(others, *self.source.others(graph.neighbours))
        # A class counts by the odds of target rows in it, so one that the target lacks does not.
        share = np.bincount(y, around[:, :n].sum(axis=1)) / np.bincount(y)
        self.fitted = self._judge(
            graph.own_shares[:n] @ self.density,
            *self.source.nearest(graph.rows[:n], graph.neighbours),
        )
        self.threshold = cheapest_cut(self.fitted[1], held_out, (share / (1 - share))[y], constants)

    def judge(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's class and score."""
        density = self.graph.shares(rows) @ self.density
        return self._judge(density, *self.source.nearest(rows, self.graph.neighbours))

    def _judge(
        self, density: np.ndarray, distances: np.ndarray, indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        distances = np.hypot(distances, LEAST_DISTANCE)
        votes = sparse_rows(
            distances**-self.constants.vote_power, self.y[indices], self.y.max() + 1
        )
        return votes.argmax(axis=1), density / distances[:, 0]


def cheapest_cut(
    scores: np.ndarray, known: np.ndarray, weights: np.ndarray, constants: Constants
) -> float:
    """The cut that rejects the most ``scores`` for the least weight of ``known`` ones."""
    order = np.argsort(known)
    known, lost = known[order], np.cumsum(np.r_[0, weights[order] + 1e-9])
    lost /= lost[-1]
    # Cut i rejects the i lowest values, and lies half way between them and the next.
    values, counts = np.unique(scores, return_counts=True)
    below = np.r_[0, values[:-1]]
    rejected = (counts.cumsum() - counts) / len(scores)
    alarms = lost[np.searchsorted(known, below)]
    best = np.argmax(rejected - alarms - constants.false_alarm_cost * alarms**2)
    typical = known[np.searchsorted(lost[1:], 0.5)]
    return float(min((below[best] + values[best]) / 2, constants.ceiling * typical))
