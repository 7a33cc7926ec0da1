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
from shda.methods.graph_self_training.tuning import Tuning

MAX_STEPS = 500
SINKHORN_STEPS = 5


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
    """Return the logits of every node, given that ``nodes`` have the classes ``y``.

    With D the diffused labels, R the regression, W the walk, and ⟨·⟩ standardising::

        t = graph_weight / (least_cut + share of the edges that D's classes cut)
        S = t ⟨D⟩ + ridge_weight ⟨R⟩
        P ← resize(softmax(sharpness ⟨S⟩))
        P ← resize(softmax(sharpness ⟨⟨discriminant(P)⟩ + t ⟨W P⟩ + S⟩))     in each round

    ``resize`` moves the class sizes towards those of R. Diffusion cannot supply them, since it
    gives every class the same mass, nor can P, in which a class that shrinks keeps shrinking.
    """
    tuning, labels = graph.tuning, Labels(nodes, y, len(graph.features))
    diffused = standardise(diffuse(graph.walk, labels, tuning))
    regressed = standardise(ridge(graph.features, labels, tuning))
    cut = cut_share(graph.walk, diffused)
    trust = tuning.graph_weight / (tuning.least_cut + cut)
    start = trust * diffused + tuning.ridge_weight * regressed
    sizes = class_sizes(regressed, cut, len(y), tuning)
    # Classes that cut no edge have plain borders, which no estimate should move.
    pull = tuning.pull * cut / (tuning.least_cut + cut)

    logits = resize(tuning.sharpness * standardise(start), sizes, pull)
    for _ in range(rounds):
        beliefs = softmax(logits, axis=1)
        beliefs[labels.nodes] = labels.given
        votes = standardise(graph.walk @ beliefs)
        scores = standardise(graph.discriminant(beliefs)) + trust * votes + start
        logits = resize(tuning.sharpness * standardise(scores), sizes, pull)
    return honour(logits, labels)


def diffuse(walk: sparse.csr_array, labels: Labels, tuning: Tuning) -> np.ndarray:
    """Solve ``F = keep * walk @ F + sources``, a damped Poisson equation, with momentum.

    A random walk needs about h² steps to go h edges, so the damping follows the nodes' distance
    from the labels.
    """
    hops = dijkstra(walk, indices=labels.nodes, unweighted=True, min_only=True)
    reached = np.isfinite(hops)
    keep = 1 - tuning.damping / max(float(np.mean(hops[reached] ** 2)), 1)
    momentum = 2 / (1 + math.sqrt(1 - keep**2))
    sources = labels.weights[:, None] * labels.centred
    previous = current = np.zeros((len(hops), sources.shape[1]), dtype=np.float32)
    for _ in range(min(math.ceil(3 / math.sqrt(1 - keep)), MAX_STEPS)):
        step = keep * (walk @ current)
        step[labels.nodes] += sources
        previous, current = current, previous + momentum * (step - previous)
    scores = walk @ current
    scores[reached] -= scores[reached].mean(axis=0)
    return scores


def ridge(features: np.ndarray, labels: Labels, tuning: Tuning) -> np.ndarray:
    """Score every node by a ridge regression on the labelled ones."""
    centre = np.average(features[labels.nodes], axis=0, weights=labels.weights)
    inputs = features[labels.nodes] - centre
    weighted = inputs.T * labels.weights
    gram = weighted @ inputs + tuning.ridge * np.eye(len(centre), dtype=np.float32)
    coefficients = np.linalg.solve(gram, weighted @ labels.centred)
    return features @ coefficients - centre @ coefficients


def cut_share(walk: sparse.csr_array, scores: np.ndarray) -> float:
    """The chance that one step of the walk leads to another predicted class."""
    classes = scores.argmax(axis=1)
    cut = np.repeat(classes, np.diff(walk.indptr)) != classes[walk.indices]
    return float(walk.data[cut].sum()) / len(classes)


def class_sizes(scores: np.ndarray, cut: float, n_labels: int, tuning: Tuning) -> np.ndarray:
    """Estimate each class's share of the nodes, by James and Stein's shrinkage towards equality.

    Differences that few labels or mingled classes could cause are dropped. The rest are
    stretched, because a classifier's errors even the classes out.
    """
    logs = np.log(softmax(tuning.sharpness * scores, axis=1).mean(axis=0) + 1e-12)
    noise = tuning.size_noise * len(logs) / n_labels
    signal = max(float(logs.var()) * (1 - cut) ** 2, noise)
    return softmax(tuning.size_stretch * (1 - noise / signal) * logs)


def resize(logits: np.ndarray, sizes: np.ndarray, pull: float) -> np.ndarray:
    return logits + np.log(size_factors(softmax(logits, axis=1), sizes, pull, SINKHORN_STEPS))


def size_factors(beliefs: np.ndarray, sizes: np.ndarray, pull: float, steps: int) -> np.ndarray:
    """Sinkhorn's factors, which move each class part of the way to its share in ``sizes``."""
    beliefs, factors = beliefs + 1e-12, np.ones_like(sizes)
    for _ in range(steps):
        factors = ((sizes + 1e-12) * len(beliefs) / ((1 / (beliefs @ factors)) @ beliefs)) ** pull
    return factors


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
