"""Fetching a file whose checksum is known: from SHDA_DATA, else from each URL in turn."""

import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from shda.core.files import atomic_path, checksum, in_data_folder
from shda.core.progress import progress
from shda.errors import InputError

RETRIES = 3
BACKOFF_SECONDS = 1.0
TIMEOUT_SECONDS = 30
CHUNK_BYTES = 2**20


def verify(path: Path, expected: str, name: str) -> None:
    if (found := checksum(path, expected.partition(":")[0])) == expected:
        return
    with path.open("rb") as file:
        start = file.read(100).lstrip().lower()
    if not start or start.startswith((b"<!doctype html", b"<html")):
        raise InputError(f"{name} is {'a web page' if start else 'empty'}, and not the data")
    raise InputError(f"{name} has the checksum {found}, not {expected}")


def download(output: str, urls: Sequence[str], expected: str, elsewhere: str | None = None) -> None:
    """Write the file to ``output``, or leave nothing and say how to supply it by hand."""
    name = Path(output).name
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
    advice = (
        f"Get {name} by hand, put it in a folder, and name that folder in the environment "
        f"variable SHDA_DATA. Its checksum must be {expected}."
    )
    raise InputError(
        "\n".join([f"Could not get {name}.", *failures, advice, *filter(None, [elsewhere])])
    )


def _fetch(origin: Path | str, destination: Path) -> None:
    if isinstance(origin, Path):
        shutil.copyfile(origin, destination)
        return
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        RETRIES,
        connect=0,
        backoff_factor=BACKOFF_SECONDS,
        status_forcelist=(429, 500, 502, 503, 504),
    )
    with requests.Session() as session, destination.open("wb") as file:
        session.mount(origin, HTTPAdapter(max_retries=retry))
        agent = {"User-Agent": f"shda/{version('shda')}"}
        reply = session.get(origin, headers=agent, stream=True, timeout=TIMEOUT_SECONDS)
        reply.raise_for_status()
        chunks = -(-int(reply.headers.get("Content-Length", 0)) // CHUNK_BYTES)
        file.writelines(progress(reply.iter_content(CHUNK_BYTES), chunks, "MB"))
