"""Scores by level and method, as curves or bars, with t intervals over trials."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from shda.analysis.statistics import CONFIDENCE, intervals
from shda.plots import style

PERCENT = (0.0, 100.0)
MOST_TICKS = 12
NO_SOURCE = "No source"
HATCHES = ("", "////", "....", "xxxx")


@style.theme()
def curves(
    runs: pd.DataFrame,
    xlabel: str,
    y: str = "accuracy",
    ylabel: str = "Accuracy (%)",
    bounds: tuple[float, float] = PERCENT,
    flat_note: str = "Dashed: uses no source.",
) -> Figure:
    """One curve per method in each panel. Target-only methods are flat, dashed lines.

    ``bounds`` is the range that ``y`` can take, at which the view of an interval ends.
    """
    means, looks = _means(runs, y), style.looks(runs)
    count = means["panel"].nunique()
    longest = min(means["level"].str.len().max(), 30)
    height = 3.4 + (0.05 * longest if longest > 5 else 0)
    columns = {1: 1, 2: 2, 4: 2, 7: 4, 8: 4}.get(count, 3)
    figure, axes = style.panels(count, columns, ({1: 6.8, 2: 5.2}.get(columns, 4.0), height))
    for ax, (panel, rows) in zip(axes, means.groupby("panel", sort=False), strict=True):
        _draw_curves(ax, rows, looks)
        bottom, top = ax.get_ylim()
        slack = 0.01 * (top - bottom)
        ax.set_ylim(max(bottom, bounds[0] - slack), min(top, bounds[1] + slack))
        ax.set(title=style.wrap(panel, 42), xlabel=xlabel, ylabel=ylabel)

    flat = set(means.loc[~means["uses_source"], "label"])
    handles = [
        Line2D([], [], color=look.colour, marker=look.marker, ls="--" if label in flat else "-")
        for label, look in looks.items()
    ]
    note = _interval_note(means) + (f" {flat_note}" if flat else "")
    style.legend(figure, handles, [look.name for look in looks.values()], note)
    return figure


@style.theme()
def bars(
    runs: pd.DataFrame,
    y: str = "accuracy",
    ylabel: str = "Accuracy (%)",
    bounds: tuple[float, float] = PERCENT,
) -> Figure:
    """One bar per method and level in each panel. A target-only method has a single grey bar."""
    means, looks = _means(runs, y), style.looks(runs)
    levels = means.loc[means["uses_source"], "level"].unique()
    fills: dict[str, dict[str, Any]] = {
        level: {
            "facecolor": style.PALETTE[i % len(style.PALETTE)],
            "hatch": HATCHES[i % len(HATCHES)],
        }
        for i, level in enumerate(levels)
    }
    grey: dict[str, Any] = {"facecolor": "#999999", "hatch": ""}
    most_bars = means.groupby("panel")["uses_source"].sum().max()
    height = 1.2 + 0.12 * most_bars + 0.2 * len(looks)
    count = means["panel"].nunique()
    figure, axes = style.panels(count, 2 if count == 4 else 3, (6.8 if count == 1 else 5.2, height))
    for ax, (panel, rows) in zip(axes, means.groupby("panel", sort=False), strict=True):
        position, ticks = 0.0, {}
        for label in rows["label"].unique():
            own = rows[rows["label"] == label]
            own = own if own["uses_source"].all() else own.head(1)
            ticks[position + (len(own) - 1) / 2] = style.wrap(looks[label].name, 26)
            for row in own.itertuples():
                fill = fills[row.level] if row.uses_source else grey
                ax.barh(position, row.mean, height=1, edgecolor="white", **fill)
                ax.plot([row.low, row.high], [position] * 2, color="black", linewidth=1)
                beside = ax.get_yaxis_transform()
                ax.text(1.01, position, f"{row.mean:.1f}", transform=beside, va="center", size=8)
                position += 1
            position += 0.7
        ax.set_yticks(list(ticks), list(ticks.values()))
        ax.set(title=style.wrap(panel, 42), xlabel=ylabel, ylabel="Method")
        ax.set(xlim=bounds, ylim=(position - 0.8, -0.9))
        ax.grid(False, axis="y")

    entries = list(fills.items()) + ([] if means["uses_source"].all() else [(NO_SOURCE, grey)])
    handles = [Patch(edgecolor="white", **fill) for _, fill in entries]
    style.legend(figure, handles, [name for name, _ in entries], _interval_note(means))
    return figure


def _means(runs: pd.DataFrame, y: str) -> pd.DataFrame:
    style.require_rows(runs)
    runs = runs.astype({"level": str, "uses_source": bool})
    return intervals(runs, ["panel", "level", "label", "uses_source"], y)


def _interval_note(means: pd.DataFrame) -> str:
    fewest, most = means["trials"].min(), means["trials"].max()
    if most < 2:
        return "One trial, so no intervals."
    trials = most if fewest == most else f"{fewest} to {most}"
    return f"Means of {trials} trials, with {CONFIDENCE:.0%} t intervals."


def _draw_curves(ax: Axes, means: pd.DataFrame, looks: dict[str, style.Look]) -> None:
    levels = list(means["level"].unique())
    span = max(len(levels) - 1, 1)
    moving = means[means["uses_source"]]
    flat = means[~means["uses_source"]].drop_duplicates("label")

    # Methods stand slightly apart at each level, and flat lines end in the right margin, so that
    # no interval hides another.
    gap = min(0.012 * span, 0.5 / len(looks))
    order = pd.factorize(moving["label"])[0]
    offsets = gap * (order - order.max(initial=0) / 2)
    moving = moving.assign(x=pd.Index(levels).get_indexer(moving["level"]) + offsets)
    flat = flat.assign(x=len(levels) - 1 + span * (0.1 + 0.035 * np.arange(len(flat))))
    left = -0.08 * span

    points = pd.concat([flat, moving])
    colours = {label: look.colour for label, look in looks.items()}
    shades = [colours[label] for label in points["label"]]
    ax.hlines(flat["mean"], left, flat["x"], shades[: len(flat)], "--", lw=1)
    ax.vlines(points["x"], points["low"], points["high"], shades, linewidth=1, alpha=0.7)
    sns.lineplot(
        points,
        x="x",
        y="mean",
        hue="label",
        style="label",
        palette=colours,
        markers={label: look.marker for label, look in looks.items()},
        dashes=False,
        estimator=None,
        markersize=5.5,
        markeredgewidth=0,
        legend=False,
        ax=ax,
    )

    stride = ceil(len(levels) / MOST_TICKS)
    names = [style.wrap(level, 30) for level in levels[::stride]]
    crowded = max(map(len, names)) * len(names) > 36
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(0, len(levels), stride), names, **(slant if crowded else {}))
    ax.set_xlim(left, len(levels) - 1 + span * (0.1 + 0.035 * len(flat)))
    ax.grid(False, axis="x")
    sns.despine(ax=ax)
