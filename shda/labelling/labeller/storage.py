"""A fitted model in a file, in skops's format. Loading builds only trusted types."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import BadZipFile, ZipFile

from shda.core.files import atomic_path
from shda.errors import InputError

FORMAT = 1
MARK = "shda-labeller"
"""The member of the archive that holds the format's version."""
PACKAGES = (
    *["shda.labelling.labeller.", "shda.methods.", "sklearn._loss.", "sklearn.calibration."],
    *["sklearn.ensemble.", "sklearn.metrics.", "sklearn.neighbors.", "sklearn.neural_network."],
    *["sklearn.tree.", "shda.core.neighbours."],
)
"""Besides the estimators that skops trusts, the classes of these packages, which hold data."""


def skops_io() -> ModuleType:
    """skops imports all of scikit-learn, whose adapter for torch would take half of the time."""
    adapter = "sklearn.externals.array_api_compat.torch"
    sys.modules.setdefault(adapter, None)  # type: ignore[arg-type]
    try:
        return import_module("skops.io")
    finally:
        if sys.modules[adapter] is None:
            del sys.modules[adapter]


def save(state: dict[str, Any], path: str | Path) -> None:
    io = skops_io()
    with atomic_path(path) as partial:
        io.dump(state, partial)
        if foreign := foreign_types(io.get_untrusted_types(file=partial)):
            raise InputError(
                f"This model cannot be saved: it holds {', '.join(foreign)}, which loading would "
                "have to run. The default method and scikit-learn's usual ones can be saved."
            )
        with ZipFile(partial, "a") as archive:
            archive.writestr(MARK, str(FORMAT))


def load(path: str | Path) -> dict[str, Any]:
    try:
        with ZipFile(path) as archive:
            version = int(archive.read(MARK))
    except (OSError, BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a model that shda saved: {error}") from error
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, and this shda reads format {FORMAT}.")
    io = skops_io()
    try:
        types = io.get_untrusted_types(file=path)
        if foreign := foreign_types(types):
            raise TypeError(f"it holds {', '.join(foreign)}, which might run code.")
        return io.load(path, trusted=types)
    except Exception as error:
        raise InputError(f"Cannot load the model {path}: {error}") from error


def foreign_types(types: list[str]) -> list[str]:
    return [name for name in types if not is_trusted(name)]


def is_trusted(name: str) -> bool:
    """Neither a function is trusted, nor what a module merely imports."""
    module, _, attribute = name.rpartition(".")
    if not f"{module}.".startswith(PACKAGES):
        return name == "numpy.dtype"
    found = getattr(import_module(module), attribute, None)
    return isinstance(found, type) and found.__module__ == module
