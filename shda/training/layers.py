"""Layers and activations. Every tensor has the runs of a stack along its first axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

SLOPE = 0.2


@dataclass(frozen=True)
class Layer:
    """An affine layer, whose weights and biases start with deviation ``sigma``."""

    inputs: int
    outputs: int
    sigma: float = 0.01
    truncated: bool = True

    def draw(self, seed: int, device: torch.device) -> Tensor:
        """Return initial weights with the bias as a last row: normal, cut at ±2σ if truncated."""
        generator = torch.Generator(device).manual_seed(seed)
        values = torch.empty(self.inputs + 1, self.outputs, device=device)
        if not self.truncated:
            return values.normal_(0, self.sigma, generator=generator)
        mass = math.erf(math.sqrt(2))
        values.uniform_(-mass, mass, generator=generator)
        return values.erfinv_().mul_(self.sigma * math.sqrt(2))


def stack_rows(matrices: Sequence[np.ndarray], device: torch.device) -> Tensor:
    """Stack matrices, padded with zero rows. One that all runs share is kept once."""
    if all(X is matrices[0] for X in matrices):
        return torch.tensor(matrices[0], device=device)[None]
    tensors = [torch.tensor(X, device=device) for X in matrices]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True)


def product(left: Tensor, right: Tensor, dtype: torch.dtype, out: Tensor | None = None) -> Tensor:
    """Multiply stacks of matrices in ``dtype``."""
    left, right = left.to(dtype).expand(len(right), -1, -1), right.to(dtype)
    if out is None or out.dtype == dtype:
        return torch.bmm(left, right, out=out)
    return out.copy_(torch.bmm(left, right))


class _Scores(torch.autograd.Function):
    """Autograd would hand the embeddings a transposed gradient, which slows every later pass."""

    @staticmethod
    def forward(context: Any, embeddings: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(embeddings, weight)
        return torch.bmm(weight.mT, embeddings.mT)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor]:
        embeddings, weight = context.saved_tensors
        by_embeddings = gradient.mT @ weight.mT if context.needs_input_grad[0] else None
        return by_embeddings, torch.bmm(gradient, embeddings).mT


def linear_scores(embeddings: Tensor, weight: Tensor) -> Tensor:
    """Multiply (runs, rows, width) by (runs, width, classes), into (runs, classes, rows)."""
    return _Scores.apply(embeddings, weight)


def leaky(values: Tensor) -> Tensor:
    """Return max(a, 0.2·a)."""
    return torch.nn.functional.leaky_relu(values, SLOPE)


class _Unit(torch.autograd.Function):
    """Autograd's own derivative of a norm and a division takes twice as many passes."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        scale = torch.linalg.vector_norm(values, dim=-1, keepdim=True).clamp_(min=1e-6).pow_(-1)
        result = values * scale
        context.save_for_backward(result, scale)
        return result

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        result, scale = context.saved_tensors
        buffer = gradient * result
        along = buffer.sum(dim=-1, keepdim=True)
        return torch.addcmul(gradient, result, along, value=-1, out=buffer).mul_(scale)


def unit(values: Tensor) -> Tensor:
    """Scale each row to length 1."""
    return _Unit.apply(values)
