"""The data files that a config needs, and whether each is at hand."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from shda.core.files import CACHE, in_data_folder
from shda.data.image_files import files_read
from shda.errors import unknown
from shda.planning.config import Config, Images
from shda.planning.keys import data_digest, digest, files_digest, slug
from shda.planning.steps import Step


class State(StrEnum):
    AT_HAND = "at hand"
    TO_DOWNLOAD = "to download"
    TO_SUPPLY = "to supply"
    OPTIONAL = "optional"


@dataclass(frozen=True)
class DataFile:
    """``content`` is a declared checksum, or a digest of the user's own bytes."""

    name: str
    path: str
    content: str
    state: State
    size: int | None = None


class Files:
    """Finds files on demand, and adds a step for each download to ``steps``."""

    def __init__(self, config: Config, steps: dict[str, Step]) -> None:
        self.config, self.steps = config, steps
        self.found: dict[str, DataFile] = {}

    def download(self, name: str) -> DataFile:
        if name not in self.config.files:
            raise unknown("file", name, self.config.files)
        entry = self.config.files[name]
        arguments = {"urls": entry.urls, "expected": entry.checksum, "elsewhere": entry.elsewhere}
        path = self._step("download_file", digest(entry.checksum), name, arguments)
        here = Path(path) if Path(path).exists() else in_data_folder(name)
        state = State.AT_HAND if here else State.TO_DOWNLOAD if entry.urls else State.TO_SUPPLY
        size = here.stat().st_size if here else entry.size
        return self.found.setdefault(name, DataFile(name, path, entry.checksum, state, size))

    def backbone(self, name: str) -> DataFile:
        path = self._step(
            "download_backbone", digest(name), f"{slug(name)}.safetensors", {"name": name}
        )
        state = State.AT_HAND if Path(path).exists() else State.TO_DOWNLOAD
        return self.found.setdefault(name, DataFile(f"{name} (weights)", path, name, state))

    def local(self, given: Path, images: Images | None = None, optional: bool = False) -> DataFile:
        """The user's file or folder, from the working folder or else by name from SHDA_DATA."""
        name = str(given)
        path = given.expanduser() if given.expanduser().exists() else in_data_folder(given.name)
        if path is None:
            state = State.OPTIONAL if optional else State.TO_SUPPLY
            return self.found.setdefault(name, DataFile(name, name, name, state))
        if images:
            content, size = files_digest(path, files_read(path, images.folder)), None
        elif name in self.found:
            return self.found[name]
        else:
            content, size = data_digest(path), path.stat().st_size
        self.found[name] = DataFile(name, str(path), content, State.AT_HAND, size)
        return self.found[name]

    def _step(self, rule: str, key: str, name: str, arguments: dict[str, Any]) -> str:
        step = Step(rule, f"{CACHE}/downloads/{key}/{name}", arguments)
        return self.steps.setdefault(key, step).path
