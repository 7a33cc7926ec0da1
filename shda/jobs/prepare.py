"""The jobs that fetch files, and that write domains and splits."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shda.data import splits as splitting
from shda.data.domain import Domain
from shda.data.download import verify
from shda.errors import InputError
from shda.jobs.gpu import claim_device
from shda.planning.files import DataFile, State
from shda.planning.steps import Step
from shda.store import hdf5

CHECKSUMS = ("sha256:", "git-blob:")
DOWNLOADERS = {
    "download_file": "shda.data.download:download",
    "download_backbone": "shda.data.backbones:download",
}


def fetch_all(steps: list[Step], files: list[DataFile]) -> None:
    """Try every download, and then name each file that is still missing."""
    failures = [f"{f.name} has no URL: supply it." for f in files if f.state == State.TO_SUPPLY]
    for step in (step for step in steps if not Path(step.path).exists()):
        try:
            resolve_name(DOWNLOADERS[step.rule])(step.path, **step.arguments)
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError(
            "\n\n".join([f"{len(failures)} of {len(files)} files are missing.", *failures])
        )


def domain(
    output: str,
    function: str,
    settings: dict[str, Any],
    classes: int,
    parent: str | None = None,
    files: dict[str, str] | None = None,
    **more: Any,
) -> None:
    """Store what ``function`` makes of a parent domain, of files, or of its settings alone."""
    files = files or {}
    checksums = {path: content for path, content in files.items() if content.startswith(CHECKSUMS)}
    for path, checksum in checksums.items():
        verify(Path(path), checksum, path)
    given: list[Any] = [hdf5.read_domain(parent)] if parent else list(files)
    made: Domain = resolve_name(function)(*given, **settings, **more)
    if parent and "reading" in given[0].notes:
        made.notes["reading"] = given[0].notes["reading"]
    origin = parent or next(iter(files), None)
    if len(made.classes) != classes:
        raise InputError(
            f"{origin} has {len(made.classes)} classes, but its dataset's `shape` says {classes}."
        )
    description = {"builder": function, "settings": settings, "from": origin}
    hdf5.write_domain(output, made, description | {"checksum": checksums.get(origin or "")})


def features(output: str, device: str, jobs_per_gpu: int, **arguments: Any) -> None:
    with claim_device(device, jobs_per_gpu) as place:
        domain(output, device=place, **arguments)


def splits(output: str, domain: str, labelled: float, trials: list[int], as_given: bool) -> None:
    drawn = splitting.splits(hdf5.read_domain(domain), labelled, trials, as_given)
    hdf5.write_splits(output, drawn, {"domain": domain, "labelled": labelled})
