import base64
import re

import numpy as np
import pandas as pd

from shda.analysis import universal, verdicts
from shda.analysis.export import read_table, write_table
from shda.analysis.leaderboard import leaderboard
from shda.analysis.observations import observations
from shda.analysis.published import published
from shda.analysis.report import ReportFigure, render
from tests import simulated

MARKUP = '"><script>x</script>{{ 7 * 7 }}'


def test_the_page_is_whole_in_order_and_escaped(tmp_path):
    runs = simulated.runs(methods=("nnt", "stn"), panels=[MARKUP], deviation=0)
    runs["label"] += MARKUP
    tables = {"summary": verdicts.summary(runs), "equivalence": verdicts.equivalence(runs)}
    tables |= {"observations": observations(tables["equivalence"])}
    for key, table in tables.items():
        write_table(table, tmp_path / "table.csv", None)
        tables[key] = read_table(tmp_path / "table.csv")
    odd = {MARKUP: pd.DataFrame({MARKUP: [MARKUP]})}
    (tmp_path / "figure.png").write_bytes(b"pixels")
    figure = ReportFigure(MARKUP, MARKUP, tmp_path / "figure.png")

    page = render(MARKUP, tables | odd, [figure], odd, MARKUP)
    assert "<script" not in page and "&lt;script&gt;x&lt;/script&gt;{{ 7 * 7 }}" in page
    assert re.findall('<h2 id="(.*?)"', page) == ["verdicts", "figures", "tables", "provenance"]
    assert re.findall('<h3>.*?verdict="(.*?)"', page) == ["holds"]
    assert "not tested" not in page and "not run" not in page
    image = "data:image/png;base64," + base64.b64encode(b"pixels").decode()
    assert re.findall('(?:src|href)="([^#].*?)"', page) == [image]


def test_missing_and_empty_tables_are_left_out():
    page = render("x", {"equivalence": pd.DataFrame(), "observations": pd.DataFrame()}, [], {}, "")
    assert re.findall('<h2 id="(.*?)"', page) == ["provenance"]


def test_long_tables_fold_and_gaps_read_undefined():
    tables = {"short": pd.DataFrame({"x": [np.nan]}), "long": pd.DataFrame({"x": range(99)})}
    page = render("x", tables, [], {}, "")
    assert "<details open>\n<summary>Short" in page and "<details>\n<summary>Long" in page
    assert '<i title="undefined">' in page and ">98<" in page


def sections(runs, **more):
    tests, rivals = verdicts.equivalence(runs), verdicts.comparisons(runs)
    tables = {"runs": runs, "equivalence": tests, "comparisons": rivals}
    tables |= {"observations": observations(tests, rivals), "leaderboard": leaderboard(runs)}
    page = render("x", tables | {"published": published(runs)}, [], {}, "", **more)
    return page, re.findall(' id="(.*?)"', page)


def test_a_comparison_opens_on_its_leaderboard_and_has_no_cards():
    runs = simulated.runs("mine", "a", ("stn", "mine:Mine")).assign(question="ranking")
    page, found = sections(runs.assign(label=runs["label"] + r" $\beta$"))
    assert found == ["leaderboard", "tables", "provenance"]
    assert "Mine β (own)" in page and "Observation" not in page and "Not run" not in page


def test_what_went_wrong_comes_first_with_its_message():
    runs = simulated.fail(simulated.runs(methods=("nnt", "stn")), "method == 'nnt'", MARKUP)
    page, found = sections(runs.assign(shortened=runs["method"] == "stn"), left_out=[MARKUP])
    assert found[:5] == ["failures", "left-out", "shortened", "verdicts", "leaderboard"]
    assert "<script" not in page and "<b>NNt</b>: &#34;&gt;&lt;script" in page
    assert page.count("(trials 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)") == 1


def test_a_universal_study_without_one_finished_run_is_reported():
    runs = simulated.fail(simulated.universal(), "trial >= 0")
    runs = runs.drop(columns=simulated.UNIVERSAL_SCORES[1:])
    tables = {"runs": runs, "uda_means": universal.means(runs)}
    tables |= {"uda_comparisons": universal.comparisons(runs)}
    tables |= {"uda_leaderboard": leaderboard(runs, metric="h_score")}
    assert set(tables["uda_comparisons"]["verdict"]) == {"failed"}
    assert "SUAN (6 failed)" in render("x", tables, [], {}, "")


def test_a_universal_config_opens_on_its_averages():
    runs = simulated.universal().assign(shortened=lambda table: table["method"] == "suan")
    page = render("x", {"runs": runs, "uda_means": universal.means(runs)}, [], {}, "")
    assert re.findall(' id="(.*?)"', page)[:2] == ["universal", "shortened"]
    assert "SUAN (shortened)" in page and "DANN (shortened)" not in page
