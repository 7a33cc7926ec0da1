"""The models that give an opinion on each row, fitted on all labels and without each fold's."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import gen_batches

from shda.core.arrays import sample_rows
from shda.core.labels import UNLABELLED
from shda.core.problem import Problem, Shared
from shda.labelling.labeller.space import Space
from shda.methods.graph_self_training import GraphSelfTraining, best_factor, check_scores
from shda.methods.graph_self_training.propagation import propagate
from shda.methods.graph_self_training.views import choose_scaling
from shda.methods.graph_self_training.weights import interpolate

FOLDS = 5
PROBES = 1000
TREES, FOLD_TREES = 100, 30
TREE_ROWS = 5000
TREE_CELLS = 250_000
"""The most leaves × classes, which bounds a forest's memory."""
MOST_CELLS = 5_000_000
"""The supervised models learn from a sample of the labels, if rows × columns exceeds this."""
BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Task:
    """Encoded rows, their class indices, and the rows that each fold holds out.

    A fold holds labelled rows, and some unlabelled ones for comparison.
    """

    X: np.ndarray
    y: np.ndarray
    space: Space
    folds: list[np.ndarray]
    seed: int

    @property
    def held(self) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype=int), *self.folds])

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    def without(self, fold: np.ndarray) -> np.ndarray:
        y = self.y.copy()
        y[fold] = UNLABELLED
        return y

    def join(self, by_fold: list[np.ndarray]) -> np.ndarray:
        """The class scores of ``held``, from those of each fold."""
        return np.vstack([np.empty((0, self.n_classes)), *by_fold])


@dataclass(frozen=True)
class Opinion:
    """A model's class probabilities for all ``rows``, for the ``held`` ones, and for new ones."""

    rows: np.ndarray
    held: np.ndarray
    model: Any
    confidence: np.ndarray | None = None
    """Of each row's label, if ``rows`` holds only 0 and 1."""


def draw_folds(y: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Deal each class's labels into folds, but keep back a class's only one.

    Every class starts at the first fold, so classes with equally many labels stay equal.
    """
    groups = [rng.permutation(np.flatnonzero(y == c)) for c in range(y.max() + 1)]
    groups = [rows for rows in groups if len(rows) > 1]
    count = min(FOLDS, max(map(len, groups), default=0))
    groups.append(rng.permutation(np.flatnonzero(y == UNLABELLED))[:PROBES])
    return [np.concatenate([rows[fold::count] for rows in groups]) for fold in range(count)]


class OnGraph:
    def __init__(self, locator: Any, logits: np.ndarray) -> None:
        self.locator, self.logits = locator, logits

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return softmax(interpolate(self.locator(X), self.logits), axis=1)


def graph_opinion(task: Task) -> Opinion:
    """GraphSelfTraining, calibrated on the folds that are needed anyway."""
    check_scores(len(task.X), task.n_classes)
    method, shared, scaling = GraphSelfTraining(), Shared(), task.space.scaling
    if task.space.plain:
        scaling = choose_scaling(Problem(task.X, task.y, task.n_classes), shared, method.tuning)
    graph = method._graph(task.X, scaling, shared)

    def logits(y: np.ndarray) -> np.ndarray:
        known = y != UNLABELLED
        return propagate(graph, graph.node_of_row[known], y[known], method.rounds)

    held = task.join([graph.at_rows(logits(task.without(fold)))[fold] for fold in task.folds])
    truth = task.y[task.held]
    checks = sample_rows(np.flatnonzero(truth != UNLABELLED), PROBES)
    factor = best_factor(held[checks], truth[checks])
    model = OnGraph(graph.locator, factor * logits(task.y))
    return Opinion(
        softmax(graph.at_rows(model.logits), axis=1), softmax(factor * held, axis=1), model
    )


class Supervised:
    """A scikit-learn classifier on the labelled rows. A linear one takes them through ``space``."""

    def __init__(self, classifier: Any, task: Task, y: np.ndarray, space: Space | None) -> None:
        rows = np.random.default_rng(task.seed).permutation(np.flatnonzero(y != UNLABELLED))
        firsts = rows[np.unique(y[rows], return_index=True)[1]]
        rows = np.union1d(firsts, rows[: max(MOST_CELLS // task.X.shape[1], TREE_ROWS)])
        self.space = space
        with warnings.catch_warnings():
            # A hundred steps are plenty, and few labels per class are the rule here.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.classifier = classifier.fit(self._inputs(task.X[rows]), y[rows])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        batches = (self._inputs(X[rows]) for rows in gen_batches(len(X), BATCH_ROWS))
        return np.vstack([self.classifier.predict_proba(b) for b in batches], dtype=np.float32)

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        if self.space:
            return self.space.linear_inputs(X)
        limit = np.finfo(np.float32).max / (1 + X.size)
        return X.clip(-limit, limit)


def logistic(task: Task, y: np.ndarray) -> Supervised:
    return Supervised(LogisticRegression(), task, y, task.space)


def forest(task: Task, y: np.ndarray) -> Supervised:
    """With few labels, a split must see many columns to find the one that matters."""
    width, n_labels = task.X.shape[1], int((y != UNLABELLED).sum())
    leaves = TREE_CELLS // task.n_classes
    classifier = RandomForestClassifier(
        TREES if y is task.y else FOLD_TREES,
        max_features=max(math.isqrt(width), min(width // 2, 32)),
        max_samples=TREE_ROWS if n_labels > TREE_ROWS else None,
        max_leaf_nodes=leaves if leaves < min(n_labels, TREE_ROWS) else None,
        random_state=task.seed,
    )
    return Supervised(classifier, task, y, None)


BASELINES = {"logistic regression": logistic, "random forest": forest}


def held_out(name: str, task: Task) -> np.ndarray:
    fit = BASELINES[name]
    return task.join([fit(task, task.without(fold))(task.X[fold]) for fold in task.folds])


def supervised_opinion(name: str, task: Task) -> Opinion:
    model = BASELINES[name](task, task.y)
    return Opinion(model(task.X), held_out(name, task), model)
