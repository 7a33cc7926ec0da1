"""The figures of the universal experiments."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from shda.analysis.universal import with_metrics
from shda.plots import levels, style
from shda.plots.layout import Sheet, frame
from shda.plots.looks import MARKERS, PALETTE, looks, marked, remarks
from shda.registry import BLUE, ORANGE

SCORES = {"accuracy": "Accuracy (%)", "h_score": "H-score (%)"}
RISKS = {"accuracy": "100 − accuracy", "common_accuracy": "100 − common-class accuracy"}
GROUP_COLOURS = {"common": BLUE, "private": ORANGE}
MOST_CLASS_NAMES = 30


def _by_metric(table: pd.DataFrame, metrics: Mapping[str, str]) -> pd.DataFrame:
    """Give each metric a row of panels. Where it is undefined, its curve has a gap."""
    table = marked(with_metrics(table))
    return pd.concat(table.assign(ylabel=name, value=table[key]) for key, name in metrics.items())


@style.drawing
def tasks(runs: pd.DataFrame) -> Figure:
    """The three headline metrics (rows) on each task of each benchmark (columns)."""
    table = _by_metric(runs.assign(xlabel=""), SCORES | {"auroc": "AUROC (%)"})
    counts = runs.groupby("panel", sort=False)["level"].nunique()
    if len(counts) == 1:
        return levels.draw(table, "value")
    return levels.draw(table, "value", columns=len(counts), ratios=(counts + 2.5).tolist())


@style.drawing
def sweeps(
    *tables: pd.DataFrame, risks: bool, axes: Mapping[str, Sequence[str]] | None = None
) -> Figure:
    """A column of panels for each sweep over split sizes: two scores, or two risks.

    ``axes`` gives each study its letter in the paper, and the name of its levels.
    """
    table = pd.concat(tables, ignore_index=True)
    studies = table["study"].unique()
    names = {study: (chr(ord("a") + i), "Classes") for i, study in enumerate(studies)}
    letters, xlabels = zip(*table["study"].map(names | dict(axes or {})), strict=True)
    table = table.assign(panel="(" + pd.Series(letters) + ") " + table["panel"], xlabel=xlabels)
    table = _by_metric(table.sort_values("panel", kind="stable"), RISKS if risks else SCORES)
    return levels.draw(
        table.assign(risk=100 - table["value"]), "risk" if risks else "value", columns=2
    )


@style.drawing
def gains(recalls: pd.DataFrame) -> Figure:
    """Each method's recall per class, less the source-only classifier's."""
    table = marked(recalls).assign(xlabel="Class", ylabel="Recall gain over source-only (points)")
    figure = levels.draw(table, "gain", (-100, 100), joined=False)
    for ax in figure.axes:
        ax.axhline(0, color="black", linewidth=0.6, zorder=1)
    return figure


@style.drawing
def thresholds(table: pd.DataFrame) -> Figure:
    table = table.assign(uses_source=table["swept"], xlabel="SUAN's threshold")
    dashed = "Dashed: keeps its own rejection rule."
    columns = max(2, table["panel"].nunique())
    return levels.draw(_by_metric(table, SCORES), "value", dashed=dashed, columns=columns)


@style.drawing
def embeddings(table: pd.DataFrame) -> Figure:
    table = marked(table)
    styles = looks(table)
    marks: dict[str, style.Options] = {
        name: {"color": PALETTE[i % len(PALETTE)], "marker": MARKERS[i % len(MARKERS)], "ls": ""}
        for i, name in enumerate(
            sorted(table["class"].unique(), key=lambda c: (len(str(c)) > 2, str(c).zfill(2)))
        )
    }
    panels = table.groupby(["panel", "label"], sort=False)
    sheet = Sheet(panels.ngroups, 14, 24, len(styles))
    for ax, ((panel, label), rows) in zip(sheet.axes, panels, strict=True):
        points = rows[["x", "y"]].to_numpy()
        for name, own in rows.groupby("class").indices.items():
            ax.plot(*points[own].T, ms=2.8, **marks[name])
        frame(ax)
        silhouette = _number(rows["silhouette"].iloc[0], 2)
        sheet.name(ax, [styles[label].name, panel, f"silhouette {silhouette}"])
    caption = (
        "Target rows of the common classes. The silhouette is that of the features themselves."
    )
    sheet.arrange(None, caption, remarks(table))
    if len(marks) <= MOST_CLASS_NAMES:
        sheet.legend([(Line2D([], [], **mark), str(name)) for name, mark in marks.items()])
    return sheet.figure


@style.drawing
def weights(table: pd.DataFrame) -> Figure:
    table = marked(table.assign(panel=table.get("panel", "")))
    styles = looks(table)
    panels = table.groupby(["panel", "label", "domain"], sort=False)
    sheet = Sheet(panels.ngroups, 14, 28, columns=2)
    for ax, ((panel, label, domain), rows) in zip(sheet.axes, panels, strict=True):
        finite = rows[np.isfinite(rows["weight"])]
        edges = np.histogram_bin_edges(finite["weight"].round(6), 30)
        for group, own in finite.groupby("group"):
            density = np.histogram(own["weight"].round(6), edges, density=True)[0]
            ax.stairs(density, edges, fill=True, color=GROUP_COLOURS[group], alpha=0.55, lw=0)
        auroc = _number(rows["auroc"].mean(), 1)
        title = [*filter(None, [panel]), f"{styles[label].name}: AUROC\N{NO-BREAK SPACE}{auroc}"]
        sheet.name(ax, title, f"Raw {domain} weight", "Density")
    sheet.arrange(9, "Rows of all seeds.", remarks(table))
    sheet.legend(
        [
            (Patch(color=colour, alpha=0.55, lw=0), f"{group.title()} classes")
            for group, colour in GROUP_COLOURS.items()
        ]
    )
    return sheet.figure


def _number(value: float, digits: int) -> str:
    return "undefined" if pd.isna(value) else f"{value:z.{digits}f}"
