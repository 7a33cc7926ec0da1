"""Scores by level and method, as curves or bars, with t intervals over trials."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from shda.analysis.statistics import intervals
from shda.plots import levels, style
from shda.plots.fonts import embolden
from shda.plots.layout import Sheet
from shda.plots.levels import ACCURACY, PERCENT
from shda.plots.looks import PALETTE, Look, looks, marked, remarks
from shda.plots.wording import wrap
from shda.registry import GREY

NO_SOURCE = "No source"
HATCHES = ("", "//////", "......", "xxxxxx")
BETWEEN = 0.45
"""The space between two methods, in bars."""


@style.drawing
def curves(
    runs: pd.DataFrame,
    xlabel: str,
    y: str = "accuracy",
    ylabel: str = ACCURACY,
    bounds: tuple[float, float] = PERCENT,
    oracle: bool = False,
) -> Figure:
    """One curve per method in each panel. Target-only methods are flat, dashed lines.

    ``bounds`` is the range that ``y`` can take. ``oracle`` adds SSAN's best epoch.
    """
    table = marked(runs, oracle and y == "accuracy").assign(xlabel=xlabel, ylabel=ylabel)
    return levels.draw(table, y, bounds)


@style.drawing
def bars(
    runs: pd.DataFrame,
    y: str = "accuracy",
    ylabel: str = ACCURACY,
    bounds: tuple[float, float] = PERCENT,
    oracle: bool = False,
) -> Figure:
    """One bar per method and level in each panel. A target-only method has a single grey bar.

    The other arguments are those of :func:`curves`.
    """
    table = marked(runs, oracle and y == "accuracy").astype({"level": str})
    styles = looks(table)
    # Where each panel has a single source, its title names it.
    if (table.groupby("panel")["level"].nunique() == 1).all():
        table = table.assign(level="With the source")
    means = intervals(table, ["panel", "level", "label", "uses_source"], y)
    means = means.assign(level=means["level"].where(means["uses_source"], NO_SOURCE))
    means = means.drop_duplicates(["panel", "level", "label"])
    fills: dict[str, style.Options] = {
        level: {"facecolor": PALETTE[i % len(PALETTE)], "hatch": HATCHES[i % len(HATCHES)]}
        for i, level in enumerate(means.loc[means["uses_source"], "level"].unique())
    }
    if not means["uses_source"].all():
        fills[NO_SOURCE] = {"facecolor": GREY, "hatch": ""}

    # Every panel has a place for every method, so that a row of panels shares their names.
    most = means.groupby(["label", "panel"]).size().groupby("label").max()[list(styles)]
    names = [wrap(look.name, 14) for look in styles.values()]
    slots = np.maximum(most, [name.count("\n") + 1 for name in names]) + BETWEEN
    centres = slots.cumsum() - slots / 2
    panels = dict(list(means.groupby("panel", sort=False)))
    sheet = Sheet(len(panels), 19, 34 if len(panels) == 1 else 31.5)
    for ax, (panel, rows) in zip(sheet.axes, panels.items(), strict=True):
        _draw_bars(ax, rows, centres, fills, styles)
        ax.set(xlim=bounds, ylim=(slots.sum(), 0), yticks=[])
        if sheet.beside(ax) is None:
            ax.set_yticks(centres, names)
            for tick, look in zip(ax.get_yticklabels(), styles.values(), strict=True):
                if look.is_users:
                    embolden(tick)
        ax.grid(False, axis="y")
        ax.locator_params(axis="x", nbins=5 if sheet.room(ax) > 16 else 2)
        sheet.name(ax, [panel], ylabel)
    sheet.arrange(max(1.02 * slots.sum(), 3), levels.interval_note(means), remarks(table))
    sheet.legend([(Patch(edgecolor="white", **fill), name) for name, fill in fills.items()])
    return sheet.figure


def _draw_bars(
    ax: Axes,
    means: pd.DataFrame,
    centres: pd.Series,
    fills: dict[str, style.Options],
    styles: dict[str, Look],
) -> None:
    own = means.groupby("label")["level"]
    at = means["label"].map(centres) + own.cumcount() - (own.transform("size") - 1) / 2
    beside: style.Options = {
        "transform": ax.get_yaxis_transform(),
        "size": 0.85 * style.page().font_size,
    }
    for y, row in zip(at, means.itertuples(), strict=True):
        if row.trials:
            alpha = 0.5 if styles[row.label].is_oracle else 1
            look: style.Options = fills[row.level] | {
                "edgecolor": "white",
                "linewidth": 0.4,
                "alpha": alpha,
            }
            ax.add_artist(Rectangle((0, y - 0.5), row.mean, 1, **look))
            ax.text(1.02, y, f"{row.mean:.1f}", va="center_baseline", **beside)
        else:
            ax.text(0.02, y, "failed", va="center_baseline", **beside)
    ax.hlines(at, means["low"], means["high"], color="black", linewidth=0.7)
