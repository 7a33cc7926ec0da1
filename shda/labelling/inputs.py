"""What the command reads: a table, a matrix or images, as the features that `Labeller` takes."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from shda.data.formats.contents import (
    Contents,
    Layout,
    Options,
    Table,
    listing,
    texts,
    unique_names,
)
from shda.data.image_files import holds_images, list_images
from shda.data.meaning.classes import Labels, find_labels
from shda.data.meaning.columns import IMAGE_COLUMN
from shda.data.readers import read_labelled
from shda.errors import InputError


@dataclass(frozen=True)
class Input:
    """A file as it was read. ``images`` has the path of each row's image, if it has images."""

    path: Path
    contents: Contents
    labels: Labels
    images: list[str]

    @property
    def label_name(self) -> str:
        return self.contents.table.names[self.contents.label_column]

    def features(self, backbone: str | None, layout: Layout | None = None) -> Any:
        """A matrix, or a DataFrame whose columns are named as in ``layout``."""
        if self.images:
            from shda.data.images import DEFAULT_BACKBONE, ImageFolder, embed, load_backbone

            model = load_backbone(backbone or DEFAULT_BACKBONE)
            return embed(ImageFolder(Path(), backbone=model, files=self.images), model)
        if self.contents.X is not None:
            return self.contents.X
        columns = zip((layout or self.layout()).kinds, self.contents.features.values(), strict=True)
        return pd.DataFrame({name: list(v) if v.ndim > 1 else v for name, v in columns})

    def layout(self) -> Layout:
        contents, names = self.contents, unique_names(self.contents.table.names)
        width = 0 if contents.X is None else contents.X.shape[1] + len(contents.dropped)
        return Layout({names[j]: k for j, k in contents.kinds.items()}, width, [*contents.dropped])


def read_input(path: Path, options: Options, output: Path) -> Input:
    """Read a file. A table of images names them from its own folder, and so will ``output``."""
    if options.format is None and holds_images(path):
        contents, images = _list_images(path, options)
        labels = find_labels(contents, options)
    else:
        contents, labels = read_labelled(path, options)
        images = _named_images(path, contents.table)
    if images:
        table, folder = contents.table, Path(os.path.realpath(output)).parent
        columns = list(table.columns)
        moved = [Path(os.path.relpath(image, folder)).as_posix() for image in images]
        columns[table.names.index(IMAGE_COLUMN)] = pa.chunked_array([moved])
        contents = replace(contents, table=replace(table, columns=columns), features={}, kinds={})
    elif contents.X is None and not contents.features:
        names = listing(map(repr, contents.table.names))
        raise InputError(f"{path}: It has no column of features, only {names}.")
    return Input(path, contents, labels, images)


def _list_images(path: Path, options: Options) -> tuple[Contents, list[str]]:
    found = list_images(path, loose=True)
    root = (path if path.is_dir() or path.suffix.lower() == ".zip" else path.parent).resolve()
    images = [str(root / name) for names in found.values() for name in names]
    labels = [label for label, names in found.items() for _ in names]
    table = Table(
        names=[IMAGE_COLUMN, options.labels or "label"],
        columns=[pa.chunked_array([images]), pa.chunked_array([labels])],
        rows=np.arange(1, len(images) + 1),
    )
    return Contents(table=table, labels=labels, label_column=1, identifiers={0: "paths"}), images


def _named_images(path: Path, table: Table) -> list[str]:
    if IMAGE_COLUMN not in table.names:
        return []
    names = texts(table.columns[table.names.index(IMAGE_COLUMN)])
    return [os.path.normpath(path.resolve().parent / name) for name in names]
