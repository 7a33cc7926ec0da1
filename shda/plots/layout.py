"""A grid of panels at its printed size, with a legend or colour bars under it.

The width is fixed and the height follows, so long labels never squeeze a panel flat. Text is
measured once, where matplotlib's own layout measures it again and again. Lengths are in font sizes.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import MaxNLocator

from shda.plots import style
from shda.plots.fonts import choose_fonts, embolden
from shda.plots.wording import length, wrap

GAP = 0.9
"""Between panels."""
AXIS = 3.6
"""What a y axis takes."""
LINE = 1.2


class Sheet:
    """``count`` panels, each at least ``narrowest`` and by choice ``widest`` wide.

    A row holds ``columns`` panels, or as many as fit. ``ratios`` are the widths within a full row.
    """

    def __init__(
        self,
        count: int,
        narrowest: float,
        widest: float,
        columns: int | None = None,
        ratios: Sequence[float] | None = None,
    ) -> None:
        page = style.page()
        self.em, limit = page.em, (page.width or style.TEXT_WIDTH) / page.em
        most = max(1, int(limit / narrowest))
        if columns is None:
            self.columns = ceil(count / ceil(count / most))
        else:
            self.columns = max(n for n in range(1, min(most, count) + 1) if columns % n == 0)
        shares = np.array(ratios if ratios and len(ratios) == self.columns else [1] * self.columns)
        self.shares = shares / shares.sum()
        self.width = limit if page.width else min(limit, self.columns * widest)
        self.figure = Figure((page.width or self.width * self.em, limit * self.em), style.DPI)
        self.axes = [self._add_axes() for _ in range(count)]
        self._names: dict[Axes, tuple[list[str], str, str]] = {}
        self._renderer = RendererAgg(1, 1, style.DPI)

    def room(self, ax: Axes) -> float:
        """About how wide a panel will be."""
        free = self.width - self.columns * (AXIS + GAP / 2)
        return float(free * self.shares[self.axes.index(ax) % self.columns])

    def below(self, ax: Axes) -> Axes | None:
        index = self.axes.index(ax) + self.columns
        return self.axes[index] if index < len(self.axes) else None

    def beside(self, ax: Axes) -> Axes | None:
        """The panel to the left."""
        index = self.axes.index(ax)
        return self.axes[index - 1] if index % self.columns else None

    def name(self, ax: Axes, title: Sequence[object], xlabel: str = "", ylabel: str = "") -> None:
        """Give a panel the lines of its title, and labels. A neighbour's are not repeated."""
        self._names[ax] = list(map(str, title)), xlabel, ylabel

    def arrange(self, height: float | None, *caption: str) -> Figure:
        """Place the panels, ``height`` high or else square, and set the caption."""
        rows = ceil(len(self.axes) / self.columns)
        margins = np.full((rows, self.columns, 4), GAP / 2)
        for index, ax in enumerate(self.axes):
            margins[divmod(index, self.columns)] += self._measure(ax, height or self.room(ax))
        left, right = margins[..., 0].max(axis=0), margins[..., 2].max(axis=0)
        widths = max(self.width - left.sum() - right.sum(), 1) * self.shares
        for index, ax in enumerate(self.axes):
            row, column = divmod(index, self.columns)
            room = widths[column] + 2 * min(left[column], right[column]) - GAP / 2
            under, over = self._write_across(ax, room)
            margins[row, column, 1] += under
            margins[row, column, 3] = max(margins[row, column, 3], over + GAP / 2)
        bottom, top = margins[..., 1].max(axis=1), margins[..., 3].max(axis=1)
        height = height or widths[0]
        starts = np.cumsum(left + widths + right) - right - widths
        ends = np.cumsum(top + height + bottom) - bottom
        self.figure.set_figheight((ends[-1] + bottom[-1]) * self.em)
        for index, ax in enumerate(self.axes):
            row, column = divmod(index, self.columns)
            self._place(ax, starts[column], ends[row], widths[column], height)
        self.figure.set_label(" ".join(filter(None, caption)))
        return self.figure

    def legend(self, entries: Sequence[tuple[Artist, str]], bold: Sequence[str] = ()) -> None:
        """Put one legend under all panels, in as many columns as fit."""
        handles, names = zip(*entries, strict=True)
        weights = np.where([name in bold for name in names], 1.15, 1)
        shown = [
            wrap(x, (self.width - 4) / weight) for x, weight in zip(names, weights, strict=True)
        ]
        widths = np.array([length(name) for name in shown]) * weights + 3.7
        columns = max(
            n
            for n in range(1, len(names) + 1)
            if n == 1 or sum(part.max() for part in np.array_split(widths, n)) <= self.width
        )
        fewer = ceil(len(names) / ceil(len(names) / columns))
        fits = sum(part.max() for part in np.array_split(widths, fewer)) <= self.width
        legend = Legend(
            self.figure,
            handles,
            shown,
            loc="upper center",
            bbox_to_anchor=(self.width * self.em / 2, -self.figure.get_figheight()),
            bbox_transform=style.from_top(self.figure),
            ncols=fewer if fits else columns,
            borderaxespad=0,
            borderpad=0.2,
            labelspacing=0.3,
            handletextpad=0.5,
            columnspacing=1.1,
        )
        for name, label in zip(names, legend.get_texts(), strict=True):
            if name in bold:
                embolden(label)
        self.figure.legends.append(legend)
        choose_fonts(legend.get_texts())
        inches = legend.get_window_extent(self._renderer).height / style.DPI
        style.extend(self.figure, inches + GAP / 2 * self.em)

    def colour_bars(self, scales: dict[str, ScalarMappable]) -> None:
        """Put labelled colour bars side by side under all panels."""
        room, top = self.width / len(scales), self.figure.get_figheight() / self.em
        labels = [wrap(label, room - 1) for label in scales]
        style.extend(self.figure, (4.4 + LINE * max(x.count("\n") for x in labels)) * self.em)
        width = min(0.75 * room, 22)
        for index, (label, scale) in enumerate(zip(labels, scales.values(), strict=True)):
            ax = self._add_axes()
            self._place(ax, (index + 0.5) * room - width / 2, top + 1.1, width, 0.7)
            low, high = scale.get_clim()
            ends = (low, high if high > low else low + 1, 0, 1)
            ax.imshow(
                [np.arange(128)], scale.get_cmap(), aspect="auto", extent=ends, interpolation="none"
            )
            ax.set(xlabel=label, yticks=[], frame_on=False)
            ax.grid(False)

    def _add_axes(self) -> Axes:
        ax = self.figure.add_axes((0, 0, 1, 1))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return ax

    def _place(self, ax: Axes, left: float, down: float, width: float, height: float) -> None:
        """``down`` is how far under the figure's top the panel ends."""
        total = self.figure.get_figheight() / self.em
        ax.set_position((left / self.width, 1 - down / total, width / self.width, height / total))

    def _measure(self, ax: Axes, height: float) -> np.ndarray:
        """What a panel's ticks and y label take on its left, bottom, right and top."""
        self._place(ax, 0, height, self.room(ax), height)
        ylabel, before = self._names[ax][2], self.beside(ax)
        if before is None or self._names[before][2] != ylabel:
            ax.set_ylabel(wrap(ylabel, height + 1))
        choose_fonts([ax.yaxis.label, *ax.get_xticklabels(), *ax.get_yticklabels(), *ax.texts])
        outside = [one for one in ax.texts if one.get_in_layout()]
        box = ax.get_tightbbox(self._renderer, bbox_extra_artists=outside, for_layout_only=True)
        return np.abs(np.subtract((box or ax.bbox).extents, ax.bbox.extents)) / style.DPI / self.em

    def _write_across(self, ax: Axes, room: float) -> tuple[float, float]:
        """Write the x label and the title within ``room``, and return their heights."""
        (title, xlabel, _), under = self._names[ax], self.below(ax)
        if under is None or self._names[under][1] != xlabel:
            ax.set_xlabel(wrap(xlabel, room))
        index = self.axes.index(ax) - self.columns
        if index < 0 or self._names[self.axes[index]][0] != title:
            ax.set_title("\n".join(wrap(line, room) for line in title))
        texts = (ax.xaxis.label, ax.title)
        choose_fonts(texts)
        first, second = (
            text.get_window_extent(self._renderer).height / style.DPI / self.em + style.PAD
            if text.get_text()
            else 0
            for text in texts
        )
        return first, second


def frame(ax: Axes) -> None:
    """Make a panel a plain box, for a map whose axes mean nothing."""
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(True)
