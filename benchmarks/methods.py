"""Accuracy and CPU time of each method against its authors' program.

    python -m benchmarks.methods [METHOD ...] [--first-task-only]

Needs SHDA_DATA and SHDA_REFERENCE. Each time is that of five trials in one call, divided by five.
"""

import argparse
from dataclasses import replace

import numpy as np
import torch

from benchmarks.timing import slowdown, timed
from shda import Run, fit_many
from shda.core.device import has_bfloat16
from shda.data import noise
from shda.registry import METHODS
from tests import reference

# Seconds per trial on the reference processor: the authors' program, and our budget.
SECONDS = {
    "svmt": (0.1, 0.05),
    "nnt": (2.4, 0.4),
    "shfa": (237, 6),
    "cdls": (5.7, 0.4),
    "ddacl": (119, 0.6),
    "tnt": (33, 1.6),
    "stn": (37, 15),
    "ssan": (416, 16),
    "jmea": (39, 16),
    "ktf": (23, 5.6),
}
FLOAT32_ALLOWANCE = dict.fromkeys(["stn", "ssan", "jmea", "ktf"], 1.7)


def runs_for(key: str, source: str, target: str, noise_seed: int) -> list[Run]:
    if key != "ktf":
        return reference.runs(source if METHODS[key].uses_source else None, target)
    rng = np.random.default_rng(noise_seed)
    domain = noise.scaled(rng.integers(100, 1001, size=10), 256, rng, delta=1.05)
    return [
        replace(run, X_source=domain.X, y_source=domain.y) for run in reference.runs(None, target)
    ]


def measure(key: str, source: str, target: str, noise_seed: int = 0, **settings: float) -> float:
    """Print one line of accuracies, and return the seconds per trial."""
    estimator = METHODS[key].load()(**settings)
    if METHODS[key].neural:
        estimator.set_params(device="cpu", record_every=int(key == "ssan"))
    runs = runs_for(key, source, target, noise_seed)
    models, seconds = timed(lambda: fit_many(estimator, runs))
    ours = reference.accuracies(models, runs, target)
    line = f"{key} {settings or ''} → {target}: {ours.mean():.1f}% (worst {ours.min():.1f})"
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
    print(f"{line}, {seconds / len(runs):.2f} s", flush=True)
    return seconds / len(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(SECONDS))
    parser.add_argument("--first-task-only", action="store_true")
    arguments = parser.parse_args()
    rows = []
    for key in arguments.methods:
        scale = slowdown()
        seconds = measure(key, *reference.TASKS[0])
        authors, budget = (scale * value for value in SECONDS[key])
        if not has_bfloat16(torch.device("cpu")):
            budget *= FLOAT32_ALLOWANCE.get(key, 1)
        rows.append(
            f"| {key} | {seconds:.2f} | {budget:.2f} | {authors:.1f} | {authors / seconds:.1f} "
            f"| {scale:.2f} |"
        )
        if not arguments.first_task_only:
            for task in reference.TASKS[1 : 2 if key in ("ktf", "ssan") else 3]:
                measure(key, *task)
            if key == "ssan":
                measure(key, *reference.TASKS[1], cooldown=0)
            if key == "ktf":
                # On this target the draw of the noise moves the mean by several points.
                for seed in range(1, 7):
                    measure(key, *reference.TASKS[1], noise_seed=seed)
    print("| Method | Ours, s | Budget, s | Authors', s | Speed-up | Scale |", *rows, sep="\n")


if __name__ == "__main__":
    main()
