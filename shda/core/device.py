"""What both training loops need of torch: a device, a precision and gradient reversal."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from shda.errors import InputError


def resolve_device(name: str) -> torch.device:
    """Turn ``auto``, ``cpu``, ``cuda`` or ``cuda:N`` into a device that exists."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or (index and not index.isdigit()):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"The device {name} was asked for, but torch {torch.__version__} sees "
            f"{torch.cuda.device_count()} CUDA devices. Set device to cpu or auto, or check the "
            "driver and CUDA_VISIBLE_DEVICES."
        )
    return torch.device(name)


def resolve_precision(name: str, device: torch.device) -> str:
    """Turn ``auto`` into ``bfloat16`` where the hardware has it, and ``float32`` elsewhere."""
    if name not in ("auto", "float32", "bfloat16"):
        raise InputError(f"precision must be auto, float32 or bfloat16, not {name!r}.")
    if name != "auto":
        return name
    return "bfloat16" if has_bfloat16(device) else "float32"


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(torch.cpu.get_capabilities().get("avx512_bf16", False))


@contextmanager
def flush_denormals() -> Iterator[None]:
    """Weight decay drives unused weights into the denormal range, where CPUs are slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def reverse_gradient(values: Tensor, factor: Tensor | float) -> Tensor:
    """Return ``values``, with the gradient multiplied by −``factor``."""
    return values.detach() + factor * (values.detach() - values)
