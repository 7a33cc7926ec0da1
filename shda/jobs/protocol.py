"""What a semi-supervised method is given, and what is kept of its fit. Held-out labels stay here.

This module is in the key of every such run.
"""

from functools import cache
from typing import Any

import numpy as np

from shda.core.fitting import predictions
from shda.core.labels import UNLABELLED
from shda.core.problem import Run
from shda.data.splits import Split, class_order
from shda.jobs.pairing import pair_classes, read_only, shuffle
from shda.planning.steps import Block, PlannedRun
from shda.store import hdf5


class Protocol:
    """``runs`` holds the arguments of each fit, by name, and ``description`` the metadata."""

    def __init__(self, block: Block) -> None:
        self.block, self.target = block, hdf5.read_domain(block.target)
        self.description: dict[str, Any] = {"classes": self.target.classes}
        if len(orders := {run.order for run in block.runs.values()}) == 1:
            self.description["order"] = orders.pop()
        # Runs that hold the same array share the work that does not depend on labels.
        self._features = cache(lambda rows: read_only(self.target.X[np.frombuffer(rows, np.intp)]))
        self._source = cache(self._paired_source)
        self.splits = {name: _shuffled_split(run) for name, run in block.runs.items()}
        self.runs = {name: self._run(run, self.splits[name]) for name, run in block.runs.items()}

    def _run(self, run: PlannedRun, split: Split) -> Run:
        y = np.where(split.labelled, self.target.y[split.rows], UNLABELLED)
        X_source, y_source = self._source(run.source) if run.source else (None, None)
        if y_source is not None:
            y_source = read_only(class_order(len(self.target.classes), run.order)[y_source])
        return Run(self._features(split.rows.tobytes()), y, X_source, y_source, run.trial)

    def _paired_source(self, path: str) -> tuple[Any, np.ndarray]:
        source = hdf5.read_domain(path)
        index, pairs = pair_classes(source.classes, self.target.classes, self.block.classes)
        if pairs:
            self.description["paired_by_position"] = pairs
        rows = np.flatnonzero(index[source.y] != UNLABELLED)
        return read_only(source.X[rows]), index[source.y[rows]]

    def arrays(self, name: str, model: Any) -> dict[str, np.ndarray]:
        """What is stored of a fitted model, with the target's rows back in their own order."""
        run, split = self.runs[name], self.splits[name]
        back, truth = split.rows.argsort(), self.target.y[split.rows]
        arrays = {
            "rows": split.rows[back],
            "labelled": split.labelled[back],
            "truth": truth[back].astype(np.int16),
            "predictions": predictions(model, run.X, len(self.target.classes))[back].astype(
                np.int16
            ),
        }
        history: Any = getattr(model, "history_", None)
        if hasattr(history, "predictions"):
            right = (history.predictions == truth)[:, ~split.labelled]
            arrays |= {"history/step": history.steps, "history/accuracy": 100 * right.mean(axis=1)}
            arrays |= {f"history/{term}": values for term, values in history.losses.items()}
            arrays |= {f"target_embeddings/{k}": Z[back] for k, Z in history.embeddings.items()}
            arrays |= {f"source_embeddings/{k}": Z for k, Z in history.source_embeddings.items()}
            if history.source_embeddings:
                arrays["source_classes"] = run.y_source
        return arrays


def _shuffled_split(run: PlannedRun) -> Split:
    split = hdf5.read_split(str(run.splits), run.trial)
    order = shuffle(len(split.rows), "target")
    return Split(split.rows[order].astype(np.intp), split.labelled[order])
