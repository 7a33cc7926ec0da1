"""Fetching a file whose checksum is known: from SHDA_DATA, else from each URL in turn."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from shda.core.files import atomic_path, checksum, in_data_folder
from shda.errors import InputError


def verify(path: Path, expected: str, name: str) -> None:
    if (found := checksum(path, expected.partition(":")[0])) != expected:
        raise InputError(f"{name} has the checksum {found}, not {expected}")


def download(output: str, urls: Sequence[str], expected: str) -> None:
    """Write the file to ``output``, or leave nothing and say how to supply it by hand."""
    name = Path(output).name
    advice = (
        f"Get {name} by hand, put it in a folder, and name that folder in the environment "
        f"variable SHDA_DATA. Its checksum must be {expected}."
    )
    local = in_data_folder(name)
    failures = []
    for origin in [local] if local else urls:
        try:
            with atomic_path(output) as partial:
                _fetch(origin, partial)
                verify(partial, expected, "the file")
            return
        except (OSError, InputError) as error:
            failures.append(f"  {origin}: {error}")
    raise InputError("\n".join([f"Could not get {name}.", *failures, advice]))


def _fetch(origin: Path | str, destination: Path) -> None:
    if isinstance(origin, Path):
        shutil.copyfile(origin, destination)
    else:
        from pooch import HTTPDownloader

        HTTPDownloader(progressbar=True, chunk_size=2**16)(origin, str(destination), None)
