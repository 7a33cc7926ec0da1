import numpy as np
import pytest
from matplotlib import pyplot, rcParams
from matplotlib.text import Text
from scipy import stats

from shda.analysis.correlation import spearman
from shda.errors import InputError
from shda.plots import accuracy, ktf, orders, style
from tests import simulated

# matplotlib refuses to draw this as mathematics, and hides legend entries that start so.
ODD = r"_$\nope$"
CLASSES = {ODD: [ODD, "10", "2"]}


def odd_runs(**design):
    runs = simulated.runs(**{"levels": (ODD, "b"), "methods": ("nnt", "stn")} | design)
    return runs.assign(panel=ODD, label=ODD + runs["label"])


def correlation(domains):
    traces = simulated.traces([ODD], domains)
    return ktf.correlation(traces, spearman(traces))


FIGURES = {
    "curves": lambda: accuracy.curves(odd_runs(), ODD),
    "one point": lambda: accuracy.curves(odd_runs(levels="a", methods=["stn"], trials=1), "x"),
    "flat lines": lambda: accuracy.curves(odd_runs(methods=["nnt"]), "x"),
    "bars": lambda: accuracy.bars(odd_runs()),
    "grey bars": lambda: accuracy.bars(odd_runs(methods=["nnt"], trials=1)),
    "orders": lambda: orders.draw(simulated.orders([3])),
    "one domain": lambda: correlation(1),
    "embeddings": lambda: ktf.embeddings(simulated.embeddings(CLASSES, steps=[1])),
    "alignment": lambda: ktf.alignment(simulated.alignment(CLASSES, steps=[1])),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FIGURES)
def test_figures_are_labelled_saved_and_leave_no_state(name, tmp_path):
    figure = FIGURES[name]()
    style.save(figure, [tmp_path / "figure.png", tmp_path / "figure.pdf"])
    starts = {path.name: path.read_bytes()[:4] for path in tmp_path.iterdir()}
    assert starts == {"figure.png": b"\x89PNG", "figure.pdf": b"%PDF"}
    assert figure.axes[0].get_xlabel() and figure.axes[0].get_ylabel()
    assert name == "orders" or any(ODD in text.get_text() for text in figure.findobj(Text))
    assert not pyplot.get_fignums() and rcParams["text.parse_math"]


def test_curves_show_the_means_and_t_intervals_of_the_chosen_column():
    runs = simulated.runs(levels=("9", "10"), methods=("nnt", "stn"))
    runs = runs.rename(columns={"accuracy": "score"})
    (ax,) = accuracy.curves(runs, "Order", y="score", ylabel="Score").axes
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["9", "10"]
    groups = runs["score"].to_numpy().reshape(4, 10)[[0, 1, 3]]
    expected = np.transpose(stats.ttest_1samp(groups, 0, axis=1).confidence_interval())
    flat, spans = (np.array(lines.get_segments())[..., 1] for lines in ax.collections)
    np.testing.assert_allclose(spans, expected)
    np.testing.assert_allclose(flat, groups[0].mean())
    np.testing.assert_allclose(ax.lines[1].get_ydata(), groups[1:].mean(axis=1))


def test_a_target_only_method_has_one_bar():
    runs = simulated.runs(methods=("nnt", "stn"))
    widths = [bar.get_width() for bar in accuracy.bars(runs).axes[0].patches]
    np.testing.assert_allclose(
        widths, runs["accuracy"].to_numpy().reshape(4, 10).mean(1)[[0, 1, 3]]
    )


def test_methods_keep_distinct_looks_and_ours_is_marked():
    everyone = style.looks(simulated.runs(methods=(*simulated.ALL_METHODS, "mine:Mine")))
    few = style.looks(simulated.runs(methods=("mine:Mine", "stn")))
    assert few == {label: everyone[label] for label in ("Mine", "STN")}
    assert len({(look.colour, look.marker) for look in everyone.values()}) == len(everyone)
    assert [label for label, look in everyone.items() if "ours" in look.name] == [
        "GraphSelfTraining"
    ]


def test_alignment_has_source_rows_and_target_columns_in_numeric_order():
    table = simulated.alignment({"a": ["10", "2"]}, steps=[1]).assign(cosine=[0.1, 0.2, 0.3, 0.4])
    mesh = ktf.alignment(table).axes[0].collections[0]
    np.testing.assert_allclose(mesh.get_array(), [[0.4, 0.3], [0.2, 0.1]])


def test_an_empty_table_is_refused():
    with pytest.raises(InputError, match="no rows"):
        accuracy.bars(simulated.runs().head(0))
