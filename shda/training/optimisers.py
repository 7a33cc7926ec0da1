"""Fused optimisers that can update any tensor, or any tile of one, at any time in a step.

They call the kernels behind ``torch.optim``'s ``fused=True``. Its classes update everything at
once, and their first use spends over a second importing the compiler.
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor


@dataclass(frozen=True)
class Slot:
    """A trained tensor, its optimiser state, and the factor of its L2 penalty ½·‖value‖²."""

    value: Tensor
    state: tuple[Tensor, ...]
    decay: float


class Optimiser:
    """Counts updates in a tensor, so that a CUDA graph can replay a step."""

    n_states: ClassVar[int]
    is_linear: ClassVar[bool]
    """Whether an update is linear in the gradient and the weights."""

    def __init__(self, rate: float, decay: float, bias_decay: float, device: torch.device) -> None:
        self.rate, self.decay, self.bias_decay = rate, decay, bias_decay
        self.count = torch.zeros((), device=device)

    def slot(self, value: Tensor, is_bias: bool = False) -> Slot:
        state = tuple(torch.zeros_like(value) for _ in range(self.n_states))
        return Slot(value, state, self.bias_decay if is_bias else self.decay)

    def begin_update(self) -> None:
        self.count += 1

    def update(self, slot: Slot, gradient: Tensor) -> None:
        raise NotImplementedError


class Adam(Optimiser):
    """Adam, with an L2 penalty on the weight matrices that passes through its moments."""

    n_states, is_linear = 2, False
    epsilon = 1e-8

    def __init__(self, rate: float, decay: float, device: torch.device) -> None:
        super().__init__(rate, decay, 0.0, device)

    def update(self, slot: Slot, gradient: Tensor) -> None:
        mean, square = slot.state
        torch._fused_adam_(
            [slot.value],
            [gradient.contiguous()],
            [mean],
            [square],
            [],
            [self.count],
            lr=self.rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=slot.decay,
            eps=self.epsilon,
            amsgrad=False,
            maximize=False,
        )


class Nesterov(Optimiser):
    """Nesterov momentum 0.9, with decay on every parameter.

    The rate falls linearly to zero over the last ``cooldown`` share of the ``steps``.
    """

    n_states, is_linear = 1, True

    def __init__(
        self, rate: float, decay: float, steps: int, cooldown: float, device: torch.device
    ) -> None:
        super().__init__(rate, decay, decay, device)
        self.steps, self.falling_steps = steps, max(cooldown * steps, 1)
        self.current_rate = torch.zeros((), device=device)

    def begin_update(self) -> None:
        left = (self.steps - self.count) / self.falling_steps
        self.current_rate.copy_(self.rate * left.clamp(max=1))
        super().begin_update()

    def update(self, slot: Slot, gradient: Tensor) -> None:
        torch._fused_sgd_(
            [slot.value],
            [gradient.contiguous()],
            list(slot.state),
            weight_decay=slot.decay,
            momentum=0.9,
            lr=self.current_rate,
            dampening=0.0,
            nesterov=True,
            maximize=False,
            is_first_step=False,
        )
