"""GraphSelfTraining: label diffusion on the target's own graph, then self-training."""

from typing import ClassVar

import numpy as np
from scipy.special import log_softmax

from shda.core.arrays import sample_rows
from shda.core.problem import Problem, Shared
from shda.errors import InputError
from shda.methods.base import SoftmaxEstimator
from shda.methods.graph_self_training.graph import Graph
from shda.methods.graph_self_training.propagation import propagate
from shda.methods.graph_self_training.tuning import Tuning
from shda.methods.graph_self_training.views import Scaling, choose_scaling
from shda.methods.graph_self_training.weights import interpolate

MAX_SCORES = 100_000_000
"""The most rows × classes."""
FOLDS = 3
ENOUGH_HELD_OUT = 100


class GraphSelfTraining(SoftmaxEstimator):
    """Label rows from their own geometry. It needs no source, and nothing in it is random.

    Rows are scaled to suit their columns, projected on principal components, and joined in a
    neighbour graph. The first scores blend the labels, diffused over the graph, with a ridge
    regression on the labelled rows. Each round turns the scores into soft labels, and rescores
    every row by a linear discriminant fitted to them, by its neighbours' votes, and by the first
    scores. The graph's weight grows as fewer of its edges join different classes. ``propagate``
    states the update, and ``Tuning`` names its numbers.

    A new row takes a weighted mean of the scores of the nearest training rows. Probabilities are
    calibrated on labelled rows that are held out in turn.

    Parameters
    ----------
    n_neighbors : int
        Edges that each row adds to the graph, at most the square root of the number of rows.
    n_components : int
        Principal components to keep.
    rounds : int
        Rounds of self-training.
    exact_neighbors : bool
        Search exactly beyond 8,192 distinct rows too, in time quadratic in the rows.

    Attributes
    ----------
    view_ : View
        Whether the columns were brought to one range, and whether rows were compared by angle.

    References
    ----------
    The method is this package's own. Its diffusion follows Calder, Cook, Thorpe and Slepčev,
    "Poisson learning: graph based semi-supervised learning at very low label rates", ICML 2020.
    """

    n_neighbors: int = 8
    n_components: int = 128
    rounds: int = 8
    exact_neighbors: bool = False

    uses_source = False
    scales_rows = False
    max_rows = 2_000_000
    tuning: ClassVar[Tuning] = Tuning()

    def _fit(self, problem: Problem, shared: Shared) -> np.ndarray:
        check_scores(len(problem.X), problem.n_classes)
        graph = self._graph(problem.X, choose_scaling(problem, shared, self.tuning), shared)
        nodes, y = graph.node_of_row[problem.labelled], problem.y[problem.labelled]
        self.view_, self.locator_ = graph.locator.embedding.scaling.view, graph.locator
        self.logits_ = calibrate(graph, nodes, y) * propagate(graph, nodes, y, self.rounds)
        return graph.at_rows(self.logits_)

    def _graph(self, X: np.ndarray, scaling: Scaling, shared: Shared) -> Graph:
        settings = self.n_components, self.n_neighbors, self.exact_neighbors, self.tuning
        return shared(Graph, X, scaling, *settings)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return interpolate(self.locator_(X), self.logits_)


def check_scores(n_rows: int, n_classes: int) -> None:
    if n_rows * n_classes > MAX_SCORES:
        raise InputError(
            f"The graph takes at most {MAX_SCORES:,} rows × classes, but got "
            f"{n_rows:,} × {n_classes:,}. Fit on a sample, and predict the rest."
        )


def calibrate(graph: Graph, nodes: np.ndarray, y: np.ndarray) -> float:
    """Return the factor on the logits that best predicts held-out labels, in short fits.

    A class's only label is never held out.
    """
    order = y.argsort(kind="stable")
    folds = np.empty_like(y)
    folds[order] = np.where(np.bincount(y)[y[order]] > 1, np.arange(len(y)) % FOLDS, -1)
    logits, truth = np.empty((0, y.max() + 1)), y[:0]
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        rows = sample_rows(np.flatnonzero(held), 1000)
        scores = propagate(graph, nodes[~held], y[~held], rounds=2)[nodes[rows]]
        logits, truth = np.vstack([logits, scores]), np.r_[truth, y[rows]]
        if len(truth) >= ENOUGH_HELD_OUT:
            break
    return best_factor(logits, truth)


def best_factor(logits: np.ndarray, y: np.ndarray) -> float:
    """The likeliest factor on ``logits``. A log-normal prior holds it near 1 if ``y`` is short."""
    factors = np.geomspace(0.02, 6, 60)
    fits = [log_softmax(f * logits, axis=1)[np.arange(len(y)), y].sum() for f in factors]
    return float(factors[np.argmax(fits - 2 * np.log(factors) ** 2)])
