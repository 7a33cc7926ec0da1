"""Single-thread CPU time, and the product that relates this processor to the reference one."""

import time
from collections.abc import Callable
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

T = TypeVar("T")
REFERENCE_PRODUCT_SECONDS = 0.18


def timed(function: Callable[[], T]) -> tuple[T, float]:
    """Return the function's result and its CPU seconds on one thread."""
    torch.set_num_threads(1)
    with threadpool_limits(1):
        start = time.process_time()
        result = function()
        return result, time.process_time() - start


def product_seconds() -> float:
    """The time of one large float32 product."""
    left, right = torch.randn(1123, 4096), torch.randn(4096, 2176)
    return min(timed(lambda: left @ right)[1] for _ in range(3))
