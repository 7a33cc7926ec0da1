"""Rough time and memory of a run, from its shapes: for cluster requests and `shda status`.

Times are for one thread of an AMD EPYC (Zen 3).
"""

from typing import Any

from shda.registry import Method
from shda.studies.datasets import Dataset

FLOPS = 70e9
START_SECONDS = 4
START_MEGABYTES = 1000
STEPS = {"NNt": 100, "STN": 300, "JMEA": 300, "SSAN": 1000, "KTF": 600, "HoCN": 200}
UNIVERSAL_SECONDS = {"DANN": 7, "UAN": 12, "SUAN": 5, "OpenPrototypes": 0.5}
Estimate = tuple[float, float]
"""Seconds and megabytes."""


def estimate(
    method: Method, settings: dict[str, Any], source: Dataset | None, target: Dataset
) -> Estimate:
    name, classes = method.class_name, target.classes
    domains = [target, source] if source else [target]
    rows, cells = sum(d.rows for d in domains), sum(d.rows * d.width for d in domains)
    floats = 8.0 * cells
    if method.module.startswith("shda.universal"):
        seconds = UNIVERSAL_SECONDS.get(name, 2) * settings.get("steps", 500) / 500
    elif method.module.startswith("shda.") and name in STEPS:
        flops, weights = _step(name, source, target)
        seconds = settings.get("steps", STEPS[name]) * (0.001 + flops / FLOPS)
        floats += 8 * weights + rows * 4 * (max(d.width for d in domains) + 256)
    elif name == "SHFA":
        seconds = 0.5 + 1.2e-7 * classes * rows**2
        floats += 10 * rows**2
    elif name == "TNT":
        seconds = 0.7 + 3e-4 * rows + target.rows * (1e-3 + 5e-7 * target.width)
    elif method.module.startswith("shda."):
        seconds = 0.05 + 1e-7 * cells
    else:
        seconds = 60
    return seconds, 4e-6 * floats


def _step(name: str, source: Dataset | None, target: Dataset) -> tuple[float, float]:
    """A network's operations per step, with an Adam update as 60 per weight, and its weights."""

    def first_layer(domain: Dataset, hidden: float, rows: float) -> float:
        width = 2 * domain.width * min(1, 2 * domain.nonzero)
        if name == "SSAN":
            return 2 * rows * hidden * min(width, rows)
        return 2 * rows * hidden * width + 60 * domain.width * hidden

    source_rows = source.rows if source else 0
    if name in ("NNt", "HoCN", "KTF"):
        rows = target.rows if name == "KTF" else source_rows + 5 * target.classes
        return first_layer(target, 256, rows) + 2e4 * (rows + source_rows), 256 * target.width
    flops = weights = 0.0
    for domain in filter(None, [source, target]):
        hidden = (domain.width + 256) / 2
        flops += first_layer(domain, hidden, domain.rows) + domain.rows * (1536 * hidden + 2e5)
        weights += hidden * (domain.width + 256)
    return flops, weights


def of_block(estimates: list[Estimate]) -> Estimate:
    """A job runs one stack at a time, and keeps the fitted models, which are far smaller."""
    seconds, megabytes = sum(s for s, _ in estimates), [m for _, m in estimates]
    return START_SECONDS + seconds, START_MEGABYTES + max(megabytes, default=0) + sum(megabytes) / 8
