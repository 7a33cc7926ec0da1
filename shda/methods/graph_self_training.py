"""GraphSelfTraining: label diffusion on the target's own graph, then self-training."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.extmath import randomized_svd

from shda.data.domain import unit_rows
from shda.methods.base import SoftmaxEstimator
from shda.methods.problem import Problem, Shared


@dataclass(eq=False, repr=False, kw_only=True)
class GraphSelfTraining(SoftmaxEstimator):
    """Diffuse the labels over a neighbour graph, then self-train a ridge classifier."""

    n_neighbors: int = 10
    n_components: int = 128
    rounds: int = 5

    uses_source = False
    max_rows = 2_000_000

    @staticmethod
    def _preprocess(X: np.ndarray) -> np.ndarray:
        return unit_rows(np.sign(X) * np.sqrt(np.abs(X)))

    def _fit(self, problem: Problem, shared: Shared) -> None:
        self.mean_, self.axes_, Z, graph = shared(
            geometry, problem.X, self.n_components, self.n_neighbors
        )
        rows = problem.labelled
        given = np.eye(problem.n_classes)[problem.y[rows]]
        seeds = np.zeros((len(Z), problem.n_classes))
        seeds[rows] = given / given.sum(0)
        seeds[rows] -= seeds[rows].mean(1, keepdims=True)
        scores = sum(
            standard(diffuse(graph, s, a)) for s, a in [(seeds, 0.9), (Z @ (Z.T @ seeds), 0.5)]
        )
        solver = np.linalg.solve(Z.T @ Z + np.eye(Z.shape[1]), Z.T)
        for _ in range(self.rounds):
            P = softmax(3 * standard(scores), axis=1)
            for _ in range(3):
                P /= P.sum(0)
                P /= P.sum(1, keepdims=True)
            P[rows] = given
            self.coef_ = solver @ (P - P.mean(0))
            scores = diffuse(graph, Z @ self.coef_, 0.5)
        self.coef_ *= 3 / max((Z @ self.coef_).std(), 1e-12)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return unit_rows((X - self.mean_) @ self.axes_.T) @ self.coef_


def geometry(X: np.ndarray, width: int, k: int) -> tuple:
    mean = X.mean(0)
    axes = randomized_svd(X - mean, min(width, *X.shape), n_iter=2, random_state=0)[2]
    Z = unit_rows((X - mean) @ axes.T)
    graph = kneighbors_graph(Z, min(k, len(Z) - 1))
    graph = graph + graph.T
    scale = sparse.diags(np.asarray(graph.sum(1)).ravel() ** -0.5)
    return mean, axes, Z, scale @ graph @ scale


def diffuse(graph: sparse.csr_matrix, seeds: np.ndarray, alpha: float) -> np.ndarray:
    scores = seeds
    for _ in range(20):
        scores = alpha * (graph @ scores) + seeds
    return scores


def standard(scores: np.ndarray) -> np.ndarray:
    return scores / max(scores.std(), 1e-12)
