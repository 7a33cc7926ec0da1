"""How a score moves with a setting, with the number of labels, and during training."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from shda.analysis.statistics import intervals
from shda.plots import levels, style
from shda.plots.layout import Sheet
from shda.plots.levels import ACCURACY
from shda.plots.looks import looks, marked, remarks


@style.drawing
def sweep(runs: pd.DataFrame, oracle: bool = False) -> Figure:
    """A panel for each ``setting: task``, with the values evenly spaced in their order."""
    table = marked(runs, oracle)
    parts = table["panel"].str.partition(": ")
    has_setting = parts[1] != ""
    table = table.assign(
        title=parts[2].where(has_setting, parts[0]),
        xlabel=parts[0].where(has_setting, "Value"),
        ylabel=ACCURACY,
    )
    settings = table["xlabel"].nunique()
    columns = settings if 1 < settings <= 3 else None
    return levels.draw(table, flat=False, columns=columns)


@style.drawing
def label_budget(runs: pd.DataFrame, oracle: bool = False) -> Figure:
    """Accuracy by the labels per class, or the labelled share, on a logarithmic axis."""
    table = marked(runs, oracle)
    is_share = table["level"].astype(float) < 1
    xlabel = "Labelled share of each class" if is_share.all() else "Labels per class"
    table = table.assign(xlabel=xlabel, ylabel=ACCURACY)
    # Shares and counts have no common scale.
    return levels.draw(table, flat=False, logarithmic=is_share.nunique() == 1)


@style.drawing
def training(histories: pd.DataFrame) -> Figure:
    """A panel for the accuracy and for each loss term of each task, by step."""
    table = marked(histories.assign(value=histories["value"].where(np.isfinite)))
    styles = {label: replace(look, marker="") for label, look in looks(table).items()}
    keys = ["panel", "term", "label", "step"]
    trials = table.groupby([*keys, "trial"], sort=False, as_index=False)["value"].mean()
    means = intervals(trials, keys, "value")
    panels = [
        (panel, term, rows[rows["term"] == term].sort_values("step"))
        for panel, rows in means.groupby("panel", sort=False)
        for term in sorted(rows["term"].unique(), key=lambda term: term != "accuracy")
    ]
    sheet = Sheet(len(panels), 15, 28)
    for ax, (panel, term, rows) in zip(sheet.axes, panels, strict=True):
        for label, own in rows.groupby("label", sort=False):
            look = styles[label]
            ax.plot(own["step"], own["mean"], **replace(look, marker="o" * (len(own) == 1)).line())
            ax.fill_between(
                own["step"], own["low"], own["high"], color=look.colour, alpha=0.2, lw=0
            )
        # Two trials give intervals so wide that they would flatten the curves.
        low, high = rows["mean"].min(), rows["mean"].max()
        if np.isfinite(high - low) and high > low:
            limits = np.clip(ax.get_ylim(), low - (high - low) / 4, high + (high - low) / 4)
            ax.set_ylim(*np.clip(limits, -1, 101) if term == "accuracy" else limits)
        ax.locator_params(axis="x", nbins=4, integer=True)
        sheet.name(ax, [panel], "Step", ACCURACY if term == "accuracy" else str(term))
    held_out = "The accuracy is scored afterwards, and chooses no step."
    sheet.arrange(10, levels.interval_note(means), held_out, remarks(table))
    levels.legend(sheet, list(styles.values()))
    return sheet.figure
