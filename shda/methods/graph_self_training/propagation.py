"""From a few labelled nodes of a graph to class scores for all of them.

Scores are (n_nodes, n_classes) arrays. Each kind of evidence is standardised before it is added
to another, so the weights here do not depend on the size or scale of the data.
"""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.special import softmax

from shda.methods.graph_self_training.graph import Graph

SHARPNESS = 3.5
"""Turns standardised scores into the logits of pseudo-labels."""
MAX_STEPS = 500


class Labels:
    """The labelled ``nodes``, and the ``given`` share of each class among each one's labels.

    The ``weights`` keep a class from gaining merely because more of its rows were labelled.
    """

    def __init__(self, nodes: np.ndarray, y: np.ndarray, n_nodes: int) -> None:
        self.nodes, place = np.unique(nodes, return_inverse=True)
        counts = np.zeros((len(self.nodes), y.max() + 1), dtype=np.float32)
        np.add.at(counts, (place, y), 1)
        self.given = counts / counts.sum(axis=1, keepdims=True)
        per_class = self.given.sum(axis=0)
        sizes = per_class + (n_nodes - len(self.nodes)) / len(per_class)
        self.weights = self.given @ (sizes / per_class)
        self.weights /= self.weights.mean()
        self.centred = self.given - np.average(self.given, axis=0, weights=self.weights)


def propagate(graph: Graph, nodes: np.ndarray, y: np.ndarray, rounds: int) -> np.ndarray:
    """Return the logits of every node, given that ``nodes`` have the classes ``y``."""
    labels = Labels(nodes, y, len(graph.features))
    diffused = standardise(diffuse(graph.walk, labels))
    linear = standardise(ridge(graph.features, labels))
    # The fewer edges the diffused classes cut, the more the graph deserves trust.
    agreement = edge_agreement(graph.walk, diffused)
    trust = 0.1 / (1.01 - agreement)
    anchor = 0.2 * trust * diffused + 0.15 * linear
    # With many labels per class, the class sizes need no guess.
    pull = 0.65 / (1 + len(y) / diffused.shape[1] / 30)

    logits = balance(SHARPNESS * standardise(1.5 * trust * diffused + linear), pull, agreement)
    for _ in range(rounds):
        beliefs = softmax(logits, axis=1)
        beliefs[labels.nodes] = labels.given
        shares = beliefs.mean(axis=0)
        targets = beliefs - shares
        targets[labels.nodes] *= 1.5
        # The intercept lets large classes grow, so it counts only if they are clearly large.
        intercept = (1 - 0.9 * evenness(shares, agreement, tolerance=0.5)) * shares
        regressed = standardise(graph.regress(targets) + intercept)
        votes = standardise(graph.walk @ beliefs)
        scores = standardise(regressed + 0.35 * trust * votes + anchor)
        logits = balance(SHARPNESS * scores, pull, agreement)
    return honour(logits, labels)


def diffuse(walk: sparse.csr_array, labels: Labels) -> np.ndarray:
    """Solve ``F = keep * walk @ F + sources``, a damped Poisson equation, with momentum.

    A random walk needs about h² steps to go h edges, so the damping follows the nodes' distance
    from the labels.
    """
    hops = dijkstra(walk, indices=labels.nodes, unweighted=True, min_only=True)
    reached = np.isfinite(hops)
    keep = 1 - 0.08 / max(float(np.mean(hops[reached] ** 2)), 1)
    momentum = 2 / (1 + math.sqrt(1 - keep**2))
    sources = labels.weights[:, None] * labels.centred
    previous = current = np.zeros((len(hops), sources.shape[1]), dtype=np.float32)
    for _ in range(min(math.ceil(3 / math.sqrt(1 - keep)), MAX_STEPS)):
        step = keep * (walk @ current)
        step[labels.nodes] += sources
        previous, current = current, previous + momentum * (step - previous)
    scores = walk @ current
    scores[reached] -= scores[reached].mean(axis=0)
    # Without this, the peaks around the labels would drown the nodes far from them.
    return scores / (np.linalg.norm(scores, axis=1, keepdims=True) + 1e-12) ** 0.3


def ridge(features: np.ndarray, labels: Labels) -> np.ndarray:
    """Score every node by a ridge regression on the labelled ones."""
    centre = np.average(features[labels.nodes], axis=0, weights=labels.weights)
    inputs = features[labels.nodes] - centre
    weighted = inputs.T * labels.weights
    gram = weighted @ inputs + 0.3 * np.eye(len(centre), dtype=np.float32)
    coefficients = np.linalg.solve(gram, weighted @ labels.centred)
    return features @ coefficients - centre @ coefficients


def edge_agreement(walk: sparse.csr_array, scores: np.ndarray) -> float:
    """The chance that one step of the walk stays in the same predicted class."""
    classes = scores.argmax(axis=1)
    same = np.repeat(classes, np.diff(walk.indptr)) == classes[walk.indices]
    return float(walk.data[same].sum()) / len(classes)


def evenness(shares: np.ndarray, agreement: float, tolerance: float) -> float:
    """Near 1 while the differences among the class shares may be mere error, and then near 0."""
    return 1 / (1 + (agreement * float(np.log(shares).std()) / tolerance) ** 4)


def balance(logits: np.ndarray, pull: float, agreement: float) -> np.ndarray:
    """Shift each class's logits part of the way to equal class sizes, by Sinkhorn's iteration."""
    beliefs = softmax(logits, axis=1) + 1e-12
    pull *= evenness(beliefs.mean(axis=0), agreement, tolerance=0.35)
    factors = np.ones(logits.shape[1], dtype=np.float32)
    for _ in range(5):
        factors = ((1 / (beliefs @ factors)) @ beliefs / len(beliefs)) ** -pull
    return logits + np.log(factors)


def honour(logits: np.ndarray, labels: Labels) -> np.ndarray:
    """Raise each labelled node's commonest label until it leads the other classes."""
    own = logits[labels.nodes]
    commonest = labels.given == labels.given.max(axis=1, keepdims=True)
    rival = np.where(commonest, -np.inf, own).max(axis=1, keepdims=True)
    logits[labels.nodes] = np.where(commonest, np.maximum(own, rival + 2), own)
    return logits


def standardise(scores: np.ndarray) -> np.ndarray:
    """Centre each node's scores, and scale the whole array to a mean square of 1."""
    n_classes = scores.shape[1]
    scores = scores - scores @ np.full((n_classes, 1), 1 / n_classes, dtype=np.float32)
    return scores / max(math.sqrt(np.vdot(scores, scores) / scores.size), 1e-6)
