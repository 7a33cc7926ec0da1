"""The universal protocol on images, for a network that tunes its backbone."""

from typing import Any

import numpy as np
from torch.utils.data import Dataset

from shda.data import backbones
from shda.data.domain import Domain
from shda.data.images import ImageFolder
from shda.jobs import universal_protocol
from shda.planning.steps import Block


class Protocol(universal_protocol.Protocol):
    def _domains(self, block: Block) -> list[Domain]:
        backbone = backbones.load(block.pictures[0].backbone, block.pictures[0].weights)
        self.settings = {"backbone": backbone}
        folders = [
            ImageFolder(one.path, one.folder, one.classes, backbone) for one in block.pictures
        ]
        return [Domain(Rows(one, np.arange(len(one))), one.y, one.classes) for one in folders]


class Rows(Dataset[Any]):
    """Some images of a folder, without its labels and file names. An array selects further."""

    def __init__(self, images: ImageFolder, rows: np.ndarray) -> None:
        self._images, self._rows = images, rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, np.ndarray):
            return Rows(self._images, self._rows[index])
        return self._images[self._rows[index]]

    def augmented(self) -> "Rows":
        return Rows(self._images.augmented(), self._rows)
