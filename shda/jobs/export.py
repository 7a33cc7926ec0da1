"""Writing a config's tasks as the authors' programs read them, without the held-out labels."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import savemat

from shda.analysis.export import write_table
from shda.core.files import atomic_path
from shda.core.labels import UNLABELLED
from shda.core.problem import Run
from shda.errors import InputError
from shda.jobs.protocol import Protocol
from shda.planning.plan import Plan


def export(plan: Plan, folder: Path) -> int:
    """Write each task's source and target, and a list of them. Return the number of tasks."""
    blocks = plan.exported_blocks()
    if not blocks:
        raise InputError("The config has no study that a method from elsewhere could join.")
    rows, written = [], set()
    for name, (task, block) in blocks.items():
        protocol = Protocol(block)
        runs, target = list(protocol.runs.values()), plan.exported_name(task, with_source=False)
        source = {"source_features": runs[0].X_source, "source_labels": _column(runs[0].y_source)}
        _save(folder / f"sources/{name}.mat", source)
        if target not in written:
            written.add(target)
            _save(folder / f"targets/{target}.mat", _target(runs))
        rows.append(
            {"task": name, "source_file": f"sources/{name}.mat"}
            | {
                "target_file": f"targets/{target}.mat",
                "trials": len(runs),
                "target_only_task": target,
            }
            | {"source": task.source.name, "target": task.target.name, "order": task.order}
            | {"labelled": task.target.labelled}
        )
    write_table(pd.DataFrame(rows), folder / "tasks.csv")
    return len(rows)


def _target(runs: list[Run]) -> dict[str, np.ndarray]:
    """A cell for each trial. The row numbers restore the order in which our methods get them."""

    def cell(part: Callable[[Run, np.ndarray], Any], training: bool) -> np.ndarray:
        entries = np.empty((1, len(runs)), dtype=object)
        for trial, run in enumerate(runs):
            entries[0, trial] = part(run, np.flatnonzero((run.y != UNLABELLED) == training))
        return entries

    return {
        "training_features": cell(lambda run, rows: run.X[rows], True),
        "training_labels": cell(lambda run, rows: _column(run.y[rows]), True),
        "training_rows": cell(lambda run, rows: _column(rows), True),
        "testing_features": cell(lambda run, rows: run.X[rows], False),
        "testing_rows": cell(lambda run, rows: _column(rows), False),
    }


def _column(indices: np.ndarray) -> np.ndarray:
    """MATLAB counts from 1."""
    return indices[:, None] + 1.0


def _save(path: Path, variables: dict[str, Any]) -> None:
    with atomic_path(path) as partial:
        savemat(partial, variables)
