"""The report: one HTML page that needs no other file and runs no script."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from shda.analysis import leaderboard
from shda.analysis.observations import Finding
from shda.analysis.printing import (
    LAYOUTS,
    UNDEFINED,
    compared,
    is_number,
    layout_of,
    readable,
    title_of,
    with_marked_labels,
)
from shda.analysis.runs import SPLIT, complete
from shda.analysis.text import plain
from shda.analysis.universal import AVERAGE
from shda.core.questions import Question

MOST_OPEN_ROWS = 25
# Columns of config keys, and the columns of display names that stand in for them.
DISPLAY_NAMES = {"method": "label", "against": "against_label"}
WORKING_COLUMNS = ["question", "role", "against_role"]

View = dict[str, Any]


@dataclass(frozen=True)
class ReportFigure:
    name: str
    caption: str
    png_path: str | Path

    @property
    def base64(self) -> str:
        return base64.b64encode(Path(self.png_path).read_bytes()).decode("ascii")


def render(
    name: str,
    tables: dict[str, pd.DataFrame],
    figures: list[ReportFigure],
    provenance: dict[str, pd.DataFrame],
    config_text: str,
    left_out: Sequence[str] = (),
) -> str:
    """Lay out what went wrong, what the config asked, and then figures, tables and provenance.

    Missing and empty tables are left out. ``tables["runs"]`` tells of failed and shortened runs,
    and is not printed. ``left_out`` has a sentence for each task that lacked data.
    """
    tables = {key: compared(table) for key, table in tables.items()}
    tables = {key: table for key, table in tables.items() if not table.empty}
    runs = complete(tables.pop("runs")) if "runs" in tables else None
    observations = tables.pop("observations", pd.DataFrame(columns=["verdict"]))
    observations = observations[observations["verdict"] != Finding.NOT_TESTED]
    boards = [_board(key, tables.pop(key)) for key in list(tables) if key.endswith("leaderboard")]
    keys = [key for key in LAYOUTS if key in tables] + [key for key in tables if key not in LAYOUTS]
    asked = set() if runs is None else set(runs["question"])
    environment = Environment(
        loader=PackageLoader("shda.analysis", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["plain"] = plain
    return environment.get_template("report.html.jinja").render(
        name=name,
        failures=[] if runs is None else _failures(runs),
        shortened=[] if runs is None else list(runs.loc[runs["shortened"], "label"].unique()),
        left_out=left_out,
        boards=boards,
        boards_first=Question.RANKING in asked or observations.empty,
        observations=[_card(row) for row in observations.to_dict("records")],
        grid=_verdict_grid(tables["equivalence"]) if "equivalence" in tables else None,
        averages=_averages(tables["uda_means"]) if "uda_means" in tables else None,
        figures=figures,
        tables=[_view(tables[key], key) for key in keys],
        provenance=[_view(table, key) for key, table in provenance.items() if not table.empty],
        config_text=config_text,
        undefined=UNDEFINED,
    )


def _failures(runs: pd.DataFrame) -> list[View]:
    """A row for each method, task and message. A target-only run is listed once."""
    failed = runs[runs["failed"]]
    if failed.empty:
        return []
    place = failed["panel"].astype(str) + ": " + failed["level"].astype(str)
    failed = failed.assign(place=place.where(failed["uses_source"], failed["panel"]))
    failed = failed.drop_duplicates(["study", "place", "label", "error", *SPLIT])
    groups = failed.groupby(["label", "error"], sort=False)
    return [
        {"label": label, "message": message}
        | {"places": own.groupby(["study", "place"], sort=False)["trial"].agg(list).items()}
        for (label, message), own in groups
    ]


def _card(row: dict[str, Any]) -> View:
    lines = row["evidence"].splitlines()
    return row | {"evidence": [x for x in lines if not x.endswith(f"{Finding.NOT_TESTED}.")]}


def _board(key: str, table: pd.DataFrame) -> View:
    return {
        "title": title_of(key.replace("uda_", "universal_")),
        "caption": leaderboard.caption(table),
        "columns": [*leaderboard.tasks(table), "Rank"],
        "rows": list(leaderboard.printed(table)),
    }


def _averages(means: pd.DataFrame) -> View:
    view = _view(means[means["task"] == AVERAGE], "uda_means", hidden=["task"])
    return view | {"title": "Averages over each benchmark's tasks", "open": True}


def _view(table: pd.DataFrame, key: str, hidden: Sequence[str] = ()) -> View:
    layout = layout_of(table)
    title = title_of(key)
    if layout:
        title = layout.title if key in LAYOUTS else f"{layout.title} ({key})"
        table = with_marked_labels(table)
        idle = ["failed"] if "failed" in table and not table["failed"].any() else []
        table = table.drop(columns=[*WORKING_COLUMNS, *hidden, *idle], errors="ignore")
    for column, label in DISPLAY_NAMES.items():
        if {column, label} <= set(table.columns):
            table = table.assign(**{column: table[label]}).drop(columns=label)
    return {
        "title": title,
        "explanation": layout.explanation if layout else "",
        "columns": [str(column).replace("_", " ") for column in table.columns],
        "numeric": [is_number(column) for _, column in table.items()],
        "rows": readable(table),
        "open": len(table) <= MOST_OPEN_ROWS,
    }


def _verdict_grid(equivalence: pd.DataFrame) -> View:
    """The equivalence verdicts, with a row per study and contrast that lists its methods."""
    columns = ["study", "contrast", "label", "verdict", "difference", "smallest_margin", "note"]
    rows: dict[tuple[str, str], list[list[str]]] = {}
    for study, contrast, *cell in readable(equivalence[columns].fillna({"note": ""})):
        rows.setdefault((title_of(study), contrast), []).append(cell)
    return {"margin": f"{equivalence['margin'].iloc[0]:g}", "rows": rows}
