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

from shda import registry
from shda.core.files import atomic_path
from shda.errors import InputError
from shda.registry import METHODS, UNIVERSAL_METHODS, VARIANTS, Role

DPI = 130

PALETTE: tuple[str, ...] = (
    registry.BLUE,
    registry.ORANGE,
    registry.GREEN,
    registry.VERMILION,
    registry.SKY,
)
PALETTE += (registry.PINK, registry.INDIGO, registry.WINE, registry.OLIVE, registry.SLATE)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "h", "d")

_LOOKS = {key: method.look for key, method in (METHODS | UNIVERSAL_METHODS | VARIANTS).items()}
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
        choices = [own] if (own := _LOOKS.get(run.method)) else []
        choices += _SPARE_LOOKS[start:] + _SPARE_LOOKS[:start]
        taken = {(look.colour, look.marker) for look in found.values()}
        colour, marker = next((choice for choice in choices if choice not in taken), choices[0])
        name = f"{run.label} (ours)" if run.role == Role.OURS else run.label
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
def save(figure: Figure, paths: Sequence[str | Path]) -> None:
    """Write a file for each path, in its suffix's format. The same figure gives the same bytes."""
    for path in paths:
        undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}.get(Path(path).suffix)
        with atomic_path(path) as partial:
            figure.savefig(partial, dpi=DPI, metadata=undated)
        # The layout is the slow part, and the next file can keep the one just found.
        figure.set_layout_engine(None)
