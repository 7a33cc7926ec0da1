"""Rough time and memory of a run, from its shapes: for cluster requests and `shda status`."""

from shda.core.arrays import COMMON_WIDTH
from shda.registry import Cost
from shda.studies.datasets import Dataset

START_MEGABYTES = 1000
TUNING_STEP_SECONDS = 0.5
"""A guess, for a ResNet-50 on a GPU."""
TUNING_MEGABYTES = 8000


def seconds(cost: Cost, steps: int, domains: list[Dataset]) -> float:
    rows, cells = sum(d.rows for d in domains), sum(d.rows * d.width for d in domains)
    once = cost.fixed + cost.per_row * rows + cost.per_cell * cells
    once += cost.per_pair * domains[0].classes * rows**2
    step = cost.per_step + cost.per_wide_step * sum(d.rows * _hidden(d) for d in domains)
    step += cost.per_cell_step * sum(
        d.rows * d.width * min(1, 2 * d.nonzero) * (_hidden(d) / 1000 if cost.per_wide_step else 1)
        for d in domains
    )
    return once + steps * step


def megabytes(cost: Cost, domains: list[Dataset]) -> float:
    rows = sum(d.rows for d in domains)
    floats = 12.0 * sum(d.rows * (d.width + d.classes + COMMON_WIDTH) for d in domains)
    floats += 10 * rows**2 * bool(cost.per_pair)
    floats += 8 * sum(_hidden(d) * (d.width + d.rows) for d in domains) * bool(cost.per_wide_step)
    return 4e-6 * floats


def _hidden(domain: Dataset) -> float:
    return (domain.width + COMMON_WIDTH) / 2
