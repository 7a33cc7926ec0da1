"""What both training loops need of torch: a device, a precision and gradient reversal."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor

from shda.errors import InputError


def usable_gpus() -> tuple[int, str]:
    """How many GPUs, counting from the first, can run a kernel, and why the next one cannot.

    A kernel takes memory on its GPU until the process ends, so each generation is tried once.
    """
    generations = set()
    for index in range(torch.cuda.device_count()):
        try:
            # torch gives the same reasons as warnings, over many lines.
            with warnings.catch_warnings(action="ignore"):
                generation = torch.cuda.get_device_capability(index)
                if generation not in generations:
                    torch.ones(1, device=f"cuda:{index}").add_(1).item()
            generations.add(generation)
        except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            return index, f"torch {torch.__version__} cannot use GPU {index}: {cause}."
    return torch.cuda.device_count(), ""


def resolve_device(name: str) -> torch.device:
    """Turn ``auto``, ``cpu``, ``cuda`` or ``cuda:N`` into a device that works."""
    if not re.fullmatch("auto|cpu|cuda(:(0|[1-9][0-9]*))?", str(name)):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}.")
    count, why = (0, "") if str(name) == "cpu" else usable_gpus()
    if name == "auto":
        if why and not count:
            warn_once(f"Using the CPU, because {why}")
        return torch.device("cuda" if count else "cpu")
    if str(name) != "cpu" and int(str(name).partition(":")[2] or 0) >= count:
        why = why or f"torch {torch.__version__} sees {count} CUDA devices."
        raise InputError(
            f"The device {name} was asked for, but {why} Set device to cpu or auto, or check the "
            "driver and CUDA_VISIBLE_DEVICES."
        )
    return torch.device(name)


@cache
def warn_once(message: str) -> None:
    logging.getLogger("shda").warning(message)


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


def is_out_of_memory(error: Exception) -> bool:
    """torch has an error for a full GPU, but only a message for a full host."""
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or "CPUAllocator" in str(error)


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


@contextmanager
def flush_denormals() -> Iterator[None]:
    """Weight decay drives unused weights into the denormal range, where CPUs are slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def keep_freed_memory() -> None:
    """Freeing one large block makes glibc keep smaller ones, where it would return each step's
    temporaries to the system and fault them in again.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


def reverse_gradient(values: Tensor, factor: Tensor | float) -> Tensor:
    """Return ``values``, with the gradient multiplied by −``factor``."""
    return values.detach() + factor * (values.detach() - values)
