"""Means and intervals by level, with a curve for each method: the drawing behind most figures."""

from collections.abc import Sequence
from math import ceil, inf
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from shda.analysis.statistics import CONFIDENCE, intervals
from shda.analysis.text import span
from shda.plots.layout import Sheet
from shda.plots.looks import Look, looks, remarks
from shda.plots.style import SMALL
from shda.plots.wording import length, wrap

PERCENT = (0.0, 100.0)
ACCURACY = "Accuracy (%)"
NO_SOURCE = "Dashed: uses no source."
PANEL = ["panel", "title", "xlabel", "ylabel"]
HEIGHT = 13
MOST_NUMBERS = 12


def draw(
    table: pd.DataFrame,
    y: str = "accuracy",
    bounds: tuple[float, float] = PERCENT,
    dashed: str = NO_SOURCE,
    *,
    flat: bool = True,
    joined: bool = True,
    logarithmic: bool = False,
    columns: int | None = None,
    ratios: Sequence[float] | None = None,
) -> Figure:
    """Draw a marked table that also has the columns ``xlabel``, ``ylabel`` and perhaps ``title``.

    A method that uses no source is ``dashed``, and ``flat`` unless its score depends on the level.
    ``bounds`` is the range that ``y`` can take, at which the view of an interval ends.
    """
    table = table.astype({"level": str}).assign(title=table.get("title", table["panel"]))
    styles = looks(table)
    means = intervals(table, [*PANEL, "level", "label"], y)
    panels = dict(list(means.groupby(PANEL, sort=False)))
    marks = means.groupby(PANEL)["level"].nunique().max() * len(styles)
    narrowest = 13 if ratios else 19 if marks <= 50 else 28
    sheet = Sheet(len(panels), narrowest, 31.5 if marks <= 50 else 63, columns, ratios)
    levels = {}
    for ax, ((_, title, xlabel, ylabel), rows) in zip(sheet.axes, panels.items(), strict=True):
        levels[ax] = list(rows["level"].unique())
        x = _positions(levels[ax], logarithmic)
        _draw_panel(ax, rows, dict(zip(levels[ax], x, strict=True)), styles, flat, joined)
        _name_levels(ax, levels[ax], x, sheet.room(ax))
        bottom, top = ax.get_ylim()
        slack = 0.03 * (min(top, bounds[1]) - max(bottom, bounds[0]))
        ax.set_ylim(max(bottom, bounds[0] - slack), min(top, bounds[1] + slack))
        if not joined:
            ax.vlines(x[1:] - 0.5, 0, 1, "#E8E8E8", lw=0.6, transform=ax.get_xaxis_transform())
        sheet.name(ax, [title], xlabel, ylabel)
    for ax in sheet.axes:
        under = sheet.below(ax)
        if under and levels[under] == levels[ax] and max(map(len, levels[ax])) > 8:
            ax.tick_params(labelbottom=False)

    has_dashes = any(look.dashed for look in styles.values())
    sheet.arrange(HEIGHT, interval_note(means), dashed if has_dashes else "", remarks(table))
    legend(sheet, list(styles.values()), joined)
    return sheet.figure


def interval_note(means: pd.DataFrame) -> str:
    trials = means.loc[means["trials"] > 0, "trials"]
    if not (trials > 1).any():
        return "One trial, so no intervals." if len(trials) else ""
    return f"Means of {span(trials, 'trial')}, with {CONFIDENCE:.0%} t intervals."


def legend(sheet: Sheet, styles: list[Look], joined: bool = True) -> None:
    entries = [(Line2D([], [], **look.line(joined)), look.name) for look in styles]
    sheet.legend(entries, bold=[look.name for look in styles if look.is_users])


def say_undefined(ax: Axes) -> None:
    ax.set_yticks([])
    ax.text(0.5, 0.5, "No score", ha="center", va="center", transform=ax.transAxes)


def _positions(levels: list[str], logarithmic: bool) -> np.ndarray:
    """Where the levels stand, from 0 to one less than their number."""
    if logarithmic and len(levels) > 1:
        logs = np.log(np.array(levels, float))
        return (logs - logs.min()) / np.ptp(logs) * (len(levels) - 1)
    return np.arange(len(levels), dtype=float)


def _draw_panel(
    ax: Axes,
    means: pd.DataFrame,
    at: dict[str, float],
    styles: dict[str, Look],
    flat: bool,
    joined: bool,
) -> None:
    labels = means["label"].to_numpy()
    present = [label for label in styles if label in labels]
    still = [label for label in present if flat and styles[label].dashed]
    moving = [label for label in present if label not in still]
    x = means["level"].map(at).to_numpy(float)
    mean, low, high = means[["mean", "low", "high"]].to_numpy(float).T

    # Methods stand slightly apart at each level, and flat lines end in the right margin, so that
    # no interval hides another.
    last, width = len(at) - 1, max(len(at) - 1, 1)
    gap = min(0.015 * width, 0.6 / len(present)) if joined and last else 0.7 / len(present)
    margin = 0.04 * width + gap * len(moving) / 2
    spans = []
    for label in still + moving:
        rows, line = np.flatnonzero(labels == label), styles[label].line(joined)
        if label in still:
            rows = rows[:1]
            own = np.array([last + margin + 0.035 * width * (0.5 + still.index(label))])
            ax.plot([-margin, *own], [*mean[rows]] * 2, markevery=[1], **line)
        else:
            rows = rows[np.argsort(x[rows])]
            own = x[rows] + gap * (moving.index(label) - (len(moving) - 1) / 2)
            ax.plot(own, mean[rows], **line)
        spans += [
            (one, low[row], high[row], line["color"]) for one, row in zip(own, rows, strict=True)
        ]
    if spans := [one for one in spans if np.isfinite(one[1])]:
        x, low, high, colours = map(list, zip(*spans, strict=True))
        ax.vlines(x, low, high, colours, linewidth=0.6, alpha=0.6, zorder=1.8)
    ax.set_xlim(-margin, last + margin + 0.035 * width * (len(still) + 0.3 * bool(still)))
    ax.grid(False, axis="x")
    if np.isnan(mean).all():
        say_undefined(ax)


def _name_levels(ax: Axes, levels: list[str], x: np.ndarray, room: float) -> None:
    """Write the levels upright, in up to two lines, or else slanted. Many numbers are thinned."""
    left, right = ax.get_xlim()
    # The distance between two levels, in the size of their letters.
    step = room * min(1, min(np.diff(np.sort(x)), default=inf) / (right - left)) / SMALL
    longest, stride = max(map(length, levels)), 1
    if len(levels) > MOST_NUMBERS and pd.to_numeric(pd.Series(levels), "coerce").notna().all():
        stride = next((n for n in (1, 2, 5, 10, 20) if n * step > longest + 0.6), len(levels) - 1)
    space = stride * step - 0.6
    names = [wrap(level, space) for level in levels[::stride]]
    word = max(length(word) for level in levels for word in level.split(" "))
    if word <= space and max(name.count("\n") for name in names) < 2:
        ax.set_xticks(x[::stride], names)
        return
    stride = ceil(1.1 / step)
    lines = min(2, int(step / 1.7))
    names = [wrap(level, 19 if lines > 1 else 1000) for level in levels[::stride]]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    is_tight = lines == 0 or room < min(longest, 19)
    ax.set_xticks(x[::stride], names, **({"rotation": 90} if is_tight else slant))
