"""The look that all figures share: theme, panels, each method's colour and marker, and saving."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from zlib import crc32

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shda.core.files import atomic_path
from shda.errors import InputError

DPI = 130

# Okabe and Ito's colours, then Tol's muted ones: both are made for colour-blind readers.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PINK, INDIGO, WINE, OLIVE = "#56B4E9", "#CC79A7", "#332288", "#882255", "#999933"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PINK, INDIGO, WINE, OLIVE, "#555555")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "h", "d")

_LOOKS = {
    "svmt": ("#999999", "s"),
    "nnt": ("#555555", "o"),
    "shfa": (SKY, "v"),
    "cdls": (ORANGE, "^"),
    "ddacl": (GREEN, "D"),
    "tnt": (PINK, "<"),
    "stn": (BLUE, "o"),
    "ssan": (VERMILION, "s"),
    "jmea": (INDIGO, "P"),
    "ktf": (WINE, "X"),
    "hocn": (BLUE, "D"),
    "self_training": (OLIVE, ">"),
    "label_spreading": ("#44AA99", "p"),
    "graph_self_training": ("#000000", "H"),
    "source_only": ("#555555", "o"),
    "dann": (SKY, "v"),
    "osbp": (ORANGE, "^"),
    "uan": (GREEN, "D"),
    "suan": (BLUE, "o"),
    "ovanet": (VERMILION, "s"),
    "open_prototypes": ("#000000", "H"),
}
_SPARE_LOOKS = [(colour, marker) for marker in "hd8*" for colour in PALETTE]


@dataclass(frozen=True)
class Look:
    """How a method is named and drawn."""

    name: str
    colour: str
    marker: str


def looks(runs: pd.DataFrame) -> dict[str, Look]:
    """Each label's look, in order of appearance. It follows the method from figure to figure."""
    found: dict[str, Look] = {}
    for run in runs.drop_duplicates("label").itertuples():
        start = crc32(run.method.encode()) % len(_SPARE_LOOKS)
        choices = [_LOOKS[run.method]] if run.method in _LOOKS else []
        choices += _SPARE_LOOKS[start:] + _SPARE_LOOKS[:start]
        taken = {(look.colour, look.marker) for look in found.values()}
        colour, marker = next((choice for choice in choices if choice not in taken), choices[0])
        name = f"{run.label} (ours)" if run.role == "ours" else run.label
        found[run.label] = Look(name, colour, marker)
    return found


@contextmanager
def theme() -> Iterator[None]:
    """Apply the shared style, as a context or a decorator. No text is read as mathematics."""
    settings = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.1),
        "font.sans-serif": ["DejaVu Sans"],
        "grid.color": "#E8E8E8",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,
        "text.usetex": False,
    }
    with mpl.rc_context(settings):
        yield


def require_rows(table: pd.DataFrame) -> None:
    if table.empty:
        raise InputError("The figure's table has no rows, so there is nothing to draw.")


def panels(
    count: int, columns: int, size: tuple[float, float], extra: tuple[float, float] = (0, 0)
) -> tuple[Figure, list[Axes]]:
    """A grid of ``count`` panels of ``size`` inches, with ``extra`` inches for legends."""
    columns = min(count, columns)
    rows = ceil(count / columns)
    figure = Figure(
        figsize=(columns * size[0] + extra[0], rows * size[1] + extra[1]), layout="constrained"
    )
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def wrap(text: object, width: int) -> str:
    return textwrap.fill(str(text), width)


def legend(figure: Figure, handles: Sequence[Artist], names: Sequence[str], title: str) -> None:
    """Put one legend under all panels, in as many columns as fit."""
    names = [wrap(name, 30) for name in names]
    longest = max(len(line) for name in names for line in name.splitlines() or [""])
    most = max(1, int(figure.get_figwidth() / (0.65 + 0.075 * longest)))
    rows = ceil(len(names) / most)
    figure.set_figheight(figure.get_figheight() + 0.2 * rows + 0.3)
    figure.legend(
        handles,
        names,
        loc="outside lower center",
        ncols=ceil(len(names) / rows),
        title=wrap(title, int(14 * figure.get_figwidth())),
        title_fontsize="small",
        handlelength=2.6,
        columnspacing=1.4,
    )


@theme()
def save(figure: Figure, png_path: str | Path, pdf_path: str | Path) -> None:
    """Write both files atomically. The same figure gives the same bytes."""
    with atomic_path(png_path) as png, atomic_path(pdf_path) as pdf:
        figure.savefig(png, format="png", dpi=DPI)
        # The layout is the slow part, and the PDF can keep the one just found.
        figure.set_layout_engine(None)
        figure.savefig(pdf, format="pdf", dpi=200, metadata={"CreationDate": None})
