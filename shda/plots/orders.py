"""The orders in which the permutation studies relabel the source's classes."""

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from shda.plots import style
from shda.plots.layout import Sheet

MOST_ANNOTATED = 14


@style.drawing
def draw(orders: pd.DataFrame) -> Figure:
    """One grid per class count: a row for each order, holding the index given to each class."""
    sheet = Sheet(orders["classes"].nunique(), 20, 26)
    for ax, (count, rows) in zip(sheet.axes, orders.groupby("classes"), strict=True):
        grid = rows.pivot(index="order", columns="class", values="assigned")
        edges = [np.arange(size + 1) + 0.5 for size in grid.shape[::-1]]
        ax.pcolormesh(*edges, grid, cmap="cividis")
        ax.locator_params(nbins=10, integer=True, min_n_ticks=1)
        ax.invert_yaxis()
        ax.grid(False)
        if count <= MOST_ANNOTATED:
            size = style.page().font_size * min(style.SMALL, 0.7 * sheet.room(ax) / count)
            for (y, x), index in np.ndenumerate(grid):
                look: style.Options = {
                    "color": "black" if index > (count + 1) / 2 else "white",
                    "size": size,
                }
                ax.text(
                    x + 1,
                    y + 1,
                    str(index),
                    ha="center",
                    va="center_baseline",
                    in_layout=False,
                    **look,
                )
        sheet.name(ax, [f"{count} classes"], "Source class", "Order")
    sheet.arrange(min(1.5 * orders["order"].max() + 1, 16), "Order 1 is the true one.")
    if orders["classes"].max() > MOST_ANNOTATED:
        sheet.colour_bars(
            {
                "Assigned index, as a share of the classes": ScalarMappable(
                    Normalize(0, 1), "cividis"
                )
            }
        )
    return sheet.figure
