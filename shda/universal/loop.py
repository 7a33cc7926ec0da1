"""The minibatch loop that trains every neural universal method."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Subset

from shda.core.device import keep_freed_memory
from shda.core.progress import progress
from shda.training.optimisers import nesterov

WEIGHT_DECAY = 5e-4
MAX_WORKERS = 8


class Minibatch(NamedTuple):
    """One step's features, source rows first; the source's classes; and the reversal factor."""

    z: Tensor
    y: Tensor
    reversal: float


def schedule(step: int, horizon: float) -> tuple[float, float]:
    """Return the factors of the learning rate and of the reversed gradient at a step."""
    progress = step / horizon
    return (1 + 10 * min(1, progress)) ** -0.75, math.tanh(10 * progress)


def balanced_batches(y: np.ndarray, size: int, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Draw (steps, size) rows with replacement, so that every class is equally likely."""
    counts = np.bincount(y)
    return rng.choice(len(y), (steps, size), p=1 / (counts[y] * len(counts)))


def shuffled_batches(n_rows: int, size: int, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Cut shuffled passes over the rows into batches, dropping each pass's incomplete one."""
    size = min(size, n_rows)
    per_pass = n_rows // size
    passes = [rng.permutation(n_rows)[: per_pass * size] for _ in range(-(-steps // per_pass))]
    return np.concatenate(passes).reshape(-1, size)[:steps]


def load(dataset: Any, batches: Iterable[np.ndarray], device: torch.device) -> Iterator[Tensor]:
    """Yield batches of a dataset. Of an (image, label) item, only the image is used."""
    # On a CPU the network is the bottleneck, and workers would only take its cores.
    workers = min(MAX_WORKERS, torch.get_num_threads() - 1) if device.type == "cuda" else 0
    sampler = [batch.tolist() for batch in batches]
    # A loader draws a seed for its workers, from the global generator unless it has its own.
    generator = torch.Generator().manual_seed(torch.initial_seed())
    loader = DataLoader(dataset, batch_sampler=sampler, num_workers=workers, generator=generator)
    for items in loader:
        images = items[0] if isinstance(items, list | tuple) else items
        yield images.to(device, non_blocking=True)


def augmented(dataset: Any) -> Any:
    """A dataset's form for training, if it has one."""
    if isinstance(dataset, Subset):
        return Subset(augmented(dataset.dataset), dataset.indices)
    return dataset.augmented() if hasattr(dataset, "augmented") else dataset


class SGD:
    """Nesterov SGD on parameters that share a rate."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        self.rate = rate
        self.speeds = [(p, torch.zeros_like(p)) for p in parameters if p.requires_grad]

    @torch.no_grad()
    def step(self, decay: float) -> None:
        """Update the parameters that have a gradient, and clear it."""
        if moved := [(p, p.grad, speed) for p, speed in self.speeds if p.grad is not None]:
            values, gradients, speeds = map(list, zip(*moved, strict=True))
            nesterov(values, gradients, speeds, self.rate * decay, WEIGHT_DECAY)
            for value in values:
                value.grad = None


def train(
    encoder: nn.Module,
    inputs: Iterable[Tensor],
    classes: Tensor,
    losses: Callable[[Minibatch], dict[str, Tensor]],
    optimisers: list[SGD],
    horizon: float,
) -> None:
    """Take a step on each batch of ``inputs``, whose first rows are source rows of ``classes``."""
    keep_freed_memory()
    for step, batch in enumerate(progress(inputs, len(classes), "step")):
        decay, reversal = schedule(step, horizon)
        terms = losses(Minibatch(encoder(batch), classes[step], reversal))
        torch.autograd.backward(list(terms.values()))
        for optimiser in optimisers:
            optimiser.step(decay)
