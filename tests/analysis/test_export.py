import csv
import subprocess
import sys

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from shda.analysis.export import read_table, write_table


def round_trip(table, folder):
    write_table(table, folder / "table.csv", folder / "table.tex")
    return read_table(folder / "table.csv")


def test_text_and_numbers_come_back_as_they_were(tmp_path):
    columns = {
        "level": ["0.20", "007", "1e3"],
        "=name": ["NA", "=x", "'=x"],
        "note": ["", None, 'a "b",\r\nc'],
        "word": ["True", "False", "True"],
        "flag": [True, False, True],
        "trial": [0, 1, 2],
        "value": [0.1 + 0.2, np.nan, -np.inf],
        "oracle": [np.nan] * 3,
    }
    table = pd.DataFrame(columns)
    pd.testing.assert_frame_equal(round_trip(table, tmp_path), table, check_exact=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["table.csv", "table.tex"]


@given(st.lists(st.text("=+-@'\", \t\r\n0.1NAé\\"), min_size=1, max_size=5))
def test_any_text_survives_and_none_is_a_formula(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("export")
    assert round_trip(pd.DataFrame({"text": texts}), folder)["text"].tolist() == texts
    with (folder / "table.csv").open(newline="", encoding="utf-8") as file:
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for (cell,) in csv.reader(file))


def test_empty_tables_survive(tmp_path):
    assert list(round_trip(pd.DataFrame(columns=["a", "b"]), tmp_path).columns) == ["a", "b"]
    assert round_trip(pd.DataFrame(), tmp_path).empty


def test_latex_is_escaped_and_rounded(tmp_path):
    names = [r"\input{x} 5% & $a_b$", "[δ]\n\n→ --"]
    round_trip(pd.DataFrame({"a_b": names, "p": [1e-9, np.nan], "x": [-0.001, 2.346]}), tmp_path)
    lines = (tmp_path / "table.tex").read_text().splitlines()
    assert lines[1:7] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"a\_b & p & x \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} 5\% \& \$a\_b\$ & \textless{}0.001 & 0.00 \\",
        r"{[}$\delta${]} $\rightarrow$ -{}- & undefined & 2.35 \\",
    ]


def test_exporting_imports_neither_scipy_nor_matplotlib():
    code = "import sys, shda.analysis.export; print({'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
