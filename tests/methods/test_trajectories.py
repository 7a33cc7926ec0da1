"""From the authors' initial weights, a few updates must give the authors' scores."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch

import shda
from shda.training import inputs
from shda.training.optimisers import Adam, Optimiser

PROJECTORS = {
    "source": ("W_s1", "b_s1"),
    "source_2": ("W_s2", "b_s2"),
    "target": ("W_t1", "b_t1"),
    "target_2": ("W_t2", "b_t2"),
}
ONE_LAYER = {"target": ("W", "b"), "classifier": ("V", "a")}
CASES = {
    "NNt": ({"steps": 12}, ONE_LAYER),
    "KTF": ({"steps": 12, "mu": 1}, ONE_LAYER),
    "STN": ({"steps": 12, "beta": 0.3}, PROJECTORS | {"classifier": ("V", "a")}),
    "JMEA": (
        {"steps": 12, "rho": 0.05, "head_start": 4},
        PROJECTORS | {"transfer_classifier": ("V", "a"), "classifier": ("U", "e")},
    ),
    "SSAN": (
        {"steps": 15, "cooldown": 0},
        PROJECTORS | {"classifier": ("V", "a"), "discriminator": ("w", "w0")},
    ),
}


def begin_tensorflow_update(self):
    Optimiser.begin_update(self)
    self.epsilon = 1e-8 / np.sqrt(1 - 0.999 ** self.count.item())


@pytest.mark.parametrize("form", ["chosen", "sparse"])
@pytest.mark.parametrize("name", CASES)
def test_scores_match_the_authors(name, form, reference, monkeypatch):
    settings, names = CASES[name]
    given = np.load(Path(os.environ["SHDA_REFERENCE"]) / "trajectories" / f"{name.lower()}.npz")
    model = getattr(shda, name)(device="cpu", precision="float32", **settings)
    model._initial_weights = lambda layer, *_: torch.tensor(
        np.vstack([given[part] for part in names[layer]])
    )
    monkeypatch.setattr(Adam, "begin_update", begin_tensorflow_update)
    if form == "sparse":
        monkeypatch.setattr(inputs, "SPARSE_FROM", 0)
        monkeypatch.setitem(inputs.SPARSE_COST, torch.float32, 0)

    X = np.vstack([given["X_labelled"], given["X_unlabelled"]])
    y = np.concatenate([given["y_labelled"], np.full(len(given["X_unlabelled"]), -1)])
    model.fit(X, y, given["X_source"], given["y_source"])

    difference = model._checked_scores(given["X_unlabelled"]) - given["scores"]
    error = np.linalg.norm(difference) / np.linalg.norm(given["scores"])
    print(f"{name}: relative error {error:.1e}")
    assert error < 1e-4
