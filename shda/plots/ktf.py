"""What happens inside KTF: losses against gain, embeddings, and the alignment of class means."""

from itertools import product
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from shda.analysis.correlation import ACROSS_DOMAINS, ACROSS_STEPS, LOSSES, views, with_ratio
from shda.analysis.statistics import CONFIDENCE, intervals
from shda.plots import style

LOSS_NAMES = {"L_s": "Source loss Lₛ", "L_st": "Domain divergence Lₛₜ"}
MOST_CLASS_NAMES = 20
MOST_TICKS = 12
GROUPS: dict[str, dict[str, Any]] = {
    "source": {"marker": "+", "s": 14, "linewidths": 0.6, "alpha": 0.6},
    "unlabelled": {"marker": "o", "s": 7, "linewidths": 0, "alpha": 0.8},
    "labelled": {"marker": "^", "s": 34, "linewidths": 0.6, "edgecolors": "black"},
}
GROUP_NAMES = {
    "source": "Source noise",
    "unlabelled": "Unlabelled target",
    "labelled": "Labelled target",
}


@style.theme()
def correlation(traces: pd.DataFrame, spearman: pd.DataFrame) -> Figure:
    """A row per target: P_r against each loss across steps (the paper's view), then domains."""
    style.require_rows(traces)
    coefficients = spearman.set_index(["target", "view", "loss"])
    figure, axes = style.panels(4 * traces["target"].nunique(), 4, (3.3, 3.1), extra=(0, 0.9))
    scales = {
        ACROSS_STEPS: ("step", "viridis", "Training step (means over noise domains)"),
        ACROSS_DOMAINS: ("delta", "cividis", "Noise scale δ (last step of each domain)"),
    }
    colours = {
        view: ScalarMappable(Normalize(traces[column].min(), traces[column].max()), cmap)
        for view, (column, cmap, _) in scales.items()
    }
    free = iter(axes)
    for target, rows in traces.groupby("target", sort=False):
        bounds = intervals(with_ratio(rows), ["step"], "ratio").sort_values("step")
        for (view, points), loss in product(views(rows).items(), LOSSES):
            ax = next(free)
            if view == ACROSS_STEPS:
                ax.vlines(points[loss], bounds["low"], bounds["high"], color="#BBBBBB", lw=0.8)
            hue, palette, _ = scales[view]
            shade = {"hue": hue, "palette": palette, "hue_norm": colours[view].norm}
            dots = {"s": 18, "linewidth": 0, "zorder": 3, "legend": False}
            sns.scatterplot(points, x=loss, y="ratio", ax=ax, **shade, **dots)
            ax.axhline(1, color="#555555", linestyle="--", linewidth=0.8)
            title = f"{style.wrap(target, 34)}\n{_rho(coefficients.loc[target, view, loss], view)}"
            ax.set_title(title, fontsize=9)
            ax.set(xlabel=LOSS_NAMES[loss], ylabel="Pᵣ (KTF / NNt accuracy)")
            ax.xaxis.set_major_locator(MaxNLocator(4))
    for half, (view, (_, _, label)) in enumerate(scales.items()):
        own = [ax for index, ax in enumerate(axes) if index % 4 // 2 == half]
        figure.colorbar(colours[view], ax=own, location="bottom", label=label, aspect=45, pad=0.03)
    figure.suptitle(
        f"Spearman's ρ. Grey bars and brackets are {CONFIDENCE:.0%} intervals over noise domains. "
        "Above the dashed line, KTF beats NNt.",
        fontsize=10,
    )
    return figure


@style.theme()
def embeddings(embeddings: pd.DataFrame) -> Figure:
    """The t-SNE map of each target (rows) at each step (columns), coloured by class."""
    figure, cells = _by_target_and_step(embeddings, (3.1, 3.1), extra=(1.6, 0))
    for ax, rows, is_last in cells:
        classes = _classes(embeddings.loc[embeddings["target"] == rows["target"].iloc[0], "class"])
        many = len(classes) > len(style.PALETTE)
        colours = sns.color_palette("cividis" if many else style.PALETTE, len(classes))
        palette = dict(zip(classes, colours, strict=True))
        for group, look in GROUPS.items():
            points = rows[rows["group"] == group]
            shades = np.array([palette[name] for name in points["class"]]).reshape(-1, 3)
            ax.scatter(points["x"], points["y"], c=shades, rasterized=True, **look)
        # Colours alone cannot tell ten classes apart for every reader, so clusters are numbered.
        if len(classes) <= MOST_CLASS_NAMES:
            short = all(len(name) <= 2 for name in classes)
            numbers = {name: name if short else str(i) for i, name in enumerate(classes, 1)}
            source = rows[rows["group"] == "source"].groupby("class")[["x", "y"]].median()
            box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.8, "lw": 0}
            for name, (x, y) in source.iterrows():
                ax.text(x, y, numbers[name], ha="center", va="center", size=7, bbox=box)
            if is_last:
                ax.legend(
                    [Line2D([], [], color=colour, marker="s", ls="") for colour in colours],
                    classes if short else [style.wrap(f"{numbers[c]}: {c}", 22) for c in classes],
                    title="Class",
                    loc="center left",
                    bbox_to_anchor=(1, 0.5),
                    fontsize=8,
                    ncols=ceil(len(classes) / 12),
                )
        ax.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    handles = [
        Line2D([], [], color="#555555", marker=str(look["marker"]), ls="", markeredgewidth=1)
        for look in GROUPS.values()
    ]
    style.legend(figure, handles, list(GROUP_NAMES.values()), "Numbers mark the source's classes.")
    return figure


@style.theme()
def alignment(alignment: pd.DataFrame) -> Figure:
    """Cosines between the class means of source and target, per target (rows) and step."""
    figure, cells = _by_target_and_step(alignment, (3.2, 3.2), extra=(0.9, 0))
    colours = ScalarMappable(Normalize(-1, 1), sns.color_palette("vlag", as_cmap=True))
    for ax, rows, _ in cells:
        classes = _classes(rows["source_class"])
        grid = rows.pivot(index="source_class", columns="target_class", values="cosine")
        grid = grid.reindex(index=classes, columns=classes)
        # seaborn's heatmap would redraw the whole figure for every panel.
        ax.pcolormesh(grid, cmap=colours.get_cmap(), vmin=-1, vmax=1)
        stride = ceil(len(classes) / MOST_TICKS)
        names = [style.wrap(name, 18) for name in classes[::stride]]
        ticks = np.arange(0, len(classes), stride) + 0.5
        ax.set_xticks(ticks, names, size=8, rotation=90 if max(map(len, names)) > 2 else 0)
        ax.set_yticks(ticks, names, size=8)
        ax.set(xlabel="Target class", ylabel="Source class", ylim=(len(classes), 0))
        ax.set_title(f"{ax.get_title()}\nmean of diagonal {np.nanmean(np.diag(grid)):z.2f}", size=9)
        ax.grid(False)
    figure.colorbar(colours, ax=figure.axes, label="Cosine between class means", pad=0.015)
    return figure


def _rho(coefficient: pd.Series, view: str) -> str:
    if np.isnan(coefficient["rho"]):
        return f"{view}: ρ undefined"
    text = f"{view}: ρ = {coefficient['rho']:z.2f}"
    if np.isnan(coefficient["low"]):
        return text
    return f"{text} [{coefficient['low']:z.2f}, {coefficient['high']:z.2f}]"


def _classes(names: pd.Series) -> list[str]:
    """Class names in alphabetical order, but with 2 before 10."""
    return sorted(names.unique(), key=lambda name: str(name).zfill(20 * str(name).isdigit()))


def _by_target_and_step(
    table: pd.DataFrame, size: tuple[float, float], extra: tuple[float, float]
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame, bool]]]:
    """Lay out titled panels. Each comes with its rows, and whether it ends its target's row."""
    style.require_rows(table)
    targets, steps = table["target"].unique(), sorted(table["step"].unique())
    figure, axes = style.panels(len(targets) * len(steps), len(steps), size, extra)
    cells = []
    for ax, (target, step) in zip(axes, product(targets, steps), strict=True):
        rows = table[(table["target"] == target) & (table["step"] == step)]
        ax.set_title(style.wrap(f"{target}, step {step}", 34))
        if rows.empty:
            ax.set_visible(False)
        else:
            cells.append((ax, rows, step == steps[-1]))
    return figure, cells
