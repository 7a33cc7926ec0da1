"""The report: one HTML page that needs no other file and runs no script."""

import base64
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from pandas.api.types import is_numeric_dtype

from shda.analysis.export import UNDEFINED, readable

MOST_OPEN_ROWS = 25

# Title and explanation of the known tables, in the order in which they appear.
TABLES = {
    "equivalence": (
        "Equivalence tests",
        "Differences from each panel's first level, in points, paired by split, with 95% "
        "intervals. The p-values and the smallest margin carry Holm's correction within each "
        "study. The every-level margin is the one that each level meets on its own.",
    ),
    "comparisons": (
        "Paired comparisons",
        "Each method's accuracy minus its rival's on the same splits, in points, with 95% "
        "intervals. The p-values carry Holm's correction within each study.",
    ),
    "spearman": (
        "Spearman correlations",
        "Each source loss against KTF's gain over NNt. Across steps is the paper's coefficient, "
        "which training time alone can produce, and has no valid interval. Across domains "
        "compares the noise domains at the last step, with 95% intervals.",
    ),
    "summary": (
        "Mean accuracies",
        "In per cent, with 95% intervals over trials. The oracle picks the best epoch with the "
        "test labels, and enters no test. Seconds are per run.",
    ),
    "table3": ("Table III", "Norms of the noise domains' means and covariances."),
}
# Columns of config keys, and the columns of display names that stand in for them.
DISPLAY_NAMES = {"method": "label", "against": "against_label"}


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
) -> str:
    """Lay out verdicts, figures, tables and provenance. Missing and empty tables are left out."""
    tables = {key: table for key, table in tables.items() if not table.empty}
    observations = tables.pop("observations", pd.DataFrame())
    keys = [key for key in TABLES if key in tables] + [key for key in tables if key not in TABLES]
    environment = Environment(
        loader=PackageLoader("shda.analysis", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        name=name,
        observations=observations.to_dict("records"),
        grid=_verdict_grid(tables["equivalence"]) if "equivalence" in tables else None,
        figures=figures,
        tables=[_view(tables[key], *TABLES.get(key, (_title(key), ""))) for key in keys],
        provenance=[
            _view(table, _title(key), "") for key, table in provenance.items() if not table.empty
        ],
        config_text=config_text,
        undefined=UNDEFINED,
    )


def _title(key: str) -> str:
    return (key[:1].upper() + key[1:]).replace("_", " ")


def _view(table: pd.DataFrame, title: str, explanation: str) -> dict[str, object]:
    for key, label in DISPLAY_NAMES.items():
        if {key, label} <= set(table.columns):
            table = table.assign(**{key: table[label]}).drop(columns=label)
    return {
        "title": title,
        "explanation": explanation,
        "columns": [str(column).replace("_", " ") for column in table.columns],
        "numeric": [is_numeric_dtype(dtype) for dtype in table.dtypes],
        "rows": readable(table),
        "open": len(table) <= MOST_OPEN_ROWS,
    }


def _verdict_grid(equivalence: pd.DataFrame) -> dict[str, object]:
    """The equivalence verdicts with a row per study and contrast, and a column per method."""
    columns = ["study", "contrast", "label", "verdict", "difference", "smallest_margin", "note"]
    rows: dict[tuple[str, str], dict[str, list[str]]] = {}
    for study, contrast, label, *cell in readable(equivalence[columns].fillna({"note": ""})):
        rows.setdefault((_title(study), contrast), {})[label] = cell
    return {
        "margin": f"{equivalence['margin'].iloc[0]:g}",
        "methods": list(equivalence["label"].unique()),
        "rows": rows,
    }
