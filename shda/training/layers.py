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
    """An affine layer. A first layer names the fixed ``rows`` that it is trained on."""

    inputs: int
    outputs: int
    rows: np.ndarray | None = None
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
    """Multiply stacks of matrices in ``dtype``, and return float32."""
    left = left.to(dtype).expand(len(right), -1, -1)
    if dtype == torch.float32:
        return torch.bmm(left, right, out=out)
    result = torch.bmm(left, right.to(dtype))
    return result.float() if out is None else out.copy_(result)


def leaky(values: Tensor) -> Tensor:
    """Apply max(a, 0.2·a) in place, so ``values`` must be a fresh result."""
    return torch.nn.functional.leaky_relu_(values, SLOPE)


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
