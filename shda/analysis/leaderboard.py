"""Methods by tasks: mean ± deviation, each task's best, who is shown to be worse, and ranks."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from textwrap import wrap
from typing import Any

import pandas as pd

from shda.analysis import latex
from shda.analysis.export import write_table, write_text
from shda.analysis.pairs import compare, judge
from shda.analysis.printing import DASH, title_of
from shda.analysis.runs import METHOD, SPLIT, TARGET, is_reference, is_universal, pairable
from shda.analysis.statistics import Verdict
from shda.analysis.text import marked_names, span
from shda.core.questions import Question
from shda.errors import InputError

BEST = "best"
FIELDS = ("mean", "deviation", "trials", "failed", "verdict", "p")
ARROW = " → "
HEAD_LETTERS = 10
# Studies whose first level is a plain task, on which the usual methods run.
PLAIN = [Question.CATEGORIES, Question.FEATURES, Question.NOISE_FOR_REAL]


@dataclass(frozen=True)
class Cell:
    text: str
    marks: str = ""
    is_best: bool = False


def leaderboard(runs: pd.DataFrame, alpha: float = 0.05, metric: str = "accuracy") -> pd.DataFrame:
    """A row per method, best ``mean_rank`` first, with the columns ``<task>: <field>``.

    ``verdict`` and ``p`` compare a method with the task's best. The best is picked by the same
    data, so Holm's correction covers all pairs of the task's methods.
    """
    runs = pairable(runs)
    if metric not in runs:
        if not runs["failed"].all():
            raise InputError(f"The runs have no column {metric!r} to rank the methods by.")
        runs[metric] = float("nan")
    runs = _on_shared_trials(_with_tasks(runs))
    tests = judge(list(compare(runs, ["task"], metric=metric)), ["task"], ["task"], alpha)
    p = {(t.task, frozenset((t.label, t.against_label))): t.p for t in tests.itertuples()}
    table = runs.groupby(METHOD, sort=False, as_index=False)["shortened"].any()
    table = table.assign(metric=metric).set_index("label", drop=False)
    columns: dict[str, pd.Series] = {}
    means = {}
    for task, own in runs.groupby("task", sort=False):
        how = {"mean": "mean", "deviation": "std", "trials": "count"}
        cells = own.groupby("label")[metric].agg(**how).join(own.groupby("label")["failed"].sum())
        # Equal counts of right answers can give means that differ in the last bit.
        means[task] = cells["mean"].mask(table["shortened"][cells.index]).round(9)
        if means[task].count() < 2:
            means[task] *= float("nan")  # Without a rival, a method is not the best.
        best = means[task].index[means[task] == means[task].max()]
        cells["p"] = pd.Series(
            [p.get((task, frozenset((label, *best[:1])))) for label in cells.index],
            cells.index,
            float,
        )
        cells["verdict"] = pd.Series(Verdict.INCONCLUSIVE, cells.index, object).case_when(
            [
                ((cells["trials"] == 0) & (cells["failed"] > 0), Verdict.FAILED),
                (table["shortened"][cells.index], Verdict.SHORTENED),
                (cells.index.isin(best), BEST),
                (cells["p"] < alpha, Verdict.WORSE),
            ]
        )
        columns |= {f"{task}: {field}": cells[field] for field in FIELDS}
    # A rank means something only among the methods that have every task.
    ranks = (
        pd.DataFrame(means).dropna(axis=1, how="all").dropna().rank(ascending=False).mean(axis=1)
    )
    table = table.join(pd.DataFrame(columns)).assign(mean_rank=ranks)
    return table.sort_values("mean_rank", kind="stable", ignore_index=True)


def write(table: pd.DataFrame, csv_path: str | Path, tex_path: str | Path | None = None) -> None:
    """Write the leaderboard in full precision as CSV and, if ``tex_path`` is given, as LaTeX."""
    write_table(table, csv_path)
    if tex_path is not None:
        write_text(_latex(table), tex_path)


def tasks(table: pd.DataFrame) -> list[str]:
    return [name.removesuffix(": mean") for name in table.columns if name.endswith(": mean")]


def printed(table: pd.DataFrame) -> Iterator[tuple[str, list[Cell]]]:
    """Each method's name, with a cell for each task and one for its rank."""
    names = marked_names(table, table["shortened"].map({True: "shortened", False: ""}))
    for name, row in zip(names, table.to_dict("records"), strict=True):
        cells = [_cell(*(row[f"{task}: {field}"] for field in FIELDS)) for task in tasks(table)]
        rank = row["mean_rank"]
        text = DASH if pd.isna(rank) else f"{rank:.1f}"
        yield name, [*cells, Cell(text, is_best=rank == table["mean_rank"].min())]


def caption(table: pd.DataFrame) -> str:
    trials = pd.Series(table[[f"{task}: trials" for task in tasks(table)]].to_numpy(float).ravel())
    if not (trials > 0).any():
        return "No run finished."
    cells = [cell for _, own in printed(table) for cell in own]
    spread = f"mean ± standard deviation over {span(trials[trials > 0], 'trial')}"
    spread = spread if trials.max() > 1 else "one trial"
    sentences = {
        f"{title_of(table['metric'].iloc[0])} in per cent: {spread}.": True,
        "Bold: the best.": any(cell.is_best for cell in cells),
        "*: worse than the best, by a paired t test with Holm's correction over the task's pairs "
        "of methods.": trials.max() > 1,
        "†: failed runs are left out.": any("†" in cell.marks for cell in cells),
        "A shortened network is neither ranked nor tested.": table["shortened"].any(),
        "Rank: the mean over tasks, among the methods that have them all.": True,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _with_tasks(runs: pd.DataFrame) -> pd.DataFrame:
    """Keep the runs of the tasks that are ranked, each once, and name their ``task``."""
    runs = runs[runs["question"] != Question.CURVE]
    question, first, universal = runs["question"], is_reference(runs), is_universal(runs)
    choices = [
        question == Question.RANKING,
        question.isin(PLAIN) & first,
        (question != "") & first,
        ~universal,
        universal,
    ]
    runs = runs[next((rows for rows in choices if rows.any()), universal)]
    # Where a study asks nothing, levels of one source may still differ, as class splits do.
    asks = runs["question"] != ""
    place = runs["study"].astype(str) + runs["panel"].astype(str) + runs["level"].astype(str)
    key = (
        runs.assign(source=runs["source"].where(asks, place))
        .groupby(["source", *TARGET], sort=False)
        .ngroup()
    )
    panel, level = runs["panel"].astype(str), runs["level"].astype(str)
    names = (panel + ": " + level).case_when(
        [
            (level.str.contains(ARROW), level),
            (
                panel.str.contains(ARROW)
                & (asks | (level.groupby(panel).transform("nunique") == 1)),
                panel,
            ),
            (panel.str.startswith("Target: "), level + ARROW + panel.str.removeprefix("Target: ")),
        ]
    )
    # A study that names the source in the panel's title names the task best.
    names = (
        names[panel.str.contains(ARROW)]
        .groupby(key)
        .first()
        .combine_first(names.groupby(key).first())
    )
    names = names.mask(
        names.duplicated(keep=False),
        names + " (" + (names.groupby(names).cumcount() + 1).astype(str) + ")",
    )
    runs = runs.assign(task=key.map(names)).drop_duplicates(["task", "label", *SPLIT])
    return runs.assign(panel=runs["task"], level="")


def _on_shared_trials(runs: pd.DataFrame) -> pd.DataFrame:
    """Studies may differ in their trials. Keep those that all of a task's methods had."""
    methods = runs.groupby("task")["label"].transform("nunique")
    shared = runs.groupby(["task", "trial"])["label"].transform("nunique") == methods
    return runs[shared | ~shared.groupby(runs["task"]).transform("any")]


def _cell(
    mean: float, deviation: float, trials: float, failed: float, verdict: Any, p: float
) -> Cell:
    if pd.isna(mean):
        return Cell("failed" if failed > 0 else DASH)
    text = f"{mean:.1f}" + ("" if pd.isna(deviation) else f" ± {deviation:.1f}")
    return Cell(text, "*" * (verdict == Verdict.WORSE) + "†" * (failed > 0), verdict == BEST)


def _latex(table: pd.DataFrame) -> str:
    """Three tasks fit a column. More stand in up to three blocks, one under the other."""
    heads, rows = [*map(_head, tasks(table)), "Rank"], list(printed(table))
    count = max(len(heads) - 1, 1)
    width = ceil(count / min(3, ceil(count / 3)))
    lines = []
    for start in range(0, count, width):
        own = slice(start, start + width if start + width < count else None)
        lines += [r"\midrule", latex.row(["Method", *heads[own]]), r"\midrule"]
        lines += [latex.row([latex.label(name), *map(_set, cells[own])]) for name, cells in rows]
    columns = max(width, len(heads[own]))
    whole = latex.tabular("@{}l" + "c" * columns + r"@{\ \ }", lines[1], lines[3:])
    return latex.for_print([whole], caption(table))


def _head(task: str) -> str:
    """Break a task's name into lines no wider than its numbers, the target starting a new one."""
    sides = task.replace(ARROW, "\N{NO-BREAK SPACE}→\n", len(task) > HEAD_LETTERS).split("\n")
    lines = [
        latex.label(line)
        for side in sides
        for line in ([side] if "$" in side else wrap(side, HEAD_LETTERS, break_long_words=False))
    ]
    return r"\begin{tabular}[b]{@{}c@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _set(cell: Cell) -> str:
    mean, _, deviation = cell.text.partition(" ± ")
    text = latex.escape(mean) + (rf"{{\scriptsize$\,\pm\,${deviation}}}" if deviation else "")
    marks = cell.marks.replace("†", r"\dagger")
    return (rf"\textbf{{{text}}}" if cell.is_best else text) + (
        rf"\rlap{{$^{{{marks}}}$}}" if marks else ""
    )
