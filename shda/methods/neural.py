"""The base of every network: each states its layers, one forward pass, and its loss terms."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from shda.core.device import is_out_of_memory, resolve_device, resolve_precision, seeded
from shda.core.problem import Problem, Shared
from shda.errors import InputError, OutOfMemory
from shda.methods.base import SoftmaxEstimator
from shda.training.checks import check_layers, check_output, check_terms
from shda.training.history import Pass, Recorder
from shda.training.layers import Layer
from shda.training.loop import Trainer
from shda.training.network import FIRST_LAYERS, Batch, Network, Output, Terms
from shda.training.optimisers import Adam, Optimiser
from shda.training.stacking import memory_budget, run_bytes, stacks

PREDICTION_ROWS = 8192


class NeuralEstimator(SoftmaxEstimator):
    """A network trained on all rows at once, by Adam on its terms + τ·½‖weights‖².

    A subclass annotates its settings as class fields, and implements ``layers``, ``forward`` and
    ``losses``. Several runs train together, along the first axis of every tensor.

    Parameters
    ----------
    steps, learning_rate, tau
        The number of updates, their rate, and the weight penalty.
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

    labelled_only: ClassVar[bool] = False
    """Whether no term reads an unlabelled row, so that training can leave them out."""
    masks_padding: ClassVar[bool] = False
    """Whether no term reads a source row without a class, so that unequal sources can stack."""

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass may add terms, so it inherits no promise about them."""
        super().__init_subclass__(**options)
        cls.labelled_only = vars(cls).get("labelled_only", False)
        cls.masks_padding = vars(cls).get("masks_padding", False)

    def layers(self, problem: Problem) -> dict[str, Layer]:
        """Name the layers. ``source`` and ``target``, or one ``shared``, read the rows."""
        raise InputError(f"{type(self).__name__} needs a method layers(self, problem).")

    def forward(self, network: Network, domain: str) -> tuple[Tensor, Tensor]:
        """Return the embeddings and scores of the ``source`` or the ``target``.

        Training and prediction both call this, so it must treat each row on its own.
        """
        raise InputError(f"{type(self).__name__} needs a method forward(self, network, domain).")

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        """Return each named term as (weight, one value per run), never reading a tensor's value."""
        raise InputError(
            f"{type(self).__name__} needs a method losses(self, network, batch, source, target)."
        )

    def optimiser(self, device: torch.device) -> Optimiser:
        return Adam(self.learning_rate, self.tau, device)

    def _pass(self, network: Network, batch: Batch) -> Pass:
        target = check_output(self.forward(network, "target"), tuple(batch.labelled.shape))
        if batch.source.numel():
            source = check_output(self.forward(network, "source"), tuple(batch.source.shape))
        else:
            source = Output(target.embeddings[:, :0], target.scores[..., :0])
        terms = self.losses(network, batch, source, target)
        return Pass(check_terms(terms, len(batch.labelled)), source, target)

    def _check_settings(self) -> None:
        super()._check_settings()
        if not (
            isinstance(self.embed_at, Sequence | np.ndarray)
            and all(step in range(self.steps + 1) for step in self.embed_at)
        ):
            raise InputError(f"embed_at must be a list of steps from 0 to {self.steps}.")

    def _training_rows(self, problem: Problem) -> Problem:
        if not self.labelled_only or self.record_every or len(self.embed_at):
            return problem
        return replace(problem, X=problem.X[problem.labelled], y=problem.y[problem.labelled])

    def _initial_weights(self, name: str, layer: Layer, device: torch.device) -> Tensor:
        return layer.draw(int(self._rng(name).integers(2**63)), device)

    @classmethod
    def _fit_problems(
        cls, models: Sequence[Self], problems: Sequence[Problem], shared: Shared
    ) -> list[np.ndarray]:
        scores: dict[int, np.ndarray] = {}
        first = models[0]
        device = resolve_device(first.device)
        training = [first._training_rows(problem) for problem in problems]
        layers = [check_layers(first.layers(problem), problem) for problem in training]
        waiting = list(stacks(training, layers, memory_budget(device), cls.masks_padding))
        while waiting:
            stack = waiting.pop()
            runs = [(models[i], training[i], problems[i].X) for i in stack]
            try:
                with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
                    trained = list(models[stack[0]]._train(runs, layers[stack[0]], device))
                scores.update(zip(stack, trained, strict=True))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(stack) == 1:
                    needed = run_bytes(training[stack[0]], layers[stack[0]])
                    raise OutOfMemory(
                        f"One run of {cls.__name__} needs about {needed / 1e9:,.2f} GB, and does "
                        f"not fit in the memory that is free on {device}. Use fewer rows, features "
                        "or hidden units, run fewer jobs at once, or choose another device."
                    ) from None
                waiting += [stack[: len(stack) // 2], stack[len(stack) // 2 :]]
        return [scores[index] for index in range(len(models))]

    def _train(
        self,
        runs: list[tuple[Self, Problem, np.ndarray]],
        layers: dict[str, Layer],
        device: torch.device,
    ) -> Iterator[np.ndarray]:
        """Train each model on its problem, and yield its scores of the given rows."""
        precision = resolve_precision(self.precision, device)
        initial = {
            name: torch.stack([model._initial_weights(name, layer, device) for model, *_ in runs])
            for name, layer in layers.items()
        }
        problems, dtype = [problem for _, problem, _ in runs], getattr(torch, precision)
        trainer = Trainer(problems, initial, self.optimiser(device), self.steps, dtype)
        del initial
        recorder = Recorder(self.steps, self.record_every, self.embed_at)
        with seeded(int(self._rng("torch").integers(2**63)), device):
            trained = trainer.train(self._pass, recorder)
        del trainer
        for run, (model, problem, X) in enumerate(runs):
            own = {name: values[run] for name, values in trained.items()}
            model.layers_ = {name: values.cpu().numpy() for name, values in own.items()}
            model.device_, model.precision_ = device.type, precision
            model.history_ = recorder.history(run, problem, model.classes_)
            yield self._apply(own, X)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        # Weights that were loaded from a file may be read-only.
        layers = {name: np.require(W, requirements="W") for name, W in self.layers_.items()}
        return self._apply({name: torch.from_numpy(W) for name, W in layers.items()}, X)

    @torch.no_grad()
    def _apply(self, layers: dict[str, Tensor], X: np.ndarray) -> np.ndarray:
        later = {name: W[None, :-1] for name, W in layers.items() if name not in FIRST_LAYERS}
        biases = {name: W[None, -1:] for name, W in layers.items()}
        name = "target" if "target" in layers else "shared"

        def scores(block: Tensor) -> Tensor:
            rows = block.to(layers[name].device)[None]
            products = {name: rows @ layers[name][:-1]}
            network = Network(later, biases, products, lambda _: rows, len(block), training=False)
            return self.forward(network, "target")[1][0].T

        blocks = torch.from_numpy(X).split(PREDICTION_ROWS)
        return torch.cat([scores(block) for block in blocks]).cpu().numpy()
