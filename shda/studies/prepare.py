"""The jobs that write domains and splits."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shda import store
from shda.data import derived
from shda.data.download import verify
from shda.errors import InputError


def build_domain(
    output: str,
    builder: str,
    settings: dict[str, Any],
    classes: int,
    parent: str | None = None,
    file: str | None = None,
    checksum: str | None = None,
) -> None:
    """Store what ``builder`` makes of a parent domain, of a file, or of its settings alone."""
    if file and checksum:
        verify(Path(file), checksum, file)
    given = [store.read_domain(parent)] if parent else [file] if file else []
    domain = resolve_name(builder)(*given, **settings)
    if len(domain.classes) != classes:
        raise InputError(
            f"{file or parent} has {len(domain.classes)} classes, but its dataset's `shape` "
            f"says {classes}."
        )
    origin = {"builder": builder, "settings": settings, "from": file or parent}
    store.write_domain(output, domain, origin | {"checksum": checksum})


def build_splits(output: str, domain: str, labelled: float, trials: list[int]) -> None:
    splits = derived.splits(store.read_domain(domain), labelled, trials)
    store.write_splits(output, splits, {"domain": domain, "labelled": labelled})
