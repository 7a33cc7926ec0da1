"""Records taken during training, for an evaluator to score."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.training.network import Output, Terms


class Pass(NamedTuple):
    """What one step computes."""

    terms: Terms
    source: Output
    target: Output


@dataclass(frozen=True)
class History:
    """One run's records. Step k is the state after k updates.

    Attributes
    ----------
    steps : ndarray of shape (n_records,)
    losses : dict of ndarray of shape (n_records,)
        Each named term, without its weight in the objective.
    predictions : ndarray of shape (n_records, n_rows)
        The class predicted for each target row.
    embeddings, source_embeddings : dict from step to ndarray of shape (n_rows, width)
    """

    steps: np.ndarray
    losses: dict[str, np.ndarray]
    predictions: np.ndarray
    embeddings: dict[int, np.ndarray]
    source_embeddings: dict[int, np.ndarray]


class Recorder:
    """Copies chosen steps of a stack. The copies stay on the device until training ends."""

    def __init__(self, steps: int, every: int, embed_at: Collection[int]) -> None:
        self.steps = set(range(every, steps + 1, every)) if every else set()
        self.embed_at = set(embed_at)
        self.steps |= self.embed_at
        self.losses: dict[str, list[Tensor]] = {}
        self.predictions: list[Tensor] = []
        self.embeddings: dict[int, Tensor] = {}
        self.source_embeddings: dict[int, Tensor] = {}

    @torch.no_grad()
    def record(self, step: int, result: Pass) -> None:
        if step not in self.steps:
            return
        for name, (_, value) in result.terms.items():
            self.losses.setdefault(name, []).append(value.clone())
        self.predictions.append(result.target.scores.max(dim=1).indices.short())
        if step in self.embed_at:
            self.embeddings[step] = result.target.embeddings.clone()
            if result.source.embeddings.numel():
                self.source_embeddings[step] = result.source.embeddings.clone()

    def history(self, run: int, problem: Problem, classes: np.ndarray) -> History | None:
        if not self.steps:
            return None

        def over_steps(values: list[Tensor]) -> np.ndarray:
            return torch.stack(values)[:, run].cpu().numpy()

        def rows(stacks: dict[int, Tensor], n: int) -> dict[int, np.ndarray]:
            return {step: Z[run, :n].cpu().numpy() for step, Z in stacks.items()}

        return History(
            np.array(sorted(self.steps)),
            {name: over_steps(values) for name, values in self.losses.items()},
            classes[over_steps(self.predictions)],
            rows(self.embeddings, len(problem.X)),
            rows(self.source_embeddings, len(problem.X_source)),
        )
