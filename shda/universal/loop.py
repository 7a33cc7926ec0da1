"""The minibatch loop that trains every neural universal method."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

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


def load(rows: Any, batches: Iterable[np.ndarray], device: torch.device) -> Iterator[Tensor]:
    """Yield batches of a tensor or a dataset. Of an (image, label) item, only the image is used."""
    if isinstance(rows, Tensor):
        rows = rows.to(device)
        for batch in batches:
            yield rows.index_select(0, torch.from_numpy(batch).to(device))
        return
    # On a CPU the network is the bottleneck, and workers would only take its cores.
    workers = min(MAX_WORKERS, torch.get_num_threads() - 1) if device.type == "cuda" else 0
    sampler = [batch.tolist() for batch in batches]
    # A loader draws a seed for its workers, from the global generator unless it has its own.
    generator = torch.Generator().manual_seed(torch.initial_seed())
    for items in DataLoader(rows, batch_sampler=sampler, num_workers=workers, generator=generator):
        yield (items[0] if isinstance(items, list | tuple) else items).to(device)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators for a block, and put their state back afterwards."""
    on_gpu = device.type == "cuda"
    with torch.random.fork_rng(devices=[device] if on_gpu else []):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        yield


class SGD:
    """Nesterov SGD on the parameters of a module."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        self.rate = rate
        self.velocity = {p: torch.zeros_like(p) for p in parameters if p.requires_grad}

    @torch.no_grad()
    def step(self, decay: float) -> None:
        """Update the parameters that have a gradient, and clear it."""
        gradients = {p: p.grad for p in self.velocity if p.grad is not None}
        speeds = [self.velocity[p] for p in gradients]
        nesterov(list(gradients), list(gradients.values()), speeds, self.rate * decay, WEIGHT_DECAY)
        for parameter in gradients:
            parameter.grad = None


def train(
    backbone: nn.Module,
    network: nn.ModuleDict,
    losses: Callable[[Minibatch], dict[str, Tensor]],
    batches: Iterable[tuple[Tensor, Tensor]],
    optimisers: list[SGD],
    horizon: float,
) -> None:
    """Take a step on each batch of inputs (source rows first) and source classes."""
    network.train()
    backbone.train()
    for module in backbone.modules():
        if getattr(module, "track_running_stats", False):
            module.eval()
    for step, (inputs, y) in enumerate(batches):
        decay, reversal = schedule(step, horizon)
        z = network["bottleneck"](backbone(inputs).flatten(1))
        torch.autograd.backward(list(losses(Minibatch(z, y, reversal)).values()))
        for optimiser in optimisers:
            optimiser.step(decay)
    network.eval()
    backbone.eval()
