"""The fonts of figures: a small one for common letters, and an installed one for all others."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import matplotlib as mpl
from fontTools import subset
from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

from shda.core.files import atomic_path

FULL = "DejaVu Sans"
COMMON = frozenset([*range(0x20, 0x7F), *range(0xA0, 0x100), *map(ord, "αβδρ→−ᵣₛₜ")])


@cache
def small_font() -> str:
    """Keep the common letters of the full font in matplotlib's cache, and return that font's name.

    Publishers want fonts embedded as TrueType. Cutting them from the full font would take two
    thirds of the time to write each PDF.
    """
    name = f"shda-{mpl.__version__}-{len(COMMON)}"
    path = Path(mpl.get_cachedir(), f"{name}.ttf")
    if not path.exists():
        options = subset.Options(legacy_kern=True, recalc_timestamp=False)
        options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=COMMON)
        with subset.load_font(_full_path(), options) as font, atomic_path(path) as partial:
            subsetter.subset(font)
            font.save(partial)
    entry = font_manager.FontEntry(fname=str(path), name=name, weight=400, size="scalable")
    font_manager.fontManager.ttflist.append(entry)
    return name


@cache
def advance(letter: str) -> float:
    """A letter's width in font sizes. Those that the font lacks are mostly square."""
    font = font_manager.get_font(_full_path())
    index = font.get_char_index(ord(letter))
    return (
        font.load_glyph(index, LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM if index else 1
    )


def embolden(text: Text) -> None:
    text.set(fontfamily=FULL, fontweight="bold")


def choose_fonts(texts: Sequence[Text]) -> None:
    """Give each text with uncommon letters, such as Chinese ones, a font that has them."""
    for text in texts:
        if codes := set(map(ord, text.get_text().replace("\n", ""))) - COMMON:
            lacking = _lacking(_full_path(), frozenset(codes))
            families = [FULL, *_installed_with(lacking)] if lacking else [FULL]
            # Text beside a formula is set in the first font alone.
            text.set_fontfamily(families[::-1] if "$" in text.get_text() else families)
            if lacking:
                text.set_fontweight("normal")


def _full_path() -> str:
    return str(Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))


def _lacking(path: str, codes: frozenset[int]) -> frozenset[int]:
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):
        return codes
    return frozenset(code for code in codes if not (font.scalable and font.get_char_index(code)))


@cache
def _installed() -> list[str]:
    """The system's font files, plain ones first. matplotlib's own list misses newer ones."""

    def plainness(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.lower()
        return "sans" not in name, "regular" not in name, name

    return sorted(font_manager.findSystemFonts(), key=plainness)


def _installed_with(codes: frozenset[int]) -> list[str]:
    """The installed families that between them have these letters."""
    families = []
    for path in _installed():
        if (left := _lacking(path, codes)) != codes:
            families.append(_family(path))
            if not (codes := left):
                return families
    warnings.warn(
        "No installed font has all the letters of this figure's labels, so some are drawn as "
        "boxes. Install one that does, such as Noto Sans CJK.",
        stacklevel=1,
    )
    return families


@cache
def _family(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return font_manager.get_font(path).family_name
