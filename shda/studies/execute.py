"""Running and scoring semi-supervised runs. Held-out labels stay here."""

from functools import cache
from typing import Any

import numpy as np

from shda import store
from shda.core.labels import UNLABELLED
from shda.core.problem import Run
from shda.data.domain import Domain
from shda.data.splits import Split, class_order
from shda.errors import InputError
from shda.studies.block import Block, Outcome


def execute(output: str, block: dict[str, Any], order: int = 1) -> None:
    job = Block(**block)
    target = store.read_domain(job.target)

    @cache
    def source(path: str | None) -> tuple[Any, Any]:
        return paired_source(store.read_domain(path), target, order) if path else (None, None)

    splits = [store.read_split(run["splits"], run["trial"]) for run in job.runs.values()]
    runs = []
    for run, split in zip(job.runs.values(), splits, strict=True):
        # Runs that hold the same array share the work that does not depend on labels.
        X = target.X if len(split.rows) == len(target.y) else target.X[split.rows]
        y = np.where(split.labelled, target.y[split.rows], UNLABELLED)
        runs.append(Run(_read_only(X), y, *source(run.get("source")), job.seed(run["trial"])))
    models, seconds = job.fit(runs)
    outcomes = [
        score(model, run, split, target.y[split.rows])
        for model, run, split in zip(models, runs, splits, strict=True)
    ]
    job.write(output, models[0], seconds, outcomes, order=order, classes=target.classes)


def paired_source(source: Domain, target: Domain, order: int) -> tuple[Any, np.ndarray]:
    """Give the source the target's class indices, permuted by class order number ``order``.

    Classes pair up by name if the source has all of the target's, and else by position.
    """
    count = len(target.classes)
    index = np.full(len(source.classes), UNLABELLED)
    if set(target.classes) <= set(source.classes):
        index[[source.classes.index(name) for name in target.classes]] = class_order(count, order)
    else:
        index[:count] = class_order(count, order)
    rows = np.flatnonzero(index[source.y] != UNLABELLED)
    return _read_only(source.X[rows]), _read_only(index[source.y[rows]])


def score(model: Any, run: Run, split: Split, truth: np.ndarray) -> Outcome:
    held_out = ~split.labelled
    predictions = _predictions(model, run)

    def accuracy(predicted: np.ndarray) -> np.ndarray:
        return 100 * (predicted == truth)[..., held_out].mean(axis=-1)

    numbers = {"accuracy": float(accuracy(predictions))}
    arrays = {"rows": split.rows, "labelled": split.labelled}
    arrays |= {"truth": truth.astype(np.int16), "predictions": predictions.astype(np.int16)}
    history: Any = getattr(model, "history_", None)
    if hasattr(history, "predictions"):
        arrays |= {"history/step": history.steps, "history/accuracy": accuracy(history.predictions)}
        arrays |= {f"history/{name}": values for name, values in history.losses.items()}
        if len(history.steps) == model.steps:
            numbers["oracle_accuracy"] = max(numbers["accuracy"], *arrays["history/accuracy"])
        arrays |= {f"target_embeddings/{k}": Z for k, Z in history.embeddings.items()}
        arrays |= {f"source_embeddings/{k}": Z for k, Z in history.source_embeddings.items()}
        if history.source_embeddings:
            arrays["source_classes"] = run.y_source
    return numbers, arrays


def _predictions(model: Any, run: Run) -> np.ndarray:
    name = type(model).__name__
    if UNLABELLED in list(getattr(model, "classes_", [])):
        raise InputError(f"{name} learnt -1 as a class, but -1 marks the unlabelled rows.")
    predictions = np.asarray(getattr(model, "transduction_", UNLABELLED))
    if (predictions == UNLABELLED).any() and hasattr(model, "predict"):
        predictions = np.asarray(model.predict(run.X))
    if predictions.shape != run.y.shape or not np.isin(predictions, run.y[run.y >= 0]).all():
        raise InputError(
            f"{name} must give each row of X one of y's classes, in `transduction_` or by "
            "`predict`."
        )
    return predictions


def _read_only(X: Any) -> Any:
    """A method that wrote into a shared array would change the next run's data."""
    if isinstance(X, np.ndarray):
        X.flags.writeable = False
    return X
