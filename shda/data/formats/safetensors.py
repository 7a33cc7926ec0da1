"""Safetensors."""

from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

from shda.data.formats.contents import Options


def read(path: Path, options: Options) -> dict[str, Any]:
    return load_file(path)
