"""Reading stored runs back, as tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shda import store
from shda.errors import InputError

RUN_FILE = re.compile(r"(trial|delta)(_[\d.]+(e[+-]\d+)?)+\.h5")
SHARED_COLUMNS = ("device", "precision")


@dataclass(frozen=True)
class StoredRun:
    """A run in a file. ``place`` holds the columns that a study gives it."""

    path: str
    name: str
    metadata: store.Metadata
    place: dict[str, Any]

    def row(self) -> dict[str, Any]:
        numbers = self.metadata["runs"][self.name]
        shared = {column: self.metadata[column] for column in SHARED_COLUMNS}
        own = {key: value for key, value in numbers.items() if key not in self.place}
        return self.place | own | shared

    def arrays(self, group: str = "") -> dict[str, np.ndarray]:
        return store.read_arrays(self.path, "runs", f"{self.name}/{group}")


def stored_runs(entries: list[dict[str, Any]]) -> Iterator[StoredRun]:
    """Each entry has a ``place``, and the ``files`` of its runs by name."""
    metadata = cache(store.read_metadata)
    for entry in entries:
        for name, path in entry["files"].items():
            yield StoredRun(path, name, metadata(path, "runs"), entry["place"])


def runs_table(entries: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame([run.row() for run in stored_runs(entries)])
    return table if "oracle_accuracy" in table else table.assign(oracle_accuracy=np.nan)


def load_results(folder: str | Path = "results") -> pd.DataFrame:
    """Return a row for each run stored under ``folder``, whichever config asked for it.

    The columns are target, source, method, trial, accuracy, seconds, the other scores, order,
    estimator, settings, device, precision and file. Runs of edited code are among them until
    `shda prune` deletes them: their folders differ.
    """
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder {folder}.")
    rows = []
    for path in sorted(Path(folder).rglob("*.h5")):
        if RUN_FILE.fullmatch(path.name):
            metadata = store.read_metadata(path, "runs")
            place = {key: metadata[key] for key in ("target", "method")}
            details = {key: metadata.get(key) for key in ("order", "estimator", "settings")}
            rows += [
                StoredRun(str(path), name, metadata, place).row() | details | {"file": str(path)}
                for name in metadata["runs"]
            ]
    first = ["target", "source", "method", "trial", "accuracy", "seconds"]
    return pd.DataFrame(rows, columns=list(dict.fromkeys(first + [k for r in rows for k in r])))
