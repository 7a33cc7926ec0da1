"""Images: as a torch dataset, and as the features of a pretrained backbone."""

import zipfile
import zlib
from collections.abc import Sequence
from copy import copy, deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from shda.core.device import resolve_device
from shda.core.labels import UNLABELLED
from shda.core.progress import progress
from shda.data.domain import Domain
from shda.data.image_files import NO_CLASS, list_images, read_bytes
from shda.errors import InputError

DEFAULT_BACKBONE = "resnet50.tv_in1k"
IMAGENET = {
    "input_size": (3, 224, 224),
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),
}
BATCH_SIZE = 16


class ImageFolder(Dataset[Tensor]):
    """Images, resized, centre-cropped and normalised.

    An item is an image alone, so that the target's labels cannot reach a method.

    Parameters
    ----------
    path : str or Path
        A folder or zip, flat or with a folder for each class. Or a ``.txt`` list, whose lines
        hold a path from the list's folder and perhaps a class.
    folder : str, optional
        A sub-folder at any depth, such as ``amazon``, where ``path`` holds several domains.
    classes : sequence of str, optional
        Keep these classes, numbered in this order. By default all, in alphabetical order.
    backbone : torch.nn.Module, optional
        A timm model, whose input size, mean and deviation replace ImageNet's usual ones.
    files : sequence of str, optional
        Take these images, named from ``path``, with no classes.

    Attributes
    ----------
    files : list of str
        Each image's path within ``path``.
    y : ndarray
        Each image's index in ``classes``, or -1 if it has no class.
    classes : list of str
    """

    def __init__(
        self,
        path: str | Path,
        folder: str | None = None,
        classes: Sequence[str] | None = None,
        backbone: nn.Module | None = None,
        files: Sequence[str] = (),
    ) -> None:
        self.path = Path(path)
        found = {NO_CLASS: list(files)} if files else list_images(self.path, folder)
        unlabelled = found.pop(NO_CLASS, [])
        self.classes = list(found if classes is None else dict.fromkeys(classes))
        if missing := [name for name in self.classes if name not in found]:
            raise InputError(f"{path} has no images of {missing}. Its classes are {list(found)}.")
        self.files = [file for name in self.classes for file in found[name]] + unlabelled
        counts = [len(found[name]) for name in self.classes]
        self.y = np.repeat([*range(len(counts)), UNLABELLED], [*counts, len(unlabelled)])
        config: dict[str, Any] = IMAGENET | getattr(backbone, "pretrained_cfg", {})
        self.size, self.mean, self.std = config["input_size"][-1], config["mean"], config["std"]
        self.augment = False

    def augmented(self) -> Self:
        """The same images for training: each is cropped at random, and flipped half the time."""
        view = copy(self)
        view.augment = True
        return view

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> Tensor:
        side = round(self.size * 256 / 224)
        image = self._read(self.files[index]).resize((side, side), Image.Resampling.BILINEAR)
        top = left = (side - self.size) // 2
        if self.augment:
            top, left = torch.randint(side - self.size + 1, (2,)).tolist()
            image = ImageOps.mirror(image) if torch.rand(()) < 0.5 else image
        crop = torch.from_numpy(
            np.array(image.crop((left, top, left + self.size, top + self.size)))
        )
        return ((crop / 255 - torch.tensor(self.mean)) / torch.tensor(self.std)).permute(2, 0, 1)

    def _read(self, file: str) -> Image.Image:
        try:
            image = Image.open(BytesIO(read_bytes(self.path, file)))
            return _eight_bit(ImageOps.exif_transpose(image)).convert("RGB")
        except (
            KeyError,
            OSError,
            RuntimeError,
            SyntaxError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
            Image.DecompressionBombError,
        ) as error:
            raise InputError(
                f"Cannot read the image {file} in {self.path} ({error}). Replace or remove it."
            ) from error


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale 16-bit and floating-point pixels, which Pillow would clip to white or black."""
    if not image.mode.startswith(("I", "F")):
        return image
    pixels = np.asarray(image) / (1 if image.mode == "F" else 2**16 - 1)
    if not 0 <= pixels.min() <= pixels.max() <= 1:
        raise ValueError("its pixels are neither 16-bit nor between 0 and 1")
    return Image.fromarray(np.rint(255 * pixels).astype(np.uint8))


def load_backbone(name: str = DEFAULT_BACKBONE, pretrained: bool = True) -> nn.Module:
    """Return a pretrained timm model that outputs pooled features."""
    try:
        import timm
    except (ImportError, RuntimeError) as error:
        raise InputError(
            "Images need timm, and a torchvision that matches torch: "
            f"pip install timm. Importing it failed: {error}."
        ) from error
    try:
        return timm.create_model(name, pretrained=pretrained, num_classes=0).eval()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot load the pretrained backbone {name!r}: {error}") from error


def extract_features(
    path: str | Path,
    backbone: str | nn.Module = DEFAULT_BACKBONE,
    device: str = "auto",
    folder: str | None = None,
    classes: Sequence[str] | None = None,
) -> Domain:
    """Pass every image through a frozen backbone, given as a timm name or as a module.

    ``path``, ``folder`` and ``classes`` are those of ``ImageFolder``. Images without any
    classes give ``y == -1``.
    """
    resolve_device(device)
    list_images(path, folder)  # A wrong path fails before any weights are downloaded.
    model = load_backbone(backbone) if isinstance(backbone, str) else deepcopy(backbone)
    images = ImageFolder(path, folder, classes, model)
    notes = {
        "backbone": backbone if isinstance(backbone, str) else type(backbone).__name__,
        "preprocessing": f"bilinear resize to a square, central 7/8 as {images.size} pixels, "
        f"mean {images.mean}, deviation {images.std}",
    }
    return Domain(embed(images, model, device), images.y, images.classes, notes)


def embed(images: ImageFolder, model: nn.Module, device: str = "auto") -> np.ndarray:
    """Return the features that a model gives each image."""
    place = resolve_device(device)
    model.to(place).eval()
    batches = DataLoader(images, BATCH_SIZE, generator=torch.Generator())
    with torch.no_grad():
        features = [
            model(batch.to(place, memory_format=torch.channels_last)).flatten(1).float().cpu()
            for batch in progress(batches, len(batches), "batch")
        ]
    return torch.cat(features).numpy()
