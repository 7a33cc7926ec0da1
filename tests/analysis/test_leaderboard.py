import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shda.analysis import leaderboard as board
from shda.analysis import universal, verdicts
from shda.analysis.export import read_table, write_table
from shda.analysis.leaderboard import leaderboard
from shda.analysis.published import published
from tests import simulated

SCORES = {"svmt": (0, 0), "stn": (6, 3), "tnt": (3, 9), "mine:Mine": (5.9, 6)}


def comparison(**design):
    def effect(panel, level, method):
        return SCORES[method][panel % 2]

    design = {"panels": ("A → B", "C → D"), "deviation": 0.5} | design
    runs = simulated.runs("comparison", ["x"], SCORES, effect=effect, **design)
    return runs.assign(question="ranking", source=runs["panel"])


def test_means_deviations_verdicts_and_ranks():
    runs = comparison()
    table = leaderboard(runs, 0.05).set_index("label")
    scores = runs.query("panel == 'C → D'").pivot(index="trial", columns="label", values="accuracy")
    np.testing.assert_allclose(table["C → D: mean"], scores.mean()[table.index])
    np.testing.assert_allclose(table["C → D: deviation"], scores.std()[table.index])
    assert table["C → D: verdict"].to_dict() == {"TNT": "best"} | dict.fromkeys(
        ["STN", "Mine", "SVMt"], "worse"
    )
    assert set(table.loc[["STN", "Mine"], "A → B: verdict"]) == {"best", "inconclusive"}
    # This is the smallest of the task's six p-values.
    plain = stats.ttest_rel(scores["TNT"], scores["SVMt"]).pvalue
    assert table.loc["SVMt", "C → D: p"] == pytest.approx(6 * plain)
    assert table["mean_rank"].is_monotonic_increasing and table["mean_rank"].sum() == 10
    assert table.loc[["TNT", "SVMt"], "mean_rank"].tolist() == [2, 4]


def test_equal_methods_are_all_best_and_share_their_rank():
    table = leaderboard(simulated.runs(methods=("stn", "tnt"), deviation=0))
    assert set(table["A → B: verdict"]) == {"best"} and set(table["mean_rank"]) == {1.5}


def test_which_tasks_are_ranked():
    design = {"methods": ("svmt", "stn"), "effect": lambda panel, level, method: 9 * level}
    orders = simulated.runs(trials=3, **design).assign(question="categories", source="a")
    control = simulated.runs("control", ("Real source", "Noise"), ("svmt", "tnt"), ["Target: B"])
    control = control.assign(
        question="noise for real", source=control["source"].replace("Real source", "a")
    )
    sweep = simulated.runs("sweep", panels=["E → F"]).assign(question="curve")
    table = leaderboard(pd.concat([sweep, control, orders, simulated.universal()]))
    assert board.tasks(table) == ["A → B"] and set(table["A → B: trials"]) == {3}
    true_order = orders.query("level == '1' and method == 'stn'")["accuracy"].mean()
    assert table.set_index("label").loc["STN", "A → B: mean"] == pytest.approx(true_order)
    assert board.tasks(leaderboard(pd.concat([control, comparison()]))) == ["A → B", "C → D"]
    assert board.tasks(leaderboard(control)) == ["Real source → B"]
    assert leaderboard(sweep).empty


def test_failed_and_shortened_methods_are_shown_but_not_ranked():
    which = "panel == 'A → B' and (method == 'stn' or (method == 'tnt' and trial == 0))"
    runs = simulated.fail(comparison(), which)
    table = leaderboard(runs.assign(shortened=runs["method"] == "mine:Mine"))
    cells = dict(board.printed(table))
    assert [cell.text for cell in cells["STN"]][::2] == ["failed", "–"]
    assert (cells["TNT"][0].marks, cells["TNT"][0].is_best) == ("†", True)
    assert not any(cell.marks or cell.is_best for cell in cells["Mine (own, shortened)"])
    assert table["mean_rank"].dropna().tolist() == [1, 2]


def test_ours_does_not_win_against_shortened_rivals():
    runs = simulated.universal(methods=("suan", "open_prototypes"), trials=1)
    table = leaderboard(runs.assign(shortened=runs["method"] == "suan"), metric="h_score")
    assert not any(cell.is_best for _, cells in board.printed(table) for cell in cells)
    assert table["mean_rank"].isna().all()
    assert board.caption(table).startswith("H-score in per cent: one trial.")


def test_universal_tasks_rank_by_any_metric():
    runs = simulated.universal(methods=("dann", "suan"))
    table = leaderboard(runs.assign(h_score=10.0 * (runs["method"] == "dann")), metric="h_score")
    assert board.tasks(table) == ["A → D", "D → A"] and table["label"].tolist() == ["DANN", "SUAN"]


def test_the_files_hold_the_same_board(tmp_path):
    table = leaderboard(comparison())
    board.write(table, tmp_path / "board.csv", tmp_path / "board.tex")
    assert list(board.printed(read_table(tmp_path / "board.csv"))) == list(board.printed(table))
    line = next(x for x in (tmp_path / "board.tex").read_text().split("\n") if x.startswith("TNT"))
    _, first, second, rank = line.split(" & ")
    assert "^{*}" in first and second.startswith(rf"\textbf{{{table['C → D: mean'].max():.1f}")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_the_printed_tables_compile_and_fit_a_column(tmp_path):
    odd = r"[a]_b 5% & \input{x} $\beta^2$ $\input{x}$ US$"
    runs = simulated.fail(comparison(panels=[f"{odd} → {n}" for n in "BCDE"]), "index == 0")
    runs["label"] += odd
    board.write(leaderboard(runs), tmp_path / "0.csv", tmp_path / "0.tex")
    board.write(leaderboard(runs.head(0)), tmp_path / "1.csv", tmp_path / "1.tex")
    tables = [verdicts.comparisons(runs), verdicts.summary(runs), published(runs)]
    tables += [verdicts.equivalence(simulated.runs()), universal.means(simulated.universal())]
    for index, table in enumerate(tables, 2):
        write_table(table, tmp_path / "table.csv", tmp_path / f"{index}.tex")
    body = "".join(rf"\input{{{index}}}" for index in range(len(tables) + 2))
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs, graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and r"Overfull \hbox" not in done.stdout, done.stdout
