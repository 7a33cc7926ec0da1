"""A pretrained backbone's weights as a file, so that a node without a network can use them."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_model, save_model

from shda.core.files import atomic_path
from shda.data.domain import Domain
from shda.data.images import extract_features, load_backbone


def download(output: str, name: str) -> None:
    with atomic_path(output) as partial:
        save_model(load_backbone(name), str(partial))


def load(name: str, weights: str) -> torch.nn.Module:
    model = load_backbone(name, pretrained=False)
    load_model(model, weights)
    return model


def extract(path: str | Path, weights: str, backbone: str, **options: Any) -> Domain:
    domain = extract_features(path, load(backbone, weights), **options)
    domain.notes["backbone"] = backbone
    return domain
