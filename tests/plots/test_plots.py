from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager, pyplot
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text
from PIL import Image
from scipy import stats

from shda.analysis.correlation import spearman
from shda.errors import InputError
from shda.plots import accuracy, curves, fonts, ktf, orders, style, universal
from shda.plots.looks import looks, marked
from shda.plots.wording import wrap
from tests import simulated
from tests.plots import full_size

pytestmark = pytest.mark.filterwarnings("error")

# matplotlib refuses to draw this as mathematics, and hides legend entries that start so.
ODD = r"_$\nope$"
CLASSES = {ODD: [ODD, "10", "2"]}


def odd_runs(**design):
    runs = simulated.runs(**{"levels": (ODD, "b"), "methods": ("nnt", "stn")} | design)
    return runs.assign(panel=ODD, label=ODD + runs["label"])


def correlation(domains, **changes):
    traces = simulated.traces([ODD], domains).assign(**changes)
    return ktf.correlation(traces, spearman(traces))


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def drawn_texts(figure, monkeypatch):
    """Each text that reaches the page, with its box in inches."""
    boxes = []

    def record(text, renderer):
        if text.get_visible() and text.get_text() and text.get_in_layout():
            box = text.get_window_extent(renderer).transformed(figure.dpi_scale_trans.inverted())
            boxes.append((text, box))

    monkeypatch.setattr(Text, "draw", record)
    figure.draw(RendererAgg(1, 1, figure.dpi))
    return boxes


@pytest.mark.parametrize(
    ("name", "width"),
    [*((name, None) for name in full_size.FIGURES), ("fig08", 3.3), ("label_budget", 3.3)],
)
def test_full_size_figures_fit_a_page_and_no_text_is_cut_or_hidden(name, width, monkeypatch):
    with style.settings(width=width):
        figure = full_size.FIGURES[name]()
    across, down = figure.get_size_inches()
    assert across <= 7 and down <= 9 and across == (width or across)
    texts = drawn_texts(figure, monkeypatch)
    for text, box in texts:
        assert box.x0 >= 0 and box.x1 <= across and box.y0 >= 0 and box.y1 <= down, text
        assert text.get_fontsize() >= 6
    # The boxes of slanted labels overlap though their letters do not.
    upright = [(text, box.padded(-0.01)) for text, box in texts if text.get_rotation() != 45]
    assert not [(a, b) for (a, one), (b, two) in combinations(upright, 2) if one.overlaps(two)]
    assert figure.get_label() and figure.get_label() not in [text.get_text() for text, _ in texts]


AWKWARD = {
    "one point": lambda: accuracy.curves(odd_runs(levels="a", methods=["stn"], trials=1), ODD),
    "flat lines": lambda: accuracy.curves(odd_runs(methods=["nnt"]), "x"),
    "all failed": lambda: accuracy.curves(simulated.fail(odd_runs(), "trial >= 0"), "x"),
    "failed bars": lambda: style.add_note(
        accuracy.bars(simulated.fail(odd_runs(), "trial >= 0")), ODD
    ),
    "grey bars": lambda: accuracy.bars(odd_runs(methods=["nnt"], trials=1)),
    "no baseline": lambda: correlation(1, baseline_accuracy=np.nan),
    "embeddings": lambda: ktf.embeddings(simulated.embeddings(CLASSES, steps=[1])),
    "alignment": lambda: ktf.alignment(simulated.alignment(CLASSES, steps=[1])),
    "equal weights": lambda: universal.weights(
        full_size.maps_and_weights().assign(label=ODD, weight=lambda t: 1 - 1e-7 * (t["x"] > 0))
    ),
    "one step": lambda: curves.training(simulated.histories(ODD, 1).head(1)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_are_drawn_and_leave_no_state(name):
    before = dict(mpl.rcParams)
    figure = AWKWARD[name]()
    figure.draw(RendererAgg(1, 1, figure.dpi))
    assert any(r"_\$\nope\$" in text.get_text() for text in figure.findobj(Text))
    assert dict(mpl.rcParams) == before and not pyplot.get_fignums()


def test_each_path_gets_its_format_at_the_size_asked_for(tmp_path):
    paths = [tmp_path / f"figure.{suffix}" for suffix in ("png", "pdf", "svg")]
    contents = []
    with style.settings(width=2.5, font_size=6):
        for _ in range(2):
            figure = orders.draw(simulated.orders([3]))
            style.save(figure, paths)
            contents.append([path.read_bytes() for path in paths])
    assert [one[:4] for one in contents[0]] == [b"\x89PNG", b"%PDF", b"<?xm"]
    assert contents[0] == contents[1] and b"/Type3" not in contents[0][1]
    with Image.open(paths[0]) as image:
        assert image.width == 2.5 * style.DPI
    assert figure.axes[0].title.get_fontsize() == 6
    with pytest.raises(InputError, match="suffix"):
        style.save(figure, [tmp_path / "figure.doc"])
    with pytest.raises(InputError, match="width"), style.settings(width=0.5):
        pass


def test_curves_show_the_means_and_t_intervals_of_the_chosen_column():
    runs = simulated.runs(levels=("9", "10"), methods=("nnt", "stn"))
    runs = runs.assign(score=runs["accuracy"] / 2)
    (ax,) = accuracy.curves(runs, "Order", y="score", ylabel="Score").axes
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["9", "10"]
    groups = runs["score"].to_numpy().reshape(4, 10)[[0, 1, 3]]
    expected = np.transpose(stats.ttest_1samp(groups, 0, axis=1).confidence_interval())
    np.testing.assert_allclose(np.array(ax.collections[0].get_segments())[..., 1], expected)
    np.testing.assert_allclose(ax.lines[0].get_ydata(), groups[0].mean())
    np.testing.assert_allclose(ax.lines[1].get_ydata(), groups[1:].mean(axis=1))


def test_a_target_only_method_has_one_bar_and_a_failed_one_has_none():
    runs = simulated.runs(methods=("nnt", "stn", "tnt"))
    (ax,) = accuracy.bars(simulated.fail(runs, "method == 'tnt'")).axes
    means = runs["accuracy"].to_numpy().reshape(6, 10).mean(1)
    np.testing.assert_allclose([bar.get_width() for bar in ax.patches], means[[0, 1, 4]])
    assert [text.get_text() for text in ax.texts].count("failed") == 2
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["NNt", "STN", "TNT (failed)"]


def test_the_oracle_is_drawn_only_on_request_and_under_its_name():
    runs = simulated.runs(methods=("ssan", "stn"))
    assert legend(accuracy.curves(runs, "x")) == ["SSAN", "STN"]
    figure = accuracy.curves(runs, "x", oracle=True)
    assert legend(figure) == ["SSAN", "SSAN oracle", "STN"] and "held-out" in figure.get_label()
    last, best, _ = (line.get_ydata() for line in figure.axes[0].lines)
    np.testing.assert_allclose(best - last, 3)


def test_a_target_only_method_moves_with_the_labels():
    runs = simulated.runs(levels=("1", "100", "10"), methods=["nnt"])
    runs["accuracy"] = runs["level"].astype(float) / 2
    (line,) = curves.label_budget(runs).axes[0].lines
    np.testing.assert_allclose(line.get_xydata(), [[0, 0.5], [1, 5], [2, 50]])


def test_methods_keep_distinct_looks_and_say_whose_they_are():
    def of(*methods):
        return looks(marked(simulated.runs(methods=methods)))

    everyone, few = of(*simulated.ALL_METHODS, "mine:Mine"), of("mine:Mine", "stn")
    assert few == {label: everyone[label] for label in ("Mine", "STN")}
    assert len({(look.colour, look.marker) for look in everyone.values()}) == len(everyone)
    assert [look.name for look in everyone.values() if "(" in look.name] == ["Mine (own)"]
    assert of("graph_self_training")["GraphSelfTraining"].name == "GraphSelfTraining (ours)"


def test_a_lone_sweep_keeps_its_letter_and_shortened_runs_are_marked():
    runs = simulated.universal("12", ("suan", "open_prototypes"), "A → D", study="second")
    runs = simulated.fail(runs.assign(shortened=runs["method"] == "suan"), "index == 0")
    axes = {"first": ["a", "Private"], "second": ["b", "Common"]}
    figure = universal.sweeps(runs, risks=True, axes=axes)
    ax = figure.axes[0]
    assert (ax.get_title(), ax.get_xlabel()) == ("(b) A → D", "Common")
    assert ax.lines[0].get_ydata()[0] == pytest.approx(100 - runs["accuracy"][1:3].mean())
    assert legend(figure) == ["SUAN (shortened, some failed)", "OpenPrototypes (ours)"]


def test_alignment_has_the_source_on_the_x_axis_in_numeric_order():
    table = simulated.alignment({"a": ["10", "2"]}, steps=[1]).assign(cosine=[0.1, 0.2, 0.3, 0.4])
    ax = ktf.alignment(table).axes[0]
    np.testing.assert_allclose(ax.collections[0].get_array(), [[0.4, 0.2], [0.3, 0.1]])
    assert ax.get_xlabel() == "Source class"


def test_without_a_finished_run_the_figure_says_so():
    figure = ktf.correlation(pd.DataFrame(), spearman(pd.DataFrame()))
    assert "No run finished" in figure.texts[0].get_text()


@pytest.mark.parametrize(
    ("label", "drawn"),
    [
        (r"Net ($\beta = 0$)", r"Net ($\beta = 0$)"),
        ("$5 or $10, a_b", r"\$5 or \$10, a_b"),
        (r"US$ and $L_s$", r"US\$ and $L_s$"),
        ("$a_b_c$", r"\$a_b_c\$"),
    ],
)
def test_only_a_valid_formula_is_set_as_one(label, drawn):
    assert wrap(label) == drawn


@given(st.lists(st.sampled_from([*"$$_^{} a5\\-\n", r"\beta", "$x_1$", " → "])), st.floats(1, 20))
def test_any_label_can_be_drawn(pieces, room):
    text = Text(text=wrap("".join(pieces), room), figure=mpl.figure.Figure())
    assert text.get_window_extent(RendererAgg(1, 1, 100)).width >= 0


@pytest.fixture
def install(monkeypatch):
    def only(*paths):
        monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, paths)))
        fonts._installed.cache_clear()

    yield only
    fonts._installed.cache_clear()


def test_chinese_labels_take_an_installed_font_or_warn(install, tmp_path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in [(500, 900), (900, 0)]:
        pen.lineTo(point)
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "cat"])
    font.setupCharacterMap({ord("猫"): "cat"})
    font.setupGlyf(dict.fromkeys([".notdef", "cat"], pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "cat"], (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": "Cats", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "cats.ttf")

    runs = simulated.runs(levels=["猫"]).assign(label="猫 net")
    install(tmp_path / "missing.ttf", tmp_path / "cats.ttf")
    figure = accuracy.curves(runs, "猫")
    figure.draw(RendererAgg(1, 1, figure.dpi))  # A missing glyph would be a warning.
    texts = [
        text for text in figure.findobj(Text) if "猫" in text.get_text() and text.get_visible()
    ]
    assert len(texts) >= 3 and all("Cats" in text.get_fontfamily() for text in texts)
    install()
    with pytest.warns(UserWarning, match="No installed font"):
        accuracy.curves(runs, "猫")
