"""Universal adaptation on frozen Office-31 features, which SHDA_DATA must hold.

python -m benchmarks.universal prototypes | schedule [STEPS ...] | times
"""

import os
import sys
import time
from collections.abc import Iterable
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shda import universal
from shda.analysis.open_set import mark_unknown, open_set_metrics
from tests.reference import load

TASKS = list(permutations(["office31_amazon", "office31_dslr", "office31_webcam"], 2))
STANDARD_SPLIT = (10, 10, 11)
COMMON = "back_pack bike calculator headphones keyboard laptop_computer monitor mouse mug projector"


@cache
def standard_order() -> np.ndarray:
    """Office-31's classes in the order of the published split: the common ten come first."""
    names = np.load(Path(os.environ["SHDA_DATA"]) / "office31_dslr_resnet50.npz")["classes"]
    return np.argsort(~np.isin(names, COMMON.split()), kind="stable")


def shuffled_orders(seeds: Iterable[int], n_classes: int = 31) -> list[np.ndarray]:
    return [np.random.RandomState(seed).permutation(n_classes) for seed in seeds]


def run(model: Any, task: tuple[str, str], order: np.ndarray, split: tuple[int, ...]) -> pd.Series:
    """Fit on the first classes of ``order``, as common / source-private / target-private."""
    common, source_private, target_private, _ = np.split(order, np.cumsum(split))
    (X_source, y_source), (X, y) = load(task[0]), load(task[1])
    source = np.isin(y_source, [*common, *source_private])
    target = np.isin(y, [*common, *target_private])
    start = time.process_time()
    model.fit(X[target], X_source=X_source[source], y_source=y_source[source])
    seconds = time.process_time() - start
    truth = mark_unknown(y[target], common)
    metrics = open_set_metrics(truth, model.transduction_, model.score_samples(X[target]))
    return pd.Series({name: 100 * x for name, x in metrics._asdict().items()} | {"time": seconds})


def report(title: str, results: list[pd.Series]) -> None:
    table = pd.DataFrame(results)
    means = table[["accuracy", "h_score", "auroc", "rejected"]].mean().items()
    figures = "  ".join(f"{name} {value:5.1f}" for name, value in means)
    print(f"{title:42}{figures}  slowest {table.time.max():.2f} s", flush=True)


def prototypes() -> None:
    """OpenPrototypes on Office-31, and on other features of the ten Office-Caltech classes."""
    standard = [standard_order()]
    splits = [STANDARD_SPLIT, (31, 0, 0), (10, 21, 0), (10, 0, 21), (10, 18, 3), (0, 15, 16)]
    cases = [("standard order", TASKS, standard, split) for split in splits]
    cases += [
        ("ten shuffled orders", TASKS, shuffled_orders(range(10)), STANDARD_SPLIT),
        ("three shuffled orders", TASKS, shuffled_orders(range(3)), (10, 21, 0)),
    ]
    for name, domains in [
        ("DeCAF6", ["webcam_decaf6", "dslr_decaf6"]),
        ("SURF", ["amazon_surf", "caltech_surf", "webcam_surf"]),
    ]:
        tasks, orders = list(permutations(domains, 2)), shuffled_orders(range(3), 10)
        cases += [(name, tasks, orders, split) for split in [(4, 3, 3), (10, 0, 0)]]
    for name, tasks, orders, split in cases:
        model = universal.OpenPrototypes()
        results = [run(model, task, order, split) for order in orders for task in tasks]
        report(f"{name}, {'/'.join(map(str, split))}", results)


def schedule(*lengths: str) -> None:
    """S-UAN's mean over the six tasks at each length of training, and its register on A to D."""
    order = standard_order()
    for steps in map(int, lengths or (500, 1000, 2000)):
        models = [universal.SUAN(steps=steps, random_state=0, device="cpu") for _ in TASKS]
        results = [run(m, t, order, STANDARD_SPLIT) for m, t in zip(models, TASKS, strict=True)]
        report(f"S-UAN, {steps} steps", results)
        print("  H by task:", *(f"{result.h_score:.1f}" for result in results))
        register, common = models[0].register_, np.isin(models[0].classes_, order[:10])
        print(
            f"  A to D: register {register[common].mean():.2f} on common classes, "
            f"{register[~common].mean():.2f} on private; gate open {models[0].open_share_:.0%}"
        )


def times() -> None:
    """One run of each neural method on A to D."""
    for name in ["SourceOnly", "DANN", "OSBP", "UAN", "SUAN", "OVANet"]:
        model = getattr(universal, name)(random_state=0, device="cpu")
        report(name, [run(model, TASKS[0], standard_order(), STANDARD_SPLIT)])


if __name__ == "__main__":
    commands: dict[str, Any] = {"prototypes": prototypes, "schedule": schedule, "times": times}
    commands[sys.argv[1]](*sys.argv[2:])
