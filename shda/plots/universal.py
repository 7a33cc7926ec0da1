"""The figures of the universal experiments."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from shda.plots import accuracy, style
from shda.registry import BLUE, ORANGE

SCORES = {"accuracy": "Accuracy (%)", "h_score": "H-score (%)", "auroc": "AUROC (%)"}
RISKS = {"accuracy": "100 − accuracy", "common_accuracy": "100 − common-class accuracy"}
GROUP_COLOURS = {"common": BLUE, "private": ORANGE}


def _by_metric(runs: pd.DataFrame, metrics: dict[str, str]) -> pd.DataFrame:
    """Give each metric a panel. Where it is undefined, its curve has a gap."""
    return pd.concat(
        [
            runs.assign(panel=runs["panel"] + f": {title}", value=runs[metric])
            for metric, title in metrics.items()
        ],
        ignore_index=True,
    )


def _label_axes(figure: Figure, xlabels: list[str], ylabels: list[str]) -> Figure:
    for ax, xlabel, ylabel in zip(figure.axes, xlabels, ylabels, strict=False):
        ax.xaxis.label.set_text(xlabel)
        ax.yaxis.label.set_text(ylabel)
    return figure


def tasks(runs: pd.DataFrame) -> Figure:
    """The three headline metrics on each task of each benchmark."""
    panels = [_by_metric(own, SCORES) for _, own in runs.groupby("panel", sort=False)]
    figure = accuracy.curves(pd.concat(panels), "Task", "value")
    return _label_axes(figure, ["Task"] * 3 * len(panels), [*SCORES.values()] * len(panels))


def sweeps(*tables: pd.DataFrame, risks: bool, axes: dict[str, list[str]] | None = None) -> Figure:
    """A row of panels for each sweep over split sizes: two scores, or two risks."""
    metrics = RISKS if risks else {key: SCORES[key] for key in ("accuracy", "h_score")}
    letters, names = zip(
        *((axes or {}).get(t["study"].iloc[0], ["a", "Classes"]) for t in tables), strict=True
    )
    long = pd.concat(
        [
            _by_metric(table.assign(panel=f"({letter}) " + table["panel"]), metrics)
            for letter, table in zip(letters, tables, strict=False)
        ]
    )
    figure = accuracy.curves(long.assign(value=100 - long["value"]) if risks else long, "", "value")
    return _label_axes(
        figure, [n for n in names for _ in metrics], [*metrics.values()] * len(names)
    )


def gains(recalls: pd.DataFrame) -> Figure:
    """Each method's recall per class, less the source-only classifier's."""
    ylabel = "Recall gain over source-only (points)"
    figure = accuracy.curves(recalls, "Class", "gain", ylabel, (-100, 100))
    for line in figure.axes[0].lines:
        line.set_linestyle("none")
    figure.axes[0].axhline(0, color="black", linewidth=0.8, zorder=1)
    return figure


def thresholds(table: pd.DataFrame) -> Figure:
    metrics = {key: SCORES[key] for key in ("accuracy", "h_score")}
    long = _by_metric(table.assign(uses_source=table["swept"]), metrics)
    figure = accuracy.curves(long, "", "value", flat_note="Dashed: keeps its own rejection rule.")
    return _label_axes(figure, ["SUAN's threshold"] * 2, list(metrics.values()))


@style.theme()
def embeddings(table: pd.DataFrame) -> Figure:
    classes = list(table["class"].unique())
    colours = {name: style.PALETTE[i % len(style.PALETTE)] for i, name in enumerate(classes)}
    markers = {name: style.MARKERS[i % len(style.MARKERS)] for i, name in enumerate(classes)}
    figure, axes = style.panels(table["label"].nunique(), 2, (4.4, 4.2))
    for ax, (label, rows) in zip(axes, table.groupby("label", sort=False), strict=True):
        looks = {"palette": colours, "markers": markers, "legend": False, "linewidth": 0}
        sns.scatterplot(rows, x="x", y="y", hue="class", style="class", ax=ax, **looks)
        title = f"{label}, {rows['panel'].iloc[0]}: silhouette {rows['silhouette'].iloc[0]:.2f}"
        ax.set(title=style.wrap(title, 48), xlabel="t-SNE 1", ylabel="t-SNE 2")
        ax.set(xticks=[], yticks=[])
    if len(classes) <= 30:
        handles = [Line2D([], [], color=colours[c], marker=markers[c], ls="") for c in classes]
        style.legend(figure, handles, classes, "Target rows of the common classes")
    return figure


@style.theme()
def weights(table: pd.DataFrame) -> Figure:
    groups = table.groupby(["label", "domain"], sort=False)
    figure, axes = style.panels(groups.ngroups, 2, (4.4, 2.9))
    for ax, ((label, domain), rows) in zip(axes, groups, strict=True):
        sns.histplot(
            rows,
            x="weight",
            hue="group",
            palette=GROUP_COLOURS,
            stat="density",
            common_norm=False,
            bins=30,
            element="step",
            legend=False,
            ax=ax,
        )
        auroc = rows["auroc"].mean()
        title = f"{label}, {domain}: AUROC " + ("undefined" if pd.isna(auroc) else f"{auroc:.1f}")
        ax.set(title=title, xlabel=f"Raw {domain} weight", ylabel="Density")
    handles = [Patch(color=colour, alpha=0.6) for colour in GROUP_COLOURS.values()]
    style.legend(figure, handles, ["Common classes", "Private classes"], "Rows of all seeds")
    return figure
