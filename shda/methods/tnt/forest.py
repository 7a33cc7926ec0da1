"""A forest of soft decision trees, with the derivatives that train it.

Arrays hold one column per row of data, so that every step runs along contiguous memory.
"""

import numpy as np

from shda.core.arrays import class_sums

GAIN = 5.0
CLIP = 1e-6
LEAF_PSEUDO_COUNT = 1e-3


class Forest:
    """Complete binary trees, each of which reads a fixed subset of the inputs.

    ``splits`` is (tree, node, input), with the bias last, and ``leaves`` is (tree, leaf, class).
    A level of width w holds the nodes w - 1 to 2w - 2. Place i of a level leads to the places
    i (right) and w + i (left) of the next.
    """

    def __init__(
        self,
        n_inputs: int,
        n_classes: int,
        n_trees: int,
        depth: int,
        tree_width: int,
        rng: np.random.Generator,
    ) -> None:
        trees_per_permutation = n_inputs // tree_width
        subsets = [
            rng.permutation(n_inputs)[: trees_per_permutation * tree_width]
            for _ in range(0, n_trees, trees_per_permutation)
        ]
        self.inputs = np.reshape(subsets, (-1, tree_width))[:n_trees]
        self.splits = uniform_weights((n_trees, 2**depth - 1, tree_width + 1), rng)
        self.leaves = np.full((n_trees, 2**depth, n_classes), 1 / n_classes, dtype=np.float32)


def uniform_weights(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return rng.random(shape, dtype=np.float32) - 0.5


class Routing:
    """The passage of a fixed number of rows through a forest, in buffers that are reused.

    Call ``forward``, then ``estimate_leaves`` if wanted, then ``backward``, then
    ``split_gradient`` if wanted. Each overwrites what the one before left.
    """

    def __init__(self, forest: Forest, n_rows: int) -> None:
        self.forest = forest
        n_trees, n_nodes, width = forest.splits.shape
        dtype = forest.splits.dtype
        self.inputs = np.ones((n_trees, width, n_rows), dtype)
        self.nodes = np.empty((n_nodes, n_trees, n_rows), dtype)
        self.reach = np.empty((n_nodes + 1, n_trees, n_rows), dtype)
        self.mass = np.empty_like(self.reach)
        self.widths = [2**level for level in range(n_nodes.bit_length())]

    def forward(self, hidden: np.ndarray) -> np.ndarray:
        """Route (input, row) values. Return each tree's probabilities, as (tree, class, row)."""
        forest, left, reach = self.forest, self.nodes, self.reach
        self.n_inputs = len(hidden)
        self.inputs[:, :-1] = hidden[forest.inputs]
        np.matmul(-GAIN * forest.splits, self.inputs, out=by_tree(left))
        with np.errstate(over="ignore"):
            np.exp(left, out=left)
        left += 1
        np.divide(1, left, out=left)
        left.clip(CLIP, 1 - CLIP, out=left)

        reach[0] = 1
        for w in self.widths:
            np.multiply(reach[:w], left[w - 1 : 2 * w - 1], out=reach[w : 2 * w])
            reach[:w] -= reach[w : 2 * w]
        return forest.leaves.mT @ by_tree(reach)

    def estimate_leaves(self, responsibilities: np.ndarray) -> np.ndarray:
        """One EM step for the leaves, given one-hot labels over each tree's probabilities."""
        counts = self.forest.leaves * (by_tree(self.reach) @ responsibilities.mT)
        counts += LEAF_PSEUDO_COUNT
        return counts / counts.sum(axis=2, keepdims=True)

    def backward(self, by_probabilities: np.ndarray) -> np.ndarray:
        """Turn a loss's gradient in the trees' probabilities into its gradient in the inputs."""
        forest, mass = self.forest, self.mass
        np.matmul(forest.leaves, -GAIN * by_probabilities, out=by_tree(mass))
        mass *= self.reach
        # A node's derivative is q·(mass under the node) − (mass under its left child).
        for w in reversed(self.widths):
            level = self.nodes[w - 1 : 2 * w - 1]
            mass[:w] += mass[w : 2 * w]
            level *= mass[:w]
            level -= mass[w : 2 * w]
        by_inputs = forest.splits[:, :, :-1].mT @ by_tree(self.nodes)
        return class_sums(
            by_inputs.reshape(forest.inputs.size, -1), forest.inputs.ravel(), self.n_inputs
        )

    def split_gradient(self) -> np.ndarray:
        return by_tree(self.nodes) @ self.inputs.mT


def by_tree(array: np.ndarray) -> np.ndarray:
    """View a (node, tree, row) array as one matrix per tree."""
    return array.swapaxes(0, 1)
