"""The job that writes a table."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shda.analysis.export import read_table
from shda.store.runs import read_manifest

WRITE_TABLE = "shda.analysis.export:write_table"


def read_inputs(paths: Sequence[str]) -> list[Any]:
    """The tables and manifests among a rule's inputs. Manifests lead to the cache's files."""
    readers = {".csv": read_table, ".json": read_manifest}
    return [readers[suffix](path) for path in paths if (suffix := Path(path).suffix) in readers]


def table(
    outputs: Sequence[str],
    inputs: Sequence[str],
    function: str,
    by_name: bool = False,
    writer: str = WRITE_TABLE,
    **settings: Any,
) -> None:
    """Write what ``function`` makes of the inputs, given in order or else by their files' names."""
    given = read_inputs(inputs)
    if by_name:
        given, settings = (
            [],
            settings | {Path(p).stem: t for p, t in zip(inputs, given, strict=True)},
        )
    resolve_name(writer)(resolve_name(function)(*given, **settings), *outputs)
