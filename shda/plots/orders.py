"""The orders in which the permutation studies relabel the source's classes."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from shda.plots import style

MOST_ANNOTATED = 20


@style.theme()
def draw(orders: pd.DataFrame) -> Figure:
    """One grid per class count: a row for each order, holding the index given to each class."""
    style.require_rows(orders)
    figure, axes = style.panels(orders["classes"].nunique(), 3, (4.2, 3.8))
    for ax, (count, rows) in zip(axes, orders.groupby("classes", sort=False), strict=True):
        grid = rows.pivot(index="order", columns="class", values="assigned")
        annotated = count <= MOST_ANNOTATED
        sns.heatmap(
            grid,
            ax=ax,
            cmap="cividis",
            annot=annotated,
            fmt=".0f",
            annot_kws={"size": min(9, 110 / count)},
            linewidths=0.5 if annotated else 0,
            cbar=not annotated,
            cbar_kws={"label": "Assigned index"},
        )
        ax.set(title=f"Index assigned to each of {count} classes")
        ax.set(xlabel="Source class", ylabel="Order")
        ax.tick_params(rotation=0)
    return figure
