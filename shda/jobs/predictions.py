"""A method that ran elsewhere, on tasks from `shda export`."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from shda.core.labels import UNLABELLED
from shda.errors import InputError


@dataclass
class Predictions:
    """Reads ``trial_N.txt`` in a task's ``folder``: a class, from 1, for each testing row.

    The workflow sets ``random_state`` to the trial.
    """

    folder: str
    random_state: int = 0

    def fit(self, X: Any, y: np.ndarray) -> Self:
        path = Path(self.folder, f"trial_{self.random_state}.txt")
        if not path.is_file():
            raise InputError(f"Trial {self.random_state} is missing: there is no file {path}.")
        words = path.read_text(encoding="utf-8-sig", errors="replace").replace(",", " ").split()
        held_out = y == UNLABELLED
        if len(words) != held_out.sum():
            raise InputError(
                f"{path} has {len(words):,} predictions, but the trial has {held_out.sum():,} "
                "testing rows."
            )
        self.transduction_ = y.copy()
        self.transduction_[held_out] = [_class(word, y.max() + 1, path) - 1 for word in words]
        return self


def _class(word: str, count: int, path: Path) -> int:
    with suppress(ValueError):
        if float(word) in range(1, count + 1):
            return int(float(word))
    raise InputError(f"{path} has the unknown class {word!r}. The classes are 1 to {count}.")
