"""What a network's ``forward`` and ``losses`` are given: the weights and labels of a stack.

Every tensor has the independent runs of the stack along its first axis.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.errors import InputError
from shda.training import layers
from shda.training.losses import averaging, class_factor, with_marginal

FIRST_LAYERS = ("source", "target", "shared")
"""A layer with one of these names reads the rows of that domain, or of both."""

Terms = dict[str, tuple[float | Tensor, Tensor]]
"""Each named term of an objective: its weight, and its value for each run."""


class Output(NamedTuple):
    """A domain's ``embeddings`` (runs, rows, width) and ``scores`` (runs, classes, rows)."""

    embeddings: Tensor
    scores: Tensor


@dataclass
class Network:
    """Named affine layers, and the rows that they are applied to.

    ``rows(domain)`` gives a domain's unit rows, as (runs, rows, width). ``products`` holds X·W
    of each first layer. A shared one has the first ``n_target`` rows from the target.
    """

    weights: dict[str, Tensor]
    biases: dict[str, Tensor]
    products: dict[str, Tensor]
    rows: Callable[[str], Tensor]
    n_target: int
    dtype: torch.dtype = torch.float32
    training: bool = True

    def first(self, domain: str, dtype: torch.dtype = torch.float32) -> Tensor:
        """Apply the layer that reads a domain's rows. Returns (runs, rows, outputs)."""
        name = domain if domain in self.biases else "shared"
        if name not in self.products:
            raise InputError(f"No layer reads the {domain}: name one {domain!r} or 'shared'.")
        values = self.products[name]
        if name == "shared":
            values = (
                values[:, : self.n_target] if domain == "target" else values[:, self.n_target :]
            )
        return values + self.biases[name].to(dtype)

    def linear(self, name: str, values: Tensor) -> Tensor:
        """Apply a later layer, in the chosen precision. Returns (runs, rows, outputs)."""
        weight, bias = self._later(name, values)
        return layers.product(values, weight, self.dtype).float().add_(bias)

    def scores(self, name: str, embeddings: Tensor) -> Tensor:
        """Apply a later layer as a classifier, in float32. Returns (runs, classes, rows)."""
        weight, bias = self._later(name, embeddings)
        return layers.linear_scores(embeddings, weight) + bias.mT

    def _later(self, name: str, values: Tensor) -> tuple[Tensor, Tensor]:
        if name not in self.weights:
            raise InputError(
                f"{name!r} is not one of the later layers, {list(self.weights)}. A first layer is "
                "applied by network.first(domain)."
            )
        weight = self.weights[name]
        if values.dim() != 3 or values.shape[2] != weight.shape[1]:
            raise InputError(
                f"The layer {name!r} takes (runs, rows, {weight.shape[1]}), "
                f"not {tuple(values.shape)}."
            )
        return weight, self.biases[name]


class Batch:
    """The labels of a stack, and how far its training has come.

    ``source`` and ``labelled`` are one-hot memberships (runs, classes, rows), which are 0 on an
    unlabelled row, and ``supervised`` joins them. ``unlabelled`` is a mask (runs, 1, rows).
    ``step`` counts the updates made.
    """

    def __init__(self, problems: Sequence[Problem], step: Tensor, steps: int) -> None:
        self.step, self.steps, device = step, steps, step.device
        self.class_factor = class_factor(problems[0].n_classes)
        self.past: dict[str, Tensor] = {}

        def rows(domain: str) -> Tensor:
            stack = layers.stack_rows([rows_of(problem, domain) for problem in problems], device)
            return stack.expand(len(problems), -1, -1)

        def membership(labels: list[np.ndarray]) -> Tensor:
            classes = np.arange(problems[0].n_classes)
            one_hot = [(y[:, None] == classes).astype(np.float32) for y in labels]
            return layers.stack_rows(one_hot, device).mT.contiguous()

        self.rows = cache(rows)
        self.source = membership([problem.y_source for problem in problems])
        self.labelled = membership([problem.y for problem in problems])
        self.unlabelled = 1 - self.labelled.sum(dim=1, keepdim=True)
        self.all_target = torch.ones_like(self.unlabelled)

    @property
    def progress(self) -> Tensor:
        """The share of the updates that have been made, from 0 to 1."""
        return self.step / self.steps

    @cached_property
    def supervised(self) -> Tensor:
        return torch.cat([self.source, self.labelled], dim=2)

    @cached_property
    def source_averaging(self) -> Tensor:
        return averaging(with_marginal(self.source))

    @cached_property
    def source_row_means(self) -> Tensor:
        return self.source_means(self.rows("source"))

    def source_means(self, embeddings: Tensor) -> Tensor:
        """The source's overall mean, then each class's: (runs, 1 + classes, width)."""
        return self.source_averaging @ embeddings

    def target_means(self, embeddings: Tensor, guesses: Tensor) -> Tensor:
        """The same for the target. An unlabelled row joins each class with its ``guesses``."""
        membership = torch.addcmul(self.labelled, self.unlabelled, guesses)
        return averaging(with_marginal(membership, self.all_target)) @ embeddings

    def running(self, name: str, values: Tensor, weight: float) -> Tensor:
        """A running average from 0, with ``weight`` on this step. The past has no gradient."""
        if name not in self.past:
            self.past[name] = torch.zeros_like(values)
        average = weight * values + (1 - weight) * self.past[name]
        self.past[name].copy_(average.detach())
        return average


def rows_of(problem: Problem, name: str) -> np.ndarray:
    """The rows that a first layer reads."""
    if name == "shared" and len(problem.X_source):
        return np.vstack([problem.X, problem.X_source])
    return problem.X_source if name == "source" else problem.X
