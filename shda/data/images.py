"""Images in class folders: as a torch dataset, and as the features of a pretrained backbone."""

import os
import zipfile
import zlib
from collections.abc import Sequence
from copy import copy, deepcopy
from functools import lru_cache
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, Self

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from shda.core.device import resolve_device
from shda.data.domain import Domain
from shda.errors import InputError

DEFAULT_BACKBONE = "resnet50.tv_in1k"
SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
IMAGENET = {
    "input_size": (3, 224, 224),
    "mean": (0.485, 0.456, 0.406),
    "std": (0.229, 0.224, 0.225),
}
BATCH_SIZE = 16


class ImageFolder(Dataset[Tensor]):
    """The images of a folder or zip of class folders, resized, centre-cropped and normalised.

    An item is an image alone, so that the target's labels cannot reach a method.

    Parameters
    ----------
    path : str or Path
    folder : str, optional
        A sub-folder at any depth, such as ``amazon``, where ``path`` holds several domains.
    classes : sequence of str, optional
        Keep these classes, numbered in this order. By default all, in alphabetical order.
    backbone : torch.nn.Module, optional
        A timm model, whose input size, mean and deviation replace ImageNet's usual ones.

    Attributes
    ----------
    files : list of str
        Each image's path within ``path``.
    y : ndarray
        Each image's index in ``classes``.
    classes : list of str
    """

    def __init__(
        self,
        path: str | Path,
        folder: str | None = None,
        classes: Sequence[str] | None = None,
        backbone: nn.Module | None = None,
    ) -> None:
        self.path = Path(path)
        found = list_images(self.path, folder)
        self.classes = list(found if classes is None else dict.fromkeys(classes))
        if missing := [name for name in self.classes if name not in found]:
            raise InputError(f"{path} has no images of {missing}. Its classes are {list(found)}.")
        self.files = [file for name in self.classes for file in found[name]]
        self.y = np.repeat(range(len(self.classes)), [len(found[name]) for name in self.classes])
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
            if self.path.is_dir():
                content = (self.path / file).read_bytes()
            else:
                content = _archive(self.path).read(file)
            return ImageOps.exif_transpose(Image.open(BytesIO(content))).convert("RGB")
        except (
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


def list_images(path: Path, folder: str | None = None) -> dict[str, list[str]]:
    """Return the sorted images of each class folder. Hidden and stray files are ignored."""
    inside = f"/{folder.strip('/')}/" if folder else "/"
    by_folder: dict[PurePosixPath, list[str]] = {}
    for name in sorted(_file_names(path)):
        file = PurePosixPath(name)
        hidden = any(part.startswith((".", "__MACOSX")) for part in file.parts)
        if file.suffix.lower() in SUFFIXES and not hidden and inside in f"/{name}":
            by_folder.setdefault(file.parent, []).append(name)
    # An image beside or above the class folders, such as a preview, belongs to no class.
    above = {PurePosixPath(), *(parent for place in by_folder for parent in place.parents)}
    places = sorted(set(by_folder) - above)
    roots = sorted({str(place.parent) for place in places})
    if not roots:
        where = f"{path}, under {folder}," if folder else path
        raise InputError(f"{where} has no images in class folders, such as mug/1.jpg.")
    if len(roots) > 1:
        raise InputError(
            f"{path} has class folders in {len(roots)} places, such as {roots[:5]}. "
            "Name one of them as the folder."
        )
    return {place.name: by_folder[place] for place in places}


def _file_names(path: Path) -> list[str]:
    if path.is_dir():
        return [
            Path(parent, name).relative_to(path).as_posix()
            for parent, _, names in os.walk(path, onerror=_refuse, followlinks=True)
            for name in names
        ]
    try:
        return [entry.filename for entry in _archive(path).infolist() if not entry.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is neither a folder nor a readable zip: {error}.") from error


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot list the images: {error}.") from error


def _archive(path: Path) -> zipfile.ZipFile:
    return _open_archive(path.resolve(), path.stat().st_mtime_ns, os.getpid())


@lru_cache(maxsize=4)
def _open_archive(path: Path, modified: int, process: int) -> zipfile.ZipFile:
    """Opening reads the whole index, so it is done once. Processes must not share a handle."""
    return zipfile.ZipFile(path)


def load_backbone(name: str = DEFAULT_BACKBONE) -> nn.Module:
    """Return a pretrained timm model that outputs pooled features."""
    try:
        import timm
    except (ImportError, RuntimeError) as error:
        raise InputError(
            "Images need timm, and a torchvision that matches torch: "
            f"pip install timm. Importing it failed: {error}."
        ) from error
    try:
        return timm.create_model(name, pretrained=True, num_classes=0).eval()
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

    ``path``, ``folder`` and ``classes`` are those of ``ImageFolder``.
    """
    place = resolve_device(device)
    list_images(Path(path), folder)  # A wrong path fails before any weights are downloaded.
    model = load_backbone(backbone) if isinstance(backbone, str) else deepcopy(backbone)
    images = ImageFolder(path, folder, classes, model)
    model.to(place).eval()
    features = []
    with torch.no_grad(), tqdm(total=len(images), unit="image", disable=None) as progress:
        for batch in DataLoader(images, BATCH_SIZE, generator=torch.Generator()):
            batch = batch.to(place, memory_format=torch.channels_last)
            features.append(model(batch).flatten(1).float().cpu().numpy())
            progress.update(len(batch))
    notes = {
        "backbone": backbone if isinstance(backbone, str) else type(backbone).__name__,
        "preprocessing": f"bilinear resize to a square, central 7/8 as {images.size} pixels, "
        f"mean {images.mean}, deviation {images.std}",
    }
    return Domain(np.concatenate(features), images.y, images.classes, notes)
