"""Does bfloat16 move a network's accuracy? Thirty paired runs on Reuters-1200.

    python -m benchmarks.precision [METHOD ...]

Needs SHDA_DATA. Without native bfloat16, its rounding is reproduced around float32 products.
"""

import sys

import numpy as np
import torch

from shda import Run, fit_many
from shda.analysis.statistics import paired_estimate
from shda.core.device import has_bfloat16, resolve_device
from shda.data import pca, subsets
from shda.data.domain import Domain
from shda.data.splits import draw_split
from shda.registry import METHODS
from tests import reference

TRIALS = 30


def documents(language: str, start: int, stop: int) -> Domain:
    whole = Domain.from_labels(*reference.load(f"reuters1200_{language}"))
    return subsets.rows_of_each_class(pca.reduce(whole, 300), start, stop, shuffle=False)


def emulate_bfloat16() -> None:
    multiply = torch.bmm
    torch.bmm = lambda left, right, **out: multiply(left.float(), right.float(), **out).to(
        left.dtype
    )


def main(keys: list[str]) -> None:
    if not has_bfloat16(resolve_device("auto")):
        emulate_bfloat16()
    target = documents("sp", 100, 135)
    labels = [np.where(draw_split(target.y, 5, t).labelled, target.y, -1) for t in range(TRIALS)]
    print("| Method | float32 | bfloat16 | Difference, with its 95% interval |")
    for key in keys or [key for key, method in METHODS.items() if method.neural]:
        source = documents("sp" if key == "hocn" else "en", 0, 15)
        runs = [Run(target.X, y, source.X, source.y, trial) for trial, y in enumerate(labels)]
        exact, rounded = (
            np.array(
                [
                    100 * (model.transduction_ == target.y)[y == -1].mean()
                    for model, y in zip(
                        fit_many(METHODS[key].load()(precision=name), runs), labels, strict=True
                    )
                ]
            )
            for name in ("float32", "bfloat16")
        )
        difference = paired_estimate(rounded - exact)
        low, high = difference.interval()
        print(
            f"| {key} | {exact.mean():.2f} | {rounded.mean():.2f} "
            f"| {difference.mean:+.2f} ({low:+.2f} to {high:+.2f}) |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
