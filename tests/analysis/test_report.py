import base64
import re

import numpy as np
import pandas as pd

from shda.analysis import verdicts
from shda.analysis.export import read_table, write_table
from shda.analysis.observations import observations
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
    assert re.findall('<h3>.*?verdict="(.*?)"', page) == ["holds", "not tested", "not tested"]
    image = "data:image/png;base64," + base64.b64encode(b"pixels").decode()
    assert re.findall('(?:src|href)="([^#].*?)"', page) == [image]


def test_missing_and_empty_tables_are_left_out():
    page = render("x", {"equivalence": pd.DataFrame(), "observations": pd.DataFrame()}, [], {}, "")
    assert re.findall('<h2 id="(.*?)"', page) == ["provenance"]


def test_long_tables_fold_and_gaps_read_undefined():
    tables = {"short": pd.DataFrame({"x": [np.nan]}), "long": pd.DataFrame({"x": range(99)})}
    page = render("x", tables, [], {}, "")
    assert "<details open>\n<summary>Short" in page and "<details>\n<summary>Long" in page
    assert "<i>undefined</i>" in page and ">98<" in page
