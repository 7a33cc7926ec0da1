"""The jobs that write tables, figures and the report."""

from pkgutil import resolve_name
from typing import Any

import pandas as pd
import yaml

from shda import store
from shda.analysis.export import read_table, write_table
from shda.core.files import atomic_path


def _call(function: str, tables: list[str] | dict[str, str], arguments: dict[str, Any]) -> Any:
    """Pass the tables by position or, if they are named, by name."""
    if isinstance(tables, dict):
        named = {name: read_table(path) for name, path in tables.items()}
        return resolve_name(function)(**named, **arguments)
    return resolve_name(function)(*map(read_table, tables), **arguments)


def table(csv: str, tex: str, **call: Any) -> None:
    write_table(_call(**call), csv, tex)


def figure(png: str, pdf: str, **call: Any) -> None:
    from shda.plots.style import save

    save(_call(**call), [png, pdf])


def report(
    output: str,
    config: dict[str, Any],
    tables: dict[str, str],
    figures: list[list[str]],
    files: list[str],
    datasets: list[dict[str, Any]],
) -> None:
    from shda.analysis.report import ReportFigure, render

    page = render(
        config["name"],
        {name: read_table(path) for name, path in tables.items()},
        [ReportFigure(*one) for one in figures],
        _provenance(files) | {"datasets": pd.DataFrame(datasets)},
        yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )
    with atomic_path(output) as partial:
        partial.write_text(page, encoding="utf-8")


def _provenance(files: list[str]) -> dict[str, pd.DataFrame]:
    """What the stored runs say about how they were made."""
    methods, software = [], []
    for path in files:
        metadata = store.read_metadata(path, "runs")
        settings = ", ".join(f"{key}={value}" for key, value in metadata["settings"].items())
        named = {key: metadata[key] for key in ("estimator", "device", "precision")}
        methods.append(named | {"settings": settings})
        software.append(metadata["versions"])
        methods[-1]["runs"] = len(metadata["runs"])
    table = pd.DataFrame(methods)
    table = table.groupby(list(table.columns.drop("runs")), sort=False).sum().reset_index()
    return {"methods": table, "software": pd.DataFrame(software).drop_duplicates()}
