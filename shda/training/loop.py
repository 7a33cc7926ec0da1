"""The full-batch loop that trains a stack of independent runs at once."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from shda.core.device import flush_denormals
from shda.training.history import Recorder
from shda.training.inputs import input_product
from shda.training.layers import Layer
from shda.training.network import Network, Pass
from shda.training.optimisers import Optimiser

EAGER_STEPS = 3
"""CUDA libraries set themselves up during the first steps, which a graph must not capture."""


class Trainer:
    """Owns a stack's weights. ``initial`` holds (runs, inputs + 1, outputs) for each layer."""

    def __init__(
        self,
        layers: Sequence[dict[str, Layer]],
        initial: dict[str, Tensor],
        optimiser: Optimiser,
        dtype: torch.dtype,
    ) -> None:
        self.optimiser = optimiser
        weights = {name: values[:, :-1].contiguous() for name, values in initial.items()}
        biases = {name: values[:, -1:].clone() for name, values in initial.items()}
        self.inputs = {}
        for name in initial:
            if rows := [X for run in layers if (X := run[name].rows) is not None]:
                self.inputs[name] = input_product(rows, weights.pop(name), optimiser, dtype)
        self.update_weights = optimiser.group(list(weights.values()))
        self.update_biases = optimiser.group(list(biases.values()), are_biases=True)
        products = {name: product.output for name, product in self.inputs.items()}
        self.network = Network(weights, biases, products, dtype)
        self.leaves = [*weights.values(), *biases.values(), *products.values()]
        for leaf in self.leaves:
            leaf.requires_grad_()

    def train(
        self,
        forward: Callable[[Network, Tensor], Pass],
        loss_weights: dict[str, float],
        steps: int,
        recorder: Recorder,
    ) -> dict[str, Tensor]:
        """Make ``steps`` updates, and return the layers in the form of ``initial``.

        ``forward`` gets the number of updates made so far. Its pass before update k + 1 is the
        record of step k.
        """

        def step() -> Pass:
            result = forward(self.network, self.optimiser.count)
            self._descend(result.losses, loss_weights)
            return result

        # Freeing one large block makes glibc keep smaller ones, instead of returning each
        # step's temporaries to the system and faulting them in again.
        torch.empty(31 * 2**20, dtype=torch.uint8)
        on_cuda = self.optimiser.count.is_cuda
        with flush_denormals(), torch.enable_grad():
            results = replayed(step, steps) if on_cuda else (step() for _ in range(steps))
            for done, result in enumerate(results):
                recorder.record(done, result)
        with torch.no_grad():
            if steps in recorder.steps:
                recorder.record(steps, forward(self.network, self.optimiser.count))
            weights = self.network.weights | {n: p.weight() for n, p in self.inputs.items()}
            return {
                name: torch.cat([weights[name], bias], dim=1)
                for name, bias in self.network.biases.items()
            }

    def _descend(self, losses: dict[str, Tensor], loss_weights: dict[str, float]) -> None:
        # The runs share no weight, so the gradient of their sum is each run's own gradient.
        terms = [loss_weights[name] * value for name, value in losses.items()]
        gradients = iter(torch.autograd.grad(torch.stack(terms).sum(), self.leaves))
        with torch.no_grad():
            self.optimiser.begin_update()
            self.update_weights([next(gradients) for _ in self.network.weights])
            self.update_biases([next(gradients) for _ in self.network.biases])
            for product in self.inputs.values():
                product.step(next(gradients))


def replayed(step: Callable[[], Pass], steps: int) -> Iterator[Pass]:
    """Run ``step`` as one CUDA graph. Each replay overwrites the pass that was yielded before."""
    stream = torch.cuda.Stream()
    for _ in range(min(steps, EAGER_STEPS)):
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            result = step()
        torch.cuda.current_stream().wait_stream(stream)
        yield result
    if steps > EAGER_STEPS:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            result = step()
        for _ in range(steps - EAGER_STEPS):
            graph.replay()
            yield result
