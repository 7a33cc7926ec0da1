"""Tuning a backbone through the workflow."""

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_model

import shda
from shda import InputError
from shda.data import backbones
from shda.planning.plan import Plan
from tests.workflows import UNIVERSAL, run_step, tiny

COLOURS = {"blue": (0, 0, 255), "green": (0, 255, 0), "red": (255, 0, 0)}
STUDY = {"task": ["dark", "light"], "split": "all", "backbone": "small", "methods": ["source_only"]}
CONFIG = tiny(
    trials=1,
    datasets={name: {"path": name, "images": {}, "shape": [12, 8, 3]} for name in STUDY["task"]},
    class_splits={"all": {}},
    estimators={"source_only": {"settings": {"steps": 60, "batch_size": 6}}},
    studies={"uda_analysis": STUDY},
)


def small_backbone(name, pretrained):
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 1), torch.nn.AdaptiveAvgPool2d(1))
    model.pretrained_cfg = {"input_size": (3, 8, 8)}
    return model


def test_a_network_trains_on_the_images_with_the_downloaded_weights(here, monkeypatch):
    for domain, brightness in [("dark", 0.7), ("light", 1)]:
        for name, colour in COLOURS.items():
            (here / domain / name).mkdir(parents=True)
            for index in range(4):
                shade = tuple(int(brightness * part) - index * (part > 0) for part in colour)
                Image.new("RGB", (9, 9), shade).save(here / domain / name / f"{index}.png")
    monkeypatch.setattr(backbones, "load_backbone", small_backbone)
    plan = Plan(CONFIG)
    step = plan.step_of(*plan.run_files())
    [weights] = step.inputs
    assert [one.path for one in plan.downloads()] == [weights]
    (here / weights).parent.mkdir(parents=True)
    torch.manual_seed(0)
    save_model(small_backbone("small", True), weights)
    run_step(step)
    [run] = shda.load_results().itertuples()
    assert run.settings["backbone"] == "small"
    assert np.isclose(run.closed_accuracy, 100)


def test_features_cannot_be_tuned(here):
    study = UNIVERSAL["studies"]["uda_analysis"] | {"backbone": "small"}
    with pytest.raises(InputError, match="'faded' must have `images`"):
        Plan(tiny(**UNIVERSAL | {"studies": {"uda_analysis": study}}))
