"""What all figures share: their settings and theme, the handling of text, and saving."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, Transform

from shda.core.files import atomic_path
from shda.errors import InputError
from shda.plots.fonts import choose_fonts, small_font
from shda.plots.wording import wrap

DPI = 200
TEXT_WIDTH = 7.0
"""The inches across both columns of a journal's page."""
SMALL = 0.9
"""The size of ticks and notes, as a share of the font size."""
PAD = 0.5
"""The font sizes between a panel and its title or label."""
Options = dict[str, Any]
"""Keyword arguments for matplotlib."""
SAVING: dict[str, Options] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 3}},
}


@dataclass(frozen=True)
class Page:
    width: float | None = None
    font_size: float = 8

    @property
    def em(self) -> float:
        """The font size in inches."""
        return self.font_size / 72


_PAGE = ContextVar("page", default=Page())  # noqa: B039
page = _PAGE.get


@contextmanager
def settings(width: float | None = None, font_size: float | None = None) -> Iterator[None]:
    """Draw figures exactly ``width`` inches wide, with text of ``font_size`` points.

    By default the text has 8 points, and a figure is as wide as its panels need, up to 7 inches.
    """
    chosen = Page(width, Page.font_size if font_size is None else font_size)
    if not (
        1 <= chosen.font_size <= 72
        and 18 * chosen.em <= (TEXT_WIDTH if width is None else width) <= 100
    ):
        raise InputError(
            "A figure's font size is 1 to 72 points, and its width from a quarter of an inch for "
            f"each point to 100 inches, not {chosen.font_size} and {width}."
        )
    token = _PAGE.set(chosen)
    try:
        yield
    finally:
        _PAGE.reset(token)


@contextmanager
def theme() -> Iterator[None]:
    """Apply the shared style, as a context or a decorator."""
    size = page().font_size
    rc = sns.axes_style("whitegrid") | {
        "font.family": small_font(),
        "font.size": size,
        "axes.titlesize": size,
        "axes.titley": 1.0,
        "axes.titlepad": PAD * size,
        "axes.labelpad": PAD * size,
        "axes.linewidth": 0.6,
        "axes.edgecolor": "#B0B0B0",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": "#E8E8E8",
        "grid.linewidth": 0.6,
        "legend.frameon": False,
        "lines.linewidth": 0.9,
        "lines.markersize": 0.45 * size,
        "lines.markeredgewidth": 0,
        "hatch.linewidth": 0.5,
        "pdf.fonttype": 42,
        "svg.hashsalt": "shda",
        "text.parse_math": True,
        "text.usetex": False,
    }
    for axis in "xy":
        rc |= {f"{axis}tick.labelsize": SMALL * size, f"{axis}tick.major.size": 0}
    with mpl.rc_context(rc), warnings.catch_warnings():
        # choose_fonts says so once, where matplotlib would for each letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def drawing(draw: Callable[..., Figure]) -> Callable[..., Figure]:
    """Draw under the theme. Tables without rows mean that every run failed."""

    @wraps(draw)
    def themed(*arguments: Any, **named: Any) -> Figure:
        tables = [one for one in (*arguments, *named.values()) if isinstance(one, pd.DataFrame)]
        with theme():
            if not all(table.empty for table in tables):
                return draw(*arguments, **named)
            figure = Figure((page().width or TEXT_WIDTH / 2, page().em), DPI)
            return add_note(figure, "No run finished, so there is nothing to draw.")

    return themed


def from_top(figure: Figure) -> Transform:
    """Inches from the top left corner, which stays put as strips are added below."""
    return figure.dpi_scale_trans + ScaledTranslation(0, 1, figure.transFigure)  # type: ignore[arg-type]


def extend(figure: Figure, inches: float) -> None:
    """Add a strip to the bottom of the figure."""
    share = figure.get_figheight() / (figure.get_figheight() + inches)
    figure.set_figheight(figure.get_figheight() + inches)
    for ax in figure.axes:
        left, bottom, width, height = ax.get_position(original=True).bounds
        ax.set_position((left, 1 - (1 - bottom) * share, width, height * share))


@theme()
def add_note(figure: Figure, note: str) -> Figure:
    """Write a line under the figure, for what a reader must not miss."""
    if note:
        width, height = figure.get_size_inches()
        lines = wrap(note, width / page().em)
        place: Options = {"ha": "center", "va": "top", "transform": from_top(figure)}
        choose_fonts(
            [figure.text(width / 2, -height, lines, size=SMALL * page().font_size, **place)]
        )
        extend(figure, (1.15 * len(lines.splitlines()) + 0.4) * page().em)
    return figure


@theme()
def save(figure: Figure, paths: Sequence[str | Path]) -> None:
    """Write a file for each path, in its suffix's format. The same figure gives the same bytes."""
    known = figure.canvas.get_supported_filetypes()
    for path in paths:
        suffix = Path(path).suffix.lower()
        if suffix[1:] not in known:
            raise InputError(f"Cannot save {path}: the suffix must be one of {', '.join(known)}.")
        with atomic_path(path) as partial:
            figure.savefig(partial, dpi=DPI, **SAVING.get(suffix, {}))
