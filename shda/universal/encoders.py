"""The ways from a step's inputs to the bottleneck's output. All train the same function."""

import torch
from torch import Tensor, nn

from shda.universal.layers import linear

MAX_GRAM_ROWS = 8192


class Rows(nn.Module):
    """The bottleneck's output for rows of the fixed features ``X``, given by their numbers."""

    X: Tensor

    def __init__(self, X: Tensor, bottleneck: nn.Linear) -> None:
        super().__init__()
        self.register_buffer("X", X)
        self.bottleneck = bottleneck

    def forward(self, rows: Tensor) -> Tensor:
        return self.bottleneck(self.X.index_select(0, rows))


class SampleSpace(nn.Module):
    """``Rows``, with the weights kept as kept · W₀ + mix · X.

    The weights' gradient is a sum of rows of X, and SGD is linear in gradient and weights. So the
    same steps can be taken on ``mix``, whose gradient needs no product at all, while weight decay
    alone acts on ``kept``.
    """

    def __init__(self, X: Tensor, bottleneck: nn.Linear) -> None:
        super().__init__()
        self.X, self.initial = X, bottleneck.weight.detach()
        self.gram, self.start = linear(X, X), linear(X, self.initial)
        self.mix = nn.Parameter(X.new_zeros(len(self.initial), len(X)))
        self.kept, self.bias = nn.Parameter(X.new_ones(())), bottleneck.bias

    @staticmethod
    def pays(X: Tensor, rows_drawn: int, outputs: int) -> bool:
        """Whether the multiplications that it saves outweigh those of the Gram matrix."""
        n, width = X.shape
        return n <= MAX_GRAM_ROWS and rows_drawn * outputs * (2 * width - n) > n * n * width

    def forward(self, rows: Tensor) -> Tensor:
        with torch.no_grad():
            z = linear(self.gram.index_select(0, rows), self.mix)
            z.addcmul_(self.start.index_select(0, rows), self.kept)
        # This adds nothing, but hands each row's gradient to its own column of ``mix``.
        path = self.mix.index_select(1, rows).T + 0 * self.kept
        return z + self.bias + (path - path.detach())

    @torch.no_grad()
    def weight(self) -> Tensor:
        return self.kept * self.initial + self.mix @ self.X
