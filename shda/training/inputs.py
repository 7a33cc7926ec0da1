"""The first layer's product X·W, in three exact forms.

Full-batch training multiplies the same rows X at every step, and this product is most of the
cost. Each form keeps X·W in ``output``, which autograd treats as a leaf. ``step`` takes the
gradient of that output, updates W and refreshes the output in place.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from shda.core.problem import Shared
from shda.training import layers
from shda.training.optimisers import Optimiser

SPARSE_COST = {torch.float32: 2.5, torch.bfloat16: 4.5}
"""The time that a stored entry of a sparse product takes, relative to a dense entry."""
SPARSE_FROM = 100_000
"""The size of X from which a sparse product repays its overhead."""
ROUNDING_FROM = 16
"""The entries per feature from which a sparse product repays rounding W at every step."""
TILE_BYTES = 384
"""A row of a tile. The sparse kernel sums one in its registers."""
BLOCK_ROWS = {torch.float32: 512, torch.bfloat16: 4096}


class InputProduct(Protocol):
    output: Tensor

    def step(self, gradient: Tensor) -> None: ...

    def weight(self) -> Tensor: ...


def input_product(
    rows: Sequence[np.ndarray], weight: Tensor, optimiser: Optimiser, dtype: torch.dtype
) -> InputProduct:
    """Choose the form that needs the least arithmetic. ``weight`` is (runs, width, hidden)."""
    n, width = max(len(X) for X in rows), weight.shape[1]
    costs: dict[type, float] = {DenseProduct: 2 * n * width}
    if optimiser.is_linear:
        costs[SampleSpaceProduct] = n * n
    if weight.device.type == "cpu" and n * width >= SPARSE_FROM:
        costs[SparseProduct] = 2 * SPARSE_COST[dtype] * max(np.count_nonzero(X) for X in rows)
    return min(costs, key=costs.__getitem__)(rows, weight, optimiser, dtype)


class DenseProduct:
    """The plain form."""

    def __init__(
        self, rows: Sequence[np.ndarray], weight: Tensor, optimiser: Optimiser, dtype: torch.dtype
    ) -> None:
        self.X = layers.stack_rows(rows, weight.device).to(dtype)
        self.W, self.update = weight, optimiser.group([weight])
        self.gradient = torch.empty_like(weight)
        self.output = layers.product(self.X, weight, dtype)

    def step(self, gradient: Tensor) -> None:
        layers.product(self.X.mT, gradient, self.X.dtype, out=self.gradient)
        self.update([self.gradient])
        layers.product(self.X, self.W, self.X.dtype, out=self.output)

    def weight(self) -> Tensor:
        return self.W


class SampleSpaceProduct:
    """For a linear optimiser W stays κ·W₀ + Xᵀ·Γ, so train κ and Γ through the Gram matrix."""

    def __init__(
        self, rows: Sequence[np.ndarray], weight: Tensor, optimiser: Optimiser, dtype: torch.dtype
    ) -> None:
        self.X, self.initial = layers.stack_rows(rows, weight.device), weight
        self.gram = (self.X @ self.X.mT).to(dtype)
        self.initial_output = layers.product(self.X, weight, dtype)
        self.output = self.initial_output.clone()
        self.scale = weight.new_ones(1)
        self.coefficients = torch.zeros_like(self.output, dtype=weight.dtype)
        self.update = optimiser.group([self.scale, self.coefficients])

    def step(self, gradient: Tensor) -> None:
        self.update([torch.zeros_like(self.scale), gradient.float()])
        layers.product(self.gram, self.coefficients, self.gram.dtype, out=self.output)
        self.output.addcmul_(self.initial_output, self.scale.to(self.gram.dtype))

    def weight(self) -> Tensor:
        return (self.X.mT @ self.coefficients).addcmul_(self.initial, self.scale)


class SparseProduct:
    """Skips the zeros of X.

    W is cut into tiles of columns. A tile's gradient, update and next product follow each other
    while it is in the processor's cache, so a step reads the weights from memory only once.
    """

    def __init__(
        self, rows: Sequence[np.ndarray], weight: Tensor, optimiser: Optimiser, dtype: torch.dtype
    ) -> None:
        if max(map(np.count_nonzero, rows)) < ROUNDING_FROM * weight.shape[1]:
            dtype = torch.float32
        self.columns, shared = TILE_BYTES // dtype.itemsize, Shared()
        self.matrices = [shared(with_transpose, X, dtype) for X in rows]
        self.tiles = [[tile.contiguous() for tile in W.split(self.columns, dim=1)] for W in weight]
        self.updates = [[optimiser.group([tile]) for tile in tiles] for tiles in self.tiles]
        self.output = torch.zeros(len(rows), max(map(len, rows)), weight.shape[2], dtype=dtype)
        for (X, _), tiles, output in zip(self.matrices, self.tiles, self.output, strict=True):
            output[: X.n_rows] = torch.cat([X @ tile for tile in tiles], dim=1)

    def step(self, gradient: Tensor) -> None:
        for run, (X, X_transposed) in enumerate(self.matrices):
            gradients = gradient[run, : X.n_rows].split(self.columns, dim=1)
            outputs = self.output[run, : X.n_rows].split(self.columns, dim=1)
            tiles = zip(self.tiles[run], self.updates[run], gradients, outputs, strict=True)
            for tile, update, part, output in tiles:
                update([(X_transposed @ part).float()])
                output.copy_(X @ tile)

    def weight(self) -> Tensor:
        return torch.stack([torch.cat(tiles, dim=1) for tiles in self.tiles])


def with_transpose(X: np.ndarray, dtype: torch.dtype) -> tuple["SparseMatrix", "SparseMatrix"]:
    return SparseMatrix(X, dtype), SparseMatrix(X.T, dtype)


class SparseMatrix:
    """A sparse left factor. ``embedding_bag`` is torch's quickest kernel for this product.

    The right factor is read in blocks of rows that fit the cache, and the blocks' sums are added.
    """

    def __init__(self, X: np.ndarray, dtype: torch.dtype) -> None:
        self.n_rows = len(X)
        # A block must give each row enough entries to repay adding up the partial sums.
        blocks = max(1, min(X.shape[1] // BLOCK_ROWS[dtype], np.count_nonzero(X) // (64 * len(X))))
        entries = sparse.coo_array(X)
        block = entries.col.astype(np.int64) * blocks // X.shape[1]
        bags = sparse.csr_array(
            (entries.data, (block * len(X) + entries.row, entries.col)),
            shape=(blocks * len(X), X.shape[1]),
        )
        self.values = torch.tensor(bags.data, dtype=dtype)
        self.columns = torch.tensor(bags.indices, dtype=torch.int32)
        self.offsets = torch.tensor(bags.indptr, dtype=torch.int32)

    def __matmul__(self, dense: Tensor) -> Tensor:
        sums = embedding_bag(
            self.columns,
            dense.to(self.values.dtype).contiguous(),
            self.offsets,
            mode="sum",
            per_sample_weights=self.values,
            include_last_offset=True,
        )
        return sums if len(sums) == self.n_rows else sums.unflatten(0, (-1, self.n_rows)).sum(0)
