"""The job that writes the report."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from shda.analysis.export import read_table
from shda.analysis.report import ReportFigure, render
from shda.core.files import CACHE, atomic_path
from shda.store import hdf5
from shda.store.runs import read_manifest


def report(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    def given(suffix: str) -> list[Path]:
        return [path for path in map(Path, inputs) if path.suffix == suffix]

    manifest = read_manifest(*given(".json"))
    figures = [
        ReportFigure(png.stem, png.with_suffix(".txt").read_text(encoding="utf-8").strip(), png)
        for png in given(".png")
    ]
    page = render(
        manifest["config"]["name"],
        {path.stem: read_table(path) for path in given(".csv")},
        figures,
        _provenance([path for path in manifest["cache"] if path.startswith(f"{CACHE}/runs/")])
        | {"datasets": pd.DataFrame(manifest["datasets"])},
        yaml.safe_dump(
            manifest["config"], sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        manifest["left_out"],
    )
    with atomic_path(*outputs) as partial:
        partial.write_text(page, encoding="utf-8")


def _provenance(files: list[str]) -> dict[str, pd.DataFrame]:
    """What the stored runs say about how they were made."""
    methods: Counter[tuple[str, ...]] = Counter()
    software, paired, aside = [], [], []
    for metadata in (hdf5.read_metadata(path, "runs") for path in files):
        settings = ", ".join(f"{key}={value}" for key, value in metadata["settings"].items())
        how = (metadata[key] for key in ("estimator", "device", "precision"))
        methods[*how, settings] += len(metadata["runs"])
        software.append(metadata["versions"])
        source, target = next(iter(metadata["runs"].values()))["source"], metadata["target"]
        if pairs := metadata.get("paired_by_position"):
            paired.append((source, target, ", ".join(map(" → ".join, pairs.items()))))
        aside += [(name, line) for name, lines in metadata["reading"].items() for line in lines]
    tables: dict[str, Any] = {
        "classes_paired_by_position": pd.DataFrame(paired, columns=["source", "target", "pairs"]),
        "how_the_files_were_read": pd.DataFrame(aside, columns=["dataset", "note"]),
        "methods": pd.DataFrame(
            [(*how, runs) for how, runs in methods.items()],
            columns=["estimator", "device", "precision", "settings", "runs"],
        ),
        "software": pd.DataFrame(software),
    }
    return {name: table.drop_duplicates() for name, table in tables.items()}
