"""Which runs train together: those of one shape, as many as fit in memory."""

from collections.abc import Hashable, Iterator, Sequence

import torch

from shda.core.problem import Problem
from shda.training.layers import Layer

CPU_STACK_BYTES = 32 * 2**20
"""On a CPU, stacking only saves call overhead, and costs more once a stack outgrows the cache."""
GPU_HEADROOM = 0.6
PER_WEIGHT, PER_ACTIVATION, PER_SCORE = 6, 7, 8
"""The numbers that a step holds for each. A score has memberships and soft labels beside it."""


def run_bytes(problem: Problem, layers: dict[str, Layer]) -> int:
    """Estimate one run's memory: weights with their gradients and moments, and activations."""
    rows = {"source": len(problem.X_source), "target": len(problem.X)}
    floats = problem.X_source.size + problem.X.size
    floats += PER_SCORE * sum(rows.values()) * problem.n_classes
    for name, layer in layers.items():
        n_rows = rows.get(name.partition("_")[0], sum(rows.values()))
        floats += (PER_WEIGHT * layer.inputs + PER_ACTIVATION * n_rows) * layer.outputs
    return 4 * floats


def memory_budget(device: torch.device) -> float:
    """The bytes that a stack may take. It ignores what is free now, so that stacks repeat."""
    if device.type == "cpu":
        return CPU_STACK_BYTES
    total = torch.cuda.get_device_properties(device).total_memory
    return GPU_HEADROOM * total * torch.cuda.get_per_process_memory_fraction(device.index)


def stacks(
    problems: Sequence[Problem], layers: Sequence[dict[str, Layer]], budget: float, padded: bool
) -> Iterator[list[int]]:
    """Yield the indices of the runs in each stack. Sources may differ in length if ``padded``."""
    groups: dict[Hashable, list[int]] = {}
    for index, problem in enumerate(problems):
        source = problem.X_source.shape[1] if padded else problem.X_source.shape
        shape = (problem.X.shape, source, problem.n_classes, *layers[index].items())
        groups.setdefault(shape, []).append(index)
    for group in groups.values():
        largest = max(run_bytes(problems[index], layers[index]) for index in group)
        size = max(1, int(budget // largest))
        for start in range(0, len(group), size):
            yield group[start : start + size]
