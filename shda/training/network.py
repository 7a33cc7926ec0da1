"""The weights and labels of a stack of independent runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.training import layers
from shda.training.losses import averaging, with_marginal


@dataclass
class Network:
    """Named affine layers. ``products`` holds X·W for each first layer, on its own rows X."""

    weights: dict[str, Tensor]
    biases: dict[str, Tensor]
    products: dict[str, Tensor]
    dtype: torch.dtype = torch.float32

    def first(self, name: str) -> Tensor:
        return self.products[name] + self.biases[name]

    def hidden(self, name: str, values: Tensor) -> Tensor:
        """A wide layer, multiplied in the chosen precision."""
        return layers.product(values, self.weights[name], self.dtype).add_(self.biases[name])

    def scores(self, name: str, embeddings: Tensor) -> Tensor:
        """A classifier layer. Returns (runs, classes, rows)."""
        weight, bias = self.weights[name], self.biases[name]
        return torch.baddbmm(bias.mT, weight.mT, embeddings.mT.expand(len(weight), -1, -1))


class Batch:
    """The constants of a stack. Its targets have equal lengths, and its sources are padded.

    ``source`` and ``labelled`` are one-hot memberships (runs, classes, rows), and
    ``supervised`` joins them. ``unlabelled`` is a mask (runs, 1, rows).
    """

    def __init__(self, problems: Sequence[Problem], device: torch.device) -> None:
        self.problems, self.device = problems, device
        self.source = self._membership([problem.y_source for problem in problems])
        self.labelled = self._membership([problem.y for problem in problems])
        self.unlabelled = 1 - self.labelled.sum(dim=1, keepdim=True)
        self.supervised = torch.cat([self.source, self.labelled], dim=2)
        self.all_target = torch.ones_like(self.unlabelled)

    def _membership(self, labels: list[np.ndarray]) -> Tensor:
        classes = np.arange(self.problems[0].n_classes)
        one_hot = [(y[:, None] == classes).astype(np.float32) for y in labels]
        return layers.stack_rows(one_hot, self.device).mT.contiguous()

    @cached_property
    def source_averaging(self) -> Tensor:
        """Times the source's embeddings: their overall mean, then each class's mean."""
        return averaging(with_marginal(self.source))

    @cached_property
    def source_rows(self) -> Tensor:
        return layers.stack_rows([problem.X_source for problem in self.problems], self.device)

    @cached_property
    def source_row_means(self) -> Tensor:
        return self.source_averaging @ self.source_rows

    def soft_target_means(self, embeddings: Tensor, soft_labels: Tensor) -> Tensor:
        """The target's overall mean, then class means that include unlabelled rows softly."""
        membership = self.labelled + self.unlabelled * soft_labels
        return averaging(with_marginal(membership, self.all_target)) @ embeddings


@dataclass(frozen=True)
class Pass:
    """What a forward pass gives: named loss terms, and the target's scores and embeddings."""

    losses: dict[str, Tensor]
    scores: Tensor
    embeddings: Tensor
    source_embeddings: Tensor | None = None
