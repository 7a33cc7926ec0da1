"""Reading stored runs back."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shda.errors import InputError
from shda.store import hdf5

RUN_FILE = re.compile(r"(trial|delta|order)(_[\d.]+(e[+-]\d+)?)+\.h5")
Manifest = dict[str, Any]
"""A study's ``options`` and ``entries``. Each entry has a ``place`` and its ``files`` of runs."""


@dataclass(frozen=True)
class StoredRun:
    """A run in a file. ``place`` holds the columns that a study gives it."""

    path: str
    name: str
    metadata: hdf5.Metadata
    place: dict[str, Any]

    @property
    def record(self) -> dict[str, Any]:
        """Its source, trial, scores and seconds, and its error if it failed."""
        return self.metadata["runs"][self.name]

    def row(self) -> dict[str, Any]:
        own = {key: value for key, value in self.record.items() if key not in self.place}
        return self.place | own | {key: self.metadata[key] for key in ("device", "precision")}

    def arrays(self, group: str = "") -> dict[str, np.ndarray]:
        return hdf5.read_arrays(self.path, "runs", f"{self.name}/{group}")


def read_manifest(path: str | Path) -> Manifest:
    return json.loads(Path(path).read_bytes())


def stored_runs(manifest: Manifest, failed: bool = False) -> Iterator[StoredRun]:
    """The runs of a study that succeeded and, on request, those that ``failed``."""
    metadata = cache(hdf5.read_metadata)
    for entry in manifest["entries"]:
        for path, names in entry["files"].items():
            runs = (StoredRun(path, name, metadata(path, "runs"), entry["place"]) for name in names)
            yield from (run for run in runs if failed or "error" not in run.record)


def refuse_failures(paths: Sequence[str]) -> None:
    """Name each of these files that holds a failed run."""
    lines = []
    for path in paths:
        metadata = hdf5.read_metadata(path, "runs")
        if errors := [run["error"] for run in metadata["runs"].values() if "error" in run]:
            lines.append(f"{path}: {len(errors)} of {metadata['method']}'s runs. {errors[0]}")
    if lines:
        advice = "Some runs failed, and all else is published. Delete a file to try its runs again."
        raise InputError("\n".join([advice, *lines]))


def load_results(folder: str | Path = "results") -> pd.DataFrame:
    """Return a row for each run stored under ``folder``, whichever config asked for it.

    The columns are target, source, method, trial, accuracy, seconds, the other scores, the error
    of a run that failed, order, estimator, settings, device, precision and file. Runs of edited
    code are among them until `shda prune` deletes them: their folders differ.
    """
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder {folder}.")
    rows = []
    for path in sorted(Path(folder).rglob("*.h5")):
        if RUN_FILE.fullmatch(path.name):
            metadata = hdf5.read_metadata(path, "runs")
            place = {key: metadata[key] for key in ("target", "method")}
            details = {key: metadata.get(key) for key in ("order", "estimator", "settings")}
            rows += [
                StoredRun(str(path), name, metadata, place).row()
                | details
                | {"file": str(path)}
                | run
                for name, run in metadata["runs"].items()
            ]
    first = ["target", "source", "method", "trial", "accuracy", "seconds"]
    return pd.DataFrame(rows, columns=list(dict.fromkeys(first + [k for r in rows for k in r])))
