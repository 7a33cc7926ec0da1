"""TNT: transfer neural trees."""

from collections import deque
from collections.abc import Callable
from copy import copy
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from shda.core.arrays import row_blocks
from shda.core.problem import Problem, Shared
from shda.core.progress import progress
from shda.errors import InputError
from shda.methods.base import SoftmaxEstimator
from shda.methods.tnt.forest import GAIN, Forest, Routing, uniform_weights

BATCHES_PER_EPOCH = 5
STOPPING_ACCURACY = 0.99
MAX_DEPTH = 10
PREDICTION_ROWS = 512
DECAY = 0.9
# The authors' gradients lack the gain, which under RMSprop is the same as a larger ε.
EPSILON = GAIN * 1e-8


class TNT(SoftmaxEstimator):
    """Transfer neural trees.

    Each domain has one tanh layer, and both feed a forest of soft decision trees. The source
    trains its layer and the forest on the prediction loss, which is the sum of the trees' log
    losses. The forest is then frozen. The target's layer alternates steps on the prediction
    loss of its labelled rows with steps on the embedding loss of all its rows,
    −mean(Σ_k p_k² / f_k), where p is the forest's prediction and f its mean, held constant.

    Parameters
    ----------
    n_components : int
        Width of each domain's layer.
    n_trees, depth, tree_width : int
        The number of trees, their levels of splits, and the components that each reads.
    learning_rate : float
        RMSprop's rate, in both stages.
    source_epochs : int
        The most epochs on the source. Training stops once it is 99% accurate.
    n_rounds : int
        Pairs of steps on the target.
    random_state : int or None
        Seeds the weights, the trees' inputs, the batches, and the noise domain that stands in
        for a missing source.

    Attributes
    ----------
    forest_ : Forest
    layer_ : Layer
        The target's layer.
    source_epochs_ : int
        The epochs that the source took.

    References
    ----------
    W.-Y. Chen, T.-M. H. Hsu, Y.-H. H. Tsai, Y.-C. F. Wang and M.-S. Chen, "Transfer neural
    trees for heterogeneous domain adaptation", ECCV 2016.
    """

    n_components: int = 100
    n_trees: int = 20
    depth: int = 7
    tree_width: int = 20
    learning_rate: float = 0.005
    source_epochs: int = 50
    n_rounds: int = 100
    random_state: int | None = None

    def _fit(self, problem: Problem, shared: Shared) -> None:
        if self.tree_width > self.n_components or self.depth > MAX_DEPTH:
            raise InputError(f"TNT needs tree_width <= n_components and depth <= {MAX_DEPTH}.")
        # Renumbering the classes only permutes the leaves' columns. So the forest is trained on
        # classes numbered by their first rows, and runs with one source and one seed share it.
        number = np.unique(problem.y_source, return_index=True)[1].argsort().argsort()
        y = number[problem.y_source]
        seed = self.random_state if isinstance(self.random_state, Integral) else object()
        forests: dict[Any, tuple[Forest, int]] = shared(dict)
        if (key := (id(problem.X_source), y.tobytes(), seed)) not in forests:
            forests[key] = self._train_forest(problem.X_source, y, problem.n_classes)
        forest, self.source_epochs_ = forests[key]
        self.forest_ = copy(forest)
        self.forest_.leaves = forest.leaves.take(number, axis=2)
        self._train_target_layer(problem)

    def _train_forest(self, X: np.ndarray, y: np.ndarray, n_classes: int) -> tuple[Forest, int]:
        """Return the forest, and the epochs that it took."""
        shape = self.n_components, n_classes, self.n_trees, self.depth, self.tree_width
        forest, rng = Forest(*shape, self._rng("forest")), self._rng("source")
        layer = Layer(X.shape[1], self.n_components, rng)
        optimiser = RMSprop([layer.weights, layer.bias, forest.splits], self.learning_rate)
        n_batches = min(BATCHES_PER_EPOCH, len(X))
        batch_size = len(X) // n_batches
        routing = Routing(forest, batch_size)
        estimates: deque[np.ndarray] = deque(maxlen=BATCHES_PER_EPOCH)
        for epoch in progress(range(1, self.source_epochs + 1), self.source_epochs, "epoch"):
            correct = 0
            batches = rng.permutation(len(X))[: n_batches * batch_size].reshape(n_batches, -1)
            for batch in batches:
                rows = X[batch]
                hidden = layer(rows)
                probabilities = routing.forward(hidden)
                correct += (probabilities.sum(axis=0).argmax(axis=0) == y[batch]).sum()
                by_probabilities = prediction_gradient(probabilities, y[batch])
                estimates.append(routing.estimate_leaves(-batch_size * by_probabilities))
                # Uniform leaves give a gradient of zero, whose rounding RMSprop would blow up.
                if len(estimates) > 1:
                    by_layer = layer.gradients(rows, hidden, routing.backward(by_probabilities))
                    optimiser.step([*by_layer, routing.split_gradient()])
                forest.leaves = np.mean(estimates, axis=0)
            if correct >= STOPPING_ACCURACY * batches.size:
                return forest, epoch
        return forest, self.source_epochs

    def _train_target_layer(self, problem: Problem) -> None:
        X, X_labelled = problem.X, problem.X[problem.labelled]
        y = problem.y[problem.labelled]
        self.layer_ = layer = Layer(X.shape[1], self.n_components, self._rng("target"))
        # Both losses go through one optimiser, so their relative scale matters.
        optimiser = RMSprop([layer.weights, layer.bias], self.learning_rate)
        steps: list[tuple[np.ndarray, Routing, Callable[[np.ndarray], np.ndarray]]] = [
            (X_labelled, Routing(self.forest_, len(y)), partial(prediction_gradient, y=y)),
            (X, Routing(self.forest_, len(X)), embedding_gradient),
        ]
        for rows, routing, loss_gradient in progress(
            steps * self.n_rounds, 2 * self.n_rounds, "step"
        ):
            hidden = layer(rows)
            by_hidden = routing.backward(loss_gradient(routing.forward(hidden)))
            optimiser.step(layer.gradients(rows, hidden, by_hidden))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        blocks = row_blocks(X, PREDICTION_ROWS)
        probabilities = [
            Routing(self.forest_, len(rows)).forward(self.layer_(rows)).mean(axis=0).T
            for rows in blocks
        ]
        return np.log(np.vstack(probabilities))


def prediction_gradient(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The prediction loss's gradient in the (tree, class, row) probabilities."""
    is_label = np.arange(probabilities.shape[1])[:, None] == y
    return is_label / (-len(y) * probabilities)


def embedding_gradient(probabilities: np.ndarray) -> np.ndarray:
    """The embedding loss's gradient, as (class, row): it is the same for every tree."""
    forest = probabilities.mean(axis=0)
    return -2 / len(probabilities) * forest / forest.sum(axis=1, keepdims=True)


class Layer:
    """A tanh layer from (row, feature) data to (component, row) values."""

    def __init__(self, n_features: int, n_components: int, rng: np.random.Generator) -> None:
        self.weights = uniform_weights((n_components, n_features), rng)
        self.bias = np.zeros((n_components, 1), dtype=np.float32)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.tanh(self.weights @ X.T + self.bias)

    @staticmethod
    def gradients(X: np.ndarray, hidden: np.ndarray, by_hidden: np.ndarray) -> list[np.ndarray]:
        by_sums = by_hidden * (1 - hidden**2)
        return [by_sums @ X, by_sums.sum(axis=1, keepdims=True)]


class RMSprop:
    """RMSprop without momentum or bias correction. It works in place, on the gradients too."""

    def __init__(self, parameters: list[np.ndarray], rate: float) -> None:
        self.state = [(p, np.zeros_like(p), np.empty_like(p)) for p in parameters]
        # Sums of squares are kept without their factor 1 − DECAY, which saves a pass.
        self.rate, self.epsilon = (float(x) / (1 - DECAY) ** 0.5 for x in (rate, EPSILON))

    def step(self, gradients: list[np.ndarray]) -> None:
        for (parameter, squares, scratch), gradient in zip(self.state, gradients, strict=True):
            squares *= DECAY
            squares += np.square(gradient, out=scratch)
            np.sqrt(squares, out=scratch)
            scratch += self.epsilon
            gradient /= scratch
            gradient *= self.rate
            parameter -= gradient
