"""Universal adaptation on the data in SHDA_DATA.

python -m benchmarks.universal prototypes [SEED] | ablation | times [STEPS]
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from shda import universal
from shda.analysis.open_set import mark_unknown, open_set_metrics
from tests.problems import blobs
from tests.reference import load

TASKS = list(permutations(["office31_amazon", "office31_dslr", "office31_webcam"], 2))
SURF = list(permutations(["amazon_surf", "caltech_surf", "webcam_surf"], 2))
DECAF = list(permutations(["webcam_decaf6", "dslr_decaf6"], 2))
STANDARD_SPLIT = (10, 10, 11)
COMMON = "back_pack bike calculator headphones keyboard laptop_computer monitor mouse mug projector"
TABLES = ["soybean", "letters", "penguins", "pbmc", "hypothyroid", "ecoli", "banking20"]
FEATURES = ["leaves_margin", "msrc_gist", "prokaryotes_a"]
FEATURES += ["leaves_shape", "prokaryotes_b", "news", "cora"]

# The ablation's data. Its seeds start at 100, as did those that the constants were chosen with.
DEVELOPMENT = [TASKS[0], TASKS[3], TASKS[4], SURF[1], SURF[2], *TABLES[:5], *FEATURES[:3]]
# What switches each constant off, for the data on which it acts.
ON_HALVES = [("narrow_width", 0), ("overlap_power", 0), ("segregation", -1)]
ON_HALVES += [("reach", 0), ("vote_power", 0), ("false_alarm_cost", 0), ("ceiling", 9)]
ON_TASKS = [("prototype_power", 0), ("segregation", 2), ("total_weight", 0), ("shift_weight", 0)]
ON_TASKS += [("many_classes", 0), ("many_classes", 99), ("doubt", -1), ("doubt", 9)]
ON_TASKS += [("source_loss", 1), ("neighbour_share", 0), ("rare_power", 0), ("loose_power", 0)]
ON_TASKS += [("least_cosine", 0.01)]


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_source: np.ndarray
    y_source: np.ndarray


class NearestNeighbourRule:
    """The nearest source row's class, unless it is further than 95% of source rows have theirs."""

    def fit(self, X: np.ndarray, X_source: np.ndarray, y_source: np.ndarray) -> None:
        index = NearestNeighbors(n_neighbors=1).fit(X_source)
        distances, rows = (found[:, 0] for found in index.kneighbors(X))
        near = distances <= np.quantile(index.kneighbors()[0], 0.95)
        self.transduction_ = np.where(near, y_source[rows], -1)


@cache
def standard_order() -> np.ndarray:
    """Office-31's classes in the order of the published split: the common ten come first."""
    names = np.load(Path(os.environ["SHDA_DATA"]) / "office31_dslr_resnet50.npz")["classes"]
    return np.argsort(~np.isin(names, COMMON.split()), kind="stable")


def shuffled_orders(seeds: Iterable[int], n_classes: int = 31) -> list[np.ndarray]:
    return [np.random.RandomState(seed).permutation(n_classes) for seed in seeds]


def shifted(task: tuple[str, str], order: np.ndarray, split: tuple[int, ...]) -> Problem:
    """The first classes of ``order``, as common / source-private / target-private."""
    common, source_private, target_private, _ = np.split(order, np.cumsum(split))
    (X_source, y_source), (X, y) = load(task[0]), load(task[1])
    source = np.isin(y_source, [*common, *source_private])
    target = np.isin(y, [*common, *target_private])
    return Problem(X[target], y[target], X_source[source], y_source[source])


@cache
def table(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Features as they are, texts by TF-IDF, and tables filled, standardised and one-hot."""
    folder = Path(os.environ["SHDA_DATA"])
    if name in FEATURES:
        content = np.load(folder / "features" / f"{name}.npz")
        return content["X"].astype(np.float32), np.unique(content["y"], return_inverse=True)[1]
    rows = pd.read_csv(folder / "tables" / f"{name}.csv.gz")
    y = np.unique(rows.pop("label"), return_inverse=True)[1]
    if name == "banking20":
        return TfidfVectorizer().fit_transform(rows.iloc[:, 0]).toarray(), y
    numbers = rows.select_dtypes("number")
    numbers = numbers.fillna(numbers.median())
    rows[numbers.columns] = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    return pd.get_dummies(rows).to_numpy(np.float32), y


def halved(name: str, seed: int, new_share: float) -> Problem:
    """Random halves of a table, with a share of its classes taken out of the source."""
    (X, y), rng = table(name), np.random.RandomState(seed)
    new = rng.permutation(y.max() + 1)[: round(new_share * (y.max() + 1))]
    half = rng.rand(len(y)) < 0.5
    source = half & ~np.isin(y, new)
    return Problem(X[~half], y[~half], X[source], y[source])


def clusters(width: int, split: tuple[int, ...], per_class: int = 30) -> Problem:
    """Classes that lie well apart, and a target with a small offset."""
    X, y = blobs([2 * per_class] * 10, width, spread=0.2)
    X, y = X[np.argsort(y)], np.sort(y)
    common, known, used = np.cumsum(split)
    half = np.arange(len(y)) % 2 == 0
    source, target = half & (y < known), ~half & ((y < common) | ((y >= known) & (y < used)))
    return Problem(X[target] + 0.05, y[target], X[source], y[source])


def run(model: Any, problem: Problem) -> pd.Series:
    start = time.process_time()
    model.fit(problem.X, X_source=problem.X_source, y_source=problem.y_source)
    seconds = time.process_time() - start
    scores = model.score_samples(problem.X) if hasattr(model, "score_samples") else None
    metrics = open_set_metrics(
        mark_unknown(problem.y, problem.y_source), model.transduction_, scores
    )
    figures = {name: 100 * x for name, x in metrics._asdict().items()} | {"time": seconds}
    # Without common classes, or without new ones, the rejected share stands in for the H-score.
    figures["main"] = figures["rejected" if np.isnan(metrics.h_score) else "h_score"]
    return pd.Series(figures)


def report(title: str, model: Any, problems: Iterable[Problem]) -> None:
    results = pd.DataFrame([run(model, problem) for problem in problems])
    means = results[["accuracy", "h_score", "auroc", "rejected"]].mean().items()
    figures = "  ".join(f"{name} {value:5.1f}" for name, value in means)
    print(f"{title:24}{figures}  {results.time.mean():.2f} s", flush=True)


def cases(seeds: range, keep: Callable[[Any], bool]) -> Iterator[tuple[str, Iterator[Problem]]]:
    """Named groups of problems. Shuffled orders and halves come from ``seeds``."""
    standard, shuffled, tens = [standard_order()], shuffled_orders(seeds), seeds[:3]
    for name, tasks, orders, splits in [
        ("standard", TASKS, standard, [STANDARD_SPLIT, (31, 0, 0)]),
        ("shuffled", TASKS, shuffled, [STANDARD_SPLIT, (10, 18, 3), (20, 8, 3)]),
        ("shuffled", TASKS, shuffled[:3], [(10, 21, 0), (0, 15, 16)]),
        ("SURF", SURF, shuffled_orders(tens, 10), [(4, 3, 3)]),
        ("SURF", SURF, [np.arange(10)], [(10, 0, 0)]),
        ("DeCAF6", DECAF, shuffled_orders(tens, 10), [(4, 3, 3), (2, 1, 1)]),
        ("DeCAF6", DECAF, [np.arange(10)], [(10, 0, 0)]),
    ]:
        for split in splits if any(map(keep, tasks)) else []:
            problems = (shifted(task, o, split) for task in filter(keep, tasks) for o in orders)
            yield f"{name} {'/'.join(map(str, split))}", problems
    for name in filter(keep, TABLES + FEATURES):
        yield f"halves of {name}", (halved(name, seed, 0.3) for seed in seeds[:5])
    yield (
        "halves, none new",
        (halved(name, seeds[0], 0) for name in filter(keep, TABLES + FEATURES)),
    )


def prototypes(first: str = "0") -> None:
    """OpenPrototypes on ten shuffles and five halvings, with seeds from ``first``."""
    for title, group in cases(range(int(first), int(first) + 10), lambda _: True):
        problems = list(group) if title.startswith("halves") else group
        report(title, universal.OpenPrototypes(), problems)
        if title.startswith("halves"):
            report("  nearest neighbour", NearestNeighbourRule(), problems)


def ablation() -> None:
    """The main figure without each constant."""
    tasks = {
        name: list(group) for name, group in cases(range(100, 101), DEVELOPMENT[:5].__contains__)
    }
    halves = [halved(name, seed, 0.3) for name in DEVELOPMENT[5:] for seed in (100, 101)]
    closed = [halved(name, 100, 0) for name in DEVELOPMENT[5:]]
    moved = [p._replace(X=p.X + 0.4 * p.X_source.std(axis=0)) for p in closed]
    del tasks["halves, none new"]
    tasks["Office-31 2/1/1"] = [
        shifted(TASKS[0], order, (2, 1, 1)) for order in shuffled_orders(range(100, 110))
    ]
    tables = {"halves": halves, "none new": closed, "none new, with an offset": moved}
    for groups, changes in [(tables, ON_HALVES), (tasks, ON_TASKS)]:
        for name, split in [("clusters 1/1/1", (1, 1, 1)), ("clusters 5/5/0", (5, 5, 0))]:
            groups[name] = [clusters(width, split) for width in (10, 200)]
        print(*groups, sep=" | ")
        for change in [{}, *({name: value} for name, value in changes)]:
            model = universal.OpenPrototypes()
            model.constants = replace(model.constants, **change)
            means = [np.mean([run(model, p).main for p in group]) for group in groups.values()]
            print(f"{change!s:26}", *(f"{mean:5.1f}" for mean in means), flush=True)


def times(steps: str = "1000") -> None:
    """A shortened run of each neural method on Amazon to DSLR."""
    problem = shifted(TASKS[0], standard_order(), STANDARD_SPLIT)
    for name in ["SourceOnly", "OSBP", "OVANet", "SUAN", "DANN", "UAN"]:
        model = getattr(universal, name)(steps=int(steps), random_state=0, device="cpu")
        report(name, model, [problem])


if __name__ == "__main__":
    commands: list[Any] = [prototypes, ablation, times]
    {command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])
