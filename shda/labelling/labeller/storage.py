"""A fitted model in a file, in skops's format. Loading builds only trusted types."""

from importlib import import_module
from pathlib import Path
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
    "sklearn.tree.",
)
"""Besides the estimators that skops trusts, the classes of these packages, which hold data."""


def save(state: dict[str, Any], path: str | Path) -> None:
    from skops import io

    with atomic_path(path) as partial:
        io.dump(state, partial)
        if foreign := foreign_types(partial):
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
    from skops import io

    try:
        if foreign := foreign_types(path):
            raise TypeError(f"it holds {', '.join(foreign)}, which might run code.")
        return io.load(path, trusted=io.get_untrusted_types(file=path))
    except Exception as error:
        raise InputError(f"Cannot load the model {path}: {error}") from error


def foreign_types(path: str | Path) -> list[str]:
    from skops import io

    return [name for name in io.get_untrusted_types(file=path) if not is_trusted(name)]


def is_trusted(name: str) -> bool:
    """Neither a function is trusted, nor what a module merely imports."""
    module, _, attribute = name.rpartition(".")
    if not f"{module}.".startswith(PACKAGES):
        return name == "numpy.dtype"
    found = getattr(import_module(module), attribute, None)
    return isinstance(found, type) and found.__module__ == module
