"""Accuracy and CPU time of each method against its authors' program.

    python -m benchmarks.methods [METHOD ...] [--tasks 1 2 3]

Needs SHDA_DATA and SHDA_REFERENCE. Each time is that of five trials in one call, divided by five.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.timing import REFERENCE_PRODUCT_SECONDS, product_seconds, timed
from shda import Run, fit_many
from shda.data import noise
from shda.registry import METHODS
from tests import reference

AUTHORS_SECONDS = {
    "svmt": 0.1,
    "nnt": 2.4,
    "shfa": 237,
    "cdls": 5.7,
    "ddacl": 119,
    "tnt": 33,
    "stn": 37,
    "ssan": 416,
    "jmea": 39,
    "ktf": 23,
}
"""For a trial of the first task, on one thread of an AMD Zen 5."""


def runs_for(key: str, source: str, target: str) -> list[Run]:
    if key != "ktf":
        return reference.runs(source if METHODS[key].uses_source else None, target)
    rng = np.random.default_rng(0)
    domain = noise.scaled(rng.integers(100, 1001, size=10), 256, rng, delta=1.05)
    return [
        replace(run, X_source=domain.X, y_source=domain.y) for run in reference.runs(None, target)
    ]


def measure(key: str, source: str, target: str) -> str:
    estimator = METHODS[key].load()()
    if METHODS[key].neural:
        estimator.set_params(device="cpu", record_every=int(key == "ssan"))
    runs = runs_for(key, source, target)
    models, seconds = timed(lambda: fit_many(estimator, runs))
    ours = reference.accuracies(models, runs, target)
    line = f"{key} → {target}: {ours.mean():.1f}% (worst {ours.min():.1f})"
    theirs = reference.authors_accuracies(key, None, target)
    if len(theirs) == len(runs):
        line += f", authors {theirs.mean():.1f}%"
    if key in ("svmt", "shfa", "cdls", "ddacl"):
        line += f", same labels {reference.agreement(key, source, target, models, runs):.1f}%"
    if key == "ssan":
        truth = reference.load(target)[1]
        best = [
            (model.history_.predictions == truth)[:, run.y == -1].mean(axis=1).max()
            for model, run in zip(models, runs, strict=True)
        ]
        line += f", oracle {100 * np.mean(best):.1f}%"
    line += f", {seconds / len(runs):.2f} s"
    if (source, target) == reference.TASKS[0] and key in AUTHORS_SECONDS:
        line += f", authors {AUTHORS_SECONDS[key]} s"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(AUTHORS_SECONDS))
    parser.add_argument("--tasks", nargs="+", type=int, choices=[1, 2, 3], default=[1, 2, 3])
    arguments = parser.parse_args()
    for task in arguments.tasks:
        print(
            f"The calibration product takes {product_seconds():.2f} s here, and took "
            f"{REFERENCE_PRODUCT_SECONDS} s when the authors' programs were timed."
        )
        for key in arguments.methods:
            print(measure(key, *reference.TASKS[task - 1]), flush=True)


if __name__ == "__main__":
    main()
