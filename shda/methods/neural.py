"""The base of the neural methods: each states its layers and its named loss terms."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from shda.core.device import resolve_device, resolve_precision
from shda.core.problem import Problem, Shared
from shda.errors import InputError
from shda.methods.base import SoftmaxEstimator
from shda.training.history import Recorder
from shda.training.layers import Layer
from shda.training.loop import Trainer
from shda.training.network import Batch, Network, Pass
from shda.training.optimisers import Adam, Optimiser
from shda.training.stacking import memory_budget, stacks

PREDICTION_ROWS = 8192


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralEstimator(SoftmaxEstimator):
    """A network trained on all rows at once. Its layer ``target`` reads the target's rows.

    Parameters
    ----------
    random_state : int or None
        Seeds the initial weights, and the noise domain if no source is given.
    device : {"auto", "cpu", "cuda", "cuda:N"}
        Where to train. ``predict`` runs on the CPU.
    precision : {"auto", "float32", "bfloat16"}
        The type of the wide products. ``auto`` is bfloat16 where the hardware has it. Weights,
        optimiser state and losses are always float32.
    record_every : int
        Keep losses and predictions in ``history_`` after every so many updates. 0 keeps none.
    embed_at : sequence of int
        The updates after which ``history_`` also keeps the embeddings.

    Attributes
    ----------
    layers_ : dict of ndarray of shape (inputs + 1, outputs)
        Each layer's weights, with its bias as the last row.
    history_ : History or None
    device_, precision_ : str
        What ``device`` and ``precision`` came to.
    """

    steps: int = 100
    learning_rate: float = 0.001
    tau: float = 0.001
    random_state: int | None = None
    device: str = "auto"
    precision: str = "auto"
    record_every: int = 0
    embed_at: Sequence[int] = ()

    uses_unlabelled: ClassVar[bool] = True

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        raise NotImplementedError

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        """Compute the loss terms after ``step`` updates, never reading a tensor's value."""
        raise NotImplementedError

    def _loss_weights(self) -> dict[str, float]:
        raise NotImplementedError

    def _target_scores(self, network: Network) -> Tensor:
        """The scores of the rows that the layer ``target`` was applied to."""
        raise NotImplementedError

    def _optimiser(self, device: torch.device) -> Optimiser:
        return Adam(self.learning_rate, self.tau, device)

    def _training_rows(self, problem: Problem) -> Problem:
        if self.uses_unlabelled or self.record_every or len(self.embed_at):
            return problem
        return replace(problem, X=problem.X[problem.labelled], y=problem.y[problem.labelled])

    def _initial_weights(self, name: str, layer: Layer, device: torch.device) -> Tensor:
        return layer.draw(int(self._rng(name).integers(2**63)), device)

    @classmethod
    def _fit_problems(
        cls, models: Sequence[Self], problems: Sequence[Problem], shared: Shared
    ) -> list[np.ndarray]:
        first = models[0]
        if not all(step in range(first.steps + 1) for step in first.embed_at):
            raise InputError(f"embed_at must hold steps from 0 to {first.steps}.")
        device = resolve_device(first.device)
        training = [first._training_rows(problem) for problem in problems]
        layers = [first._layers(problem) for problem in training]
        waiting = list(stacks(training, layers, memory_budget(device)))
        scores = {}
        while waiting:
            stack = waiting.pop()
            try:
                with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
                    trained = first._train([(models[i], training[i]) for i in stack], device)
            except torch.OutOfMemoryError:
                if len(stack) == 1:
                    raise
                waiting += [stack[: len(stack) // 2], stack[len(stack) // 2 :]]
                continue
            for run, index in enumerate(stack):
                own = {name: values[run] for name, values in trained.items()}
                models[index].layers_ = {name: values.cpu().numpy() for name, values in own.items()}
                scores[index] = first._apply(own, problems[index].X)
        return [scores[index] for index in range(len(models))]

    def _train(self, runs: list[tuple[Self, Problem]], device: torch.device) -> dict[str, Tensor]:
        precision = resolve_precision(self.precision, device)
        layers = [self._layers(problem) for _, problem in runs]
        initial = {
            name: torch.stack([model._initial_weights(name, layer, device) for model, _ in runs])
            for name, layer in layers[0].items()
        }
        trainer = Trainer(layers, initial, self._optimiser(device), getattr(torch, precision))
        del initial
        batch = Batch([problem for _, problem in runs], device)
        recorder = Recorder(self.steps, self.record_every, self.embed_at)
        trained = trainer.train(
            lambda network, step: self._forward(network, batch, step),
            self._loss_weights(),
            self.steps,
            recorder,
        )
        for run, (model, problem) in enumerate(runs):
            model.device_, model.precision_ = device.type, precision
            model.history_ = (
                recorder.history(run, problem, model.classes_) if recorder.steps else None
            )
        return trained

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._apply({name: torch.from_numpy(W) for name, W in self.layers_.items()}, X)

    @torch.no_grad()
    def _apply(self, layers: dict[str, Tensor], X: np.ndarray) -> np.ndarray:
        weights = {name: values[None, :-1] for name, values in layers.items()}
        biases = {name: values[None, -1:] for name, values in layers.items()}
        scores = []
        for rows in torch.from_numpy(X).split(PREDICTION_ROWS):
            products = {"target": rows.to(layers["target"].device) @ weights["target"]}
            scores.append(self._target_scores(Network(weights, biases, products))[0].T)
        return torch.cat(scores).cpu().numpy()
