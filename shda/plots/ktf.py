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

from shda.analysis.correlation import ACROSS_DOMAINS, ACROSS_STEPS, LOSSES, views, with_ratio
from shda.analysis.statistics import CONFIDENCE, intervals
from shda.plots import style
from shda.plots.layout import Sheet, frame
from shda.plots.looks import PALETTE
from shda.plots.wording import wrap
from shda.registry import SLATE

LOSS_NAMES = {"L_s": "Source loss Lₛ", "L_st": "Divergence Lₛₜ"}
SCALES = {
    ACROSS_STEPS: ("step", "viridis", "Training step"),
    ACROSS_DOMAINS: ("delta", "cividis", "Noise scale δ"),
}
MOST_CLASS_NAMES = 20
MOST_TICKS = 10
GROUPS: dict[str, tuple[str, dict[str, Any]]] = {
    "source": ("Source noise", {"marker": "+", "ms": 3, "mew": 0.4, "alpha": 0.6}),
    "unlabelled": ("Unlabelled target", {"marker": "o", "ms": 1.8, "alpha": 0.8}),
    "labelled": (
        "Labelled target",
        {"marker": "^", "ms": 4, "mew": 0.4, "mec": "black", "zorder": 2.5},
    ),
}


@style.drawing
def correlation(traces: pd.DataFrame, spearman: pd.DataFrame) -> Figure:
    """A row per target: P_r against each loss across steps (the paper's view), then domains."""
    coefficients = spearman.set_index(["target", "view", "loss"])
    sheet = Sheet(4 * traces["target"].nunique(), 14, 20, columns=4)
    colours = {
        label: ScalarMappable(Normalize(traces[column].min(), traces[column].max()), cmap)
        for column, cmap, label in SCALES.values()
    }
    free = iter(sheet.axes)
    for target, rows in traces.groupby("target", sort=False):
        bounds = intervals(with_ratio(rows), ["step"], "ratio").sort_values("step")
        for (view, points), loss in product(views(rows).items(), LOSSES):
            ax = next(free)
            if view == ACROSS_STEPS:
                ax.vlines(points[loss], bounds["low"], bounds["high"], color="#BBBBBB", lw=0.5)
            column, _, label = SCALES[view]
            shades = colours[label].to_rgba(points[column].to_numpy())
            ax.scatter(points[loss], points["ratio"], 7, shades, linewidths=0, zorder=3)
            ax.axhline(1, color=SLATE, linestyle="--", linewidth=0.6)
            ax.locator_params(axis="x", nbins=3)
            rho = _rho(coefficients.loc[target, view, loss])
            sheet.name(ax, [target, view, rho], LOSS_NAMES[loss], "Pᵣ (KTF / NNt)")
    sheet.arrange(
        11,
        "Across steps, a point is the mean over noise domains. Across domains, it is one domain's "
        f"mean over the last third of training. ρ is Spearman's. Grey bars and brackets are "
        f"{CONFIDENCE:.0%} intervals over noise domains. Above the dashed line, KTF beats NNt.",
    )
    sheet.colour_bars(colours)
    return sheet.figure


@style.drawing
def embeddings(embeddings: pd.DataFrame) -> Figure:
    """The t-SNE map of each target (rows) at each step (columns), coloured by class."""
    sheet, cells = _by_target_and_step(embeddings)
    keys = {}
    for ax, target, step, rows in cells:
        classes = _classes(embeddings.loc[embeddings["target"] == target, "class"])
        many = len(classes) > len(PALETTE)
        colours = sns.color_palette("turbo" if many else PALETTE, len(classes))
        points = rows[["x", "y"]].to_numpy()
        for (group, name), own in rows.groupby(["group", "class"]).indices.items():
            ax.plot(*points[own].T, ls="", color=colours[classes.index(name)], **GROUPS[group][1])
        # Colours alone cannot tell ten classes apart for every reader, so clusters are numbered.
        if len(classes) <= MOST_CLASS_NAMES:
            numbers, keys[target] = _numbered(target, classes)
            source = rows[rows["group"] == "source"].groupby("class")[["x", "y"]].median()
            box = {"boxstyle": "round,pad=0.1", "facecolor": "white", "alpha": 0.8, "lw": 0}
            look: style.Options = {
                "size": 0.8 * style.page().font_size,
                "bbox": box,
                "in_layout": False,
            }
            for name, x, y in source.itertuples():
                ax.annotate(
                    numbers[classes.index(name)], (x, y), (3, 3), textcoords="offset points", **look
                )
        frame(ax)
        sheet.name(ax, [target, f"step {step}"])
    sheet.arrange(None, "Colours are classes, and numbers mark the source's.", *keys.values())
    marks: list[tuple[str, style.Options]] = [
        (name, look | {"ms": 4, "alpha": 1}) for name, look in GROUPS.values()
    ]
    sheet.legend([(Line2D([], [], color=SLATE, ls="", **look), name) for name, look in marks])
    return sheet.figure


@style.drawing
def alignment(alignment: pd.DataFrame) -> Figure:
    """Cosines between the class means of source (x) and target (y), per target and step."""
    sheet, cells = _by_target_and_step(alignment)
    colours = ScalarMappable(Normalize(-1, 1), sns.color_palette("vlag", as_cmap=True))
    keys = {}
    for ax, target, step, rows in cells:
        classes = _classes(rows["source_class"])
        grid = rows.pivot(index="target_class", columns="source_class", values="cosine")
        grid = grid.reindex(index=classes, columns=classes)
        ax.pcolormesh(grid, cmap=colours.get_cmap(), vmin=-1, vmax=1)
        numbers, keys[target] = _numbered(target, classes)
        stride = ceil(len(classes) / MOST_TICKS)
        ticks = np.arange(0, len(classes), stride) + 0.5
        ax.set_xticks(ticks, numbers[::stride])
        ax.set_yticks([])
        if sheet.beside(ax) is None:
            ax.set_yticks(ticks, numbers[::stride])
        ax.invert_yaxis()
        ax.grid(False)
        diagonal = f"step {step}: {_signed(np.nanmean(np.diag(grid)))}"
        sheet.name(ax, [target, diagonal], "Source class", "Target class")
    sheet.arrange(None, "After each step stands the mean of the diagonal.", *keys.values())
    sheet.colour_bars({"Cosine between class means": colours})
    return sheet.figure


def _rho(coefficient: pd.Series) -> str:
    rho, low, high = coefficient[["rho", "low", "high"]]
    interval = "" if np.isnan(low) else f" [{_signed(low)},\N{NO-BREAK SPACE}{_signed(high)}]"
    return "ρ undefined" if np.isnan(rho) else f"ρ = {_signed(rho)}{interval}"


def _signed(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _classes(names: pd.Series) -> list[str]:
    """Class names in alphabetical order, but with 2 before 10."""
    return sorted(names.unique(), key=lambda name: str(name).zfill(20 * str(name).isdigit()))


def _numbered(target: str, classes: list[str]) -> tuple[list[str], str]:
    """Short marks for the classes and, unless they are the names, their key for the caption."""
    if all(len(str(name)) <= 2 for name in classes):
        return list(map(wrap, classes)), ""
    key = ", ".join(f"{number} {name}" for number, name in enumerate(classes, 1))
    return [str(number + 1) for number in range(len(classes))], f"Classes of {target}: {key}."


def _by_target_and_step(
    table: pd.DataFrame,
) -> tuple[Sheet, list[tuple[Axes, str, int, pd.DataFrame]]]:
    """Lay out a row of panels for each target, with a panel for each step."""
    cells = [
        (target, step, rows)
        for target, own in table.groupby("target", sort=False)
        for step, rows in own.groupby("step")
    ]
    steps = table["step"].nunique()
    sheet = Sheet(len(cells), 13, 20, steps if steps <= 4 else None)
    return sheet, [(ax, *cell) for ax, cell in zip(sheet.axes, cells, strict=True)]
