"""What every training job does: set up the estimator, fit a block of runs, and store them."""

import time
from contextlib import nullcontext
from dataclasses import dataclass
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import numpy as np

from shda import store
from shda.core.arrays import seed_from
from shda.core.fitting import fit_many
from shda.core.problem import Run
from shda.errors import InputError
from shda.studies.gpu import claim_device

Outcome = tuple[dict[str, Any], dict[str, np.ndarray]]
"""A scored run: its numbers, and its arrays."""


@dataclass
class Block:
    """One method on one target. ``runs`` gives each run's trial and files, by its name."""

    method: str
    estimator: str
    settings: dict[str, Any]
    target: str
    target_name: str
    runs: dict[str, dict[str, Any]]
    device: str | None
    jobs_per_gpu: int

    def seed(self, trial: int) -> int:
        """Runs that differ only in their source or settings start from the same weights."""
        return seed_from(self.estimator.partition(":")[2], trial)

    def fit(self, runs: list[Run]) -> tuple[list[Any], float]:
        """Return the fitted models, and the seconds per run."""
        try:
            estimator = resolve_name(self.estimator)(**self.settings)
        except (ImportError, AttributeError, TypeError) as error:
            raise InputError(f"Cannot create the method {self.estimator}: {error}") from error
        if "X_source" not in str(signature(estimator.fit)):
            runs = [Run(run.X, run.y, random_state=run.random_state) for run in runs]
        with claim_device(self.device, self.jobs_per_gpu) if self.device else nullcontext() as name:
            if name and hasattr(estimator, "device"):
                estimator.device = name
            start = time.perf_counter()
            models = fit_many(estimator, runs)
            return models, (time.perf_counter() - start) / len(runs)

    def write(
        self, output: str, model: Any, seconds: float, outcomes: list[Outcome], **task: Any
    ) -> None:
        runs = {}
        arrays: dict[str, np.ndarray] = {}
        for (name, run), (numbers, own) in zip(self.runs.items(), outcomes, strict=True):
            runs[name] = {"source": run["source_name"], "trial": run["trial"], **numbers}
            runs[name]["seconds"] = seconds
            arrays |= {f"{name}/{key}": array for key, array in own.items()}
        settings = model.get_params(deep=False) if hasattr(model, "get_params") else self.settings
        device = getattr(model, "device_", None) or getattr(model, "device", "cpu")
        metadata = {
            "method": self.method,
            "estimator": self.estimator,
            "settings": {key: value for key, value in settings.items() if key != "random_state"},
            "target": self.target_name,
            "device": str(device).partition(":")[0],
            "precision": getattr(model, "precision_", "native"),
            "files": {"target": self.target, "runs": self.runs},
        }
        store.write(output, "runs", metadata | task | {"runs": runs}, arrays)
