"""Time and memory on large synthetic inputs, each case in a process of its own.

    python -m benchmarks.scale memory | growth | pca [METHOD ...]

Every step of a network costs the same, so `memory` and `growth` train networks for a few steps.
"""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import synthetic
from benchmarks.timing import timed
from shda import fit_many
from shda.data import pca
from shda.data.domain import Domain
from shda.registry import METHODS

PAPER = ["svmt", "nnt", "shfa", "cdls", "ddacl", "tnt", "stn", "ssan", "jmea", "ktf"]
LARGEST = [((7000, 300), (1123, 4096), 10), ((4200, 300), (3030, 807), 6)]
GROWTH = [((100, 300), (300, 807), 10), ((1000, 300), (3000, 807), 10)]


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def trial(key: str, shape: tuple) -> str:
    """One trial's seconds, extrapolated from 2 and 12 steps for a network, and peak memory."""
    estimator, runs = METHODS[key].load(), synthetic.runs(*shape, trials=1)
    if METHODS[key].neural:
        _, short, longer = (
            timed(lambda steps=steps: fit_many(estimator(steps=steps, device="cpu"), runs))[1]
            for steps in (2, 2, 12)
        )
        seconds = short + (longer - short) * (estimator.steps - 2) / 10
    else:
        seconds = timed(lambda: fit_many(estimator(), runs))[1]
    return f"{seconds:.2f} s, {peak_gigabytes():.2f} GB"


def german_pca() -> str:
    """The German Reuters collection's shape, with about 100 Zipf-distributed words in a row."""
    rng, (rows, words) = np.random.default_rng(0), (29_953, 34_279)
    frequency = 1 / np.arange(10, words + 10)
    columns = rng.choice(words, 110 * rows, p=frequency / frequency.sum())
    X = sparse.csr_array(
        (rng.random(len(columns)), (np.arange(len(columns)) // 110, columns)), (rows, words)
    )
    seconds = timed(lambda: pca.reduce(Domain(X, np.zeros(rows), ["all"]), 1417))[1]
    return f"{seconds:.0f} s, {peak_gigabytes():.2f} GB"


def isolated(function: Callable[..., str], *arguments: Any) -> str:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main(what: str, *keys: str) -> None:
    if what == "pca":
        print(isolated(german_pca))
        return
    shapes = {"memory": LARGEST, "growth": GROWTH}[what]
    print("| Method |", *(f"{source} → {target} |" for source, target, _ in shapes))
    for key in keys or PAPER:
        print(f"| {key} |", *(f"{isolated(trial, key, shape)} |" for shape in shapes), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
