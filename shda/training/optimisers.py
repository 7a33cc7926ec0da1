"""Fused optimisers that can update any tensors, or any tile of one, at any time in a step.

They call the functions behind ``torch.optim``'s classes. Those classes update everything at
once, and their first use spends over a second importing the compiler.
"""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

Update = Callable[[Sequence[Tensor]], None]
"""Takes a step on a group of tensors, given their gradients."""


class Optimiser:
    """Counts updates in a tensor, so that a CUDA graph can replay a step."""

    is_linear: ClassVar[bool]
    """Whether an update is linear in the gradient and the weights."""

    def __init__(self, rate: float, decay: float, device: torch.device) -> None:
        self.rate, self.decay = rate, decay
        self.count = torch.zeros((), device=device)

    def begin_update(self) -> None:
        self.count += 1

    def group(self, values: list[Tensor], are_biases: bool = False) -> Update:
        """Start the state of tensors that are updated together, once in every step."""
        raise NotImplementedError


class Adam(Optimiser):
    """Adam, with an L2 penalty on the weight matrices that passes through its moments."""

    is_linear = False
    epsilon = 1e-8

    def group(self, values: list[Tensor], are_biases: bool = False) -> Update:
        means, squares = zeros_like(values), zeros_like(values)
        counts = zeros_like([self.count] * len(values))
        return lambda gradients: adam(
            values,
            [gradient.contiguous() for gradient in gradients],
            means,
            squares,
            [],
            counts,
            fused=True,
            lr=self.rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=0.0 if are_biases else self.decay,
            eps=self.epsilon,
            amsgrad=False,
            maximize=False,
        )


class Nesterov(Optimiser):
    """Nesterov momentum, with decay on every parameter.

    The rate falls linearly to zero over the last ``cooldown`` share of the ``steps``.
    """

    is_linear = True

    def __init__(
        self, rate: float, decay: float, steps: int, cooldown: float, device: torch.device
    ) -> None:
        super().__init__(rate, decay, device)
        self.steps, self.falling_steps = steps, max(cooldown * steps, 1)
        self.current_rate = torch.zeros((), device=device)

    def begin_update(self) -> None:
        left = (self.steps - self.count) / self.falling_steps
        self.current_rate.copy_(self.rate * left.clamp(max=1))
        super().begin_update()

    def group(self, values: list[Tensor], are_biases: bool = False) -> Update:
        speeds = zeros_like(values)
        return lambda gradients: nesterov(values, gradients, speeds, self.current_rate, self.decay)


def nesterov(
    values: list[Tensor], gradients: Sequence[Tensor], speeds: list[Any], rate: Any, decay: float
) -> None:
    """Take a step with momentum 0.9. ``rate`` is a number, or a tensor on the values' device."""
    sgd(
        values,
        [gradient.contiguous() for gradient in gradients],
        speeds,
        fused=True,
        weight_decay=decay,
        momentum=0.9,
        lr=rate,
        dampening=0.0,
        nesterov=True,
        maximize=False,
    )


def zeros_like(values: list[Tensor]) -> list[Tensor]:
    return [torch.zeros_like(value) for value in values]
