"""The full-batch loop that trains a stack of independent runs at once."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from shda.core.device import flush_denormals, keep_freed_memory
from shda.core.problem import Problem
from shda.core.progress import progress
from shda.errors import InputError
from shda.training.checks import check_independence
from shda.training.history import Pass, Recorder
from shda.training.inputs import input_product
from shda.training.network import FIRST_LAYERS, Batch, Network, Terms, rows_of
from shda.training.optimisers import Optimiser

EAGER_STEPS = 3
"""CUDA libraries set themselves up during the first steps, which a graph must not capture."""


class Trainer:
    """Owns a stack's weights. ``initial`` holds (runs, inputs + 1, outputs) for each layer."""

    def __init__(
        self,
        problems: Sequence[Problem],
        initial: dict[str, Tensor],
        optimiser: Optimiser,
        steps: int,
        dtype: torch.dtype,
    ) -> None:
        self.optimiser, self.batch = optimiser, Batch(problems, optimiser.count, steps)
        # `contiguous` would leave a stack of one with a stride that costs each product a copy.
        weights = {
            name: values[:, :-1].clone(memory_format=torch.contiguous_format)
            for name, values in initial.items()
        }
        biases = {name: values[:, -1:].clone() for name, values in initial.items()}
        self.inputs = {
            name: input_product(
                [rows_of(problem, name) for problem in problems],
                weights.pop(name),
                optimiser,
                dtype,
            )
            for name in initial
            if name in FIRST_LAYERS
        }
        self.update_weights = optimiser.group(list(weights.values()))
        self.update_biases = optimiser.group(list(biases.values()), are_biases=True)
        products = {name: product.output for name, product in self.inputs.items()}
        self.network = Network(
            weights, biases, products, self.batch.rows, len(problems[0].X), dtype
        )
        self.leaves = [*weights.values(), *biases.values(), *products.values()]
        for leaf in self.leaves:
            leaf.requires_grad_()

    def train(
        self, forward: Callable[[Network, Batch], Pass], recorder: Recorder
    ) -> dict[str, Tensor]:
        """Make the updates, and return the layers in the form of ``initial``.

        The pass before update k + 1 is the record of step k.
        """
        network, batch, steps = self.network, self.batch, self.batch.steps

        def step() -> Pass:
            result = forward(network, batch)
            self._descend(result.terms)
            return result

        keep_freed_memory()
        with flush_denormals(), torch.enable_grad():
            if len(batch.labelled) > 1:
                # Halfway, so that no ramp hides a term.
                batch.step.fill_(steps / 2)
                check_independence(forward(network, batch).terms, self.leaves)
                batch.step.zero_()
                batch.past.clear()
            results = (
                replayed(step, steps) if batch.step.is_cuda else (step() for _ in range(steps))
            )
            for done, result in enumerate(progress(results, steps, "step")):
                recorder.record(done, result)
        with torch.no_grad():
            if steps in recorder.steps:
                recorder.record(steps, forward(network, batch))
            weights = network.weights | {name: one.weight() for name, one in self.inputs.items()}
            return {
                name: torch.cat([weights[name], bias], dim=1)
                for name, bias in network.biases.items()
            }

    def _descend(self, terms: Terms) -> None:
        # The runs share no weight, so the gradient of their sum is each run's own gradient.
        total = torch.stack([weight * value for weight, value in terms.values()]).sum()
        if not total.requires_grad:
            raise InputError("No term of the objective depends on the network's weights.")
        gradients = iter(torch.autograd.grad(total, self.leaves, materialize_grads=True))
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
