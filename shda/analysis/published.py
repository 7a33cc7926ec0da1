"""The numbers that the paper and its authors' logs give, each beside ours."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
import yaml

from shda.analysis.correlation import ACROSS_STEPS
from shda.analysis.runs import METHOD, is_reference, tested
from shda.analysis.text import counted
from shda.core.questions import Question
from shda.registry import METHODS

COLUMNS = ["origin", "quantity", "task", "published", "ours", "difference", "note"]
RUN_COLUMNS = ["study", "panel", "level", "target", *METHOD, "uses_source", "trial", "accuracy"]
NOT_RUN = "Not run."
TRIALS, STEPS, DOMAINS, REUTERS_CLASSES = 10, 60, 100, 6
# The authors' release has the features and splits of these targets.
RELEASED = ("reuters_sp", "imagenet_decaf6", "caltech_decaf6")

Facts = dict[str, Any]
Row = tuple[str, str, str, float, float, str]


def published(
    runs: pd.DataFrame | None,
    table3: pd.DataFrame | None = None,
    spearman: pd.DataFrame | None = None,
    release: bool = False,
    departures: str = "",
) -> pd.DataFrame:
    """A row for each published number. ``release`` says that the authors' own data was used.

    ``ours`` is empty unless the task and the measure are the same, and ``note`` says why, or else
    what still differs. ``departures`` is added to it, for what the runs' table cannot show.
    """
    facts = yaml.safe_load(files(__package__).joinpath("published.yaml").read_text("utf-8"))
    runs = tested(pd.DataFrame(columns=RUN_COLUMNS) if runs is None or runs.empty else runs)
    rows = [
        *_norms(facts, _or_empty(table3, "classes delta mean_norm covariance_norm")),
        *_correlations(facts, _or_empty(spearman, "target view loss rho points"), runs, release),
        *_accuracies(facts, runs, release),
        *_task_counts(facts, runs),
    ]
    table = pd.DataFrame(rows, columns=[name for name in COLUMNS if name != "difference"])
    measured = table["ours"].notna() & table["task"].str.contains("→")
    table.loc[measured, "note"] = (table["note"] + " " + departures).str.strip()
    return table.assign(difference=table["ours"] - table["published"])[COLUMNS]


def _or_empty(table: pd.DataFrame | None, columns: str) -> pd.DataFrame:
    return pd.DataFrame(table).reindex(columns=columns.split())


def _norms(facts: Facts, table3: pd.DataFrame) -> Iterator[Row]:
    for classes, by_delta in facts["norms"].items():
        for delta, numbers in by_delta.items():
            own = table3[(table3["classes"] == classes) & (table3["delta"] == delta)]
            note = NOT_RUN if own.empty else "Ours is another draw from the same distribution."
            for column, number in zip(("mean_norm", "covariance_norm"), numbers, strict=True):
                quantity, task = (
                    column.replace("_", " ").capitalize(),
                    f"{classes} classes, δ = {delta:g}",
                )
                yield "Table III", quantity, task, number, own[column].mean(), note


def _correlations(
    facts: Facts, spearman: pd.DataFrame, runs: pd.DataFrame, release: bool
) -> Iterator[Row]:
    for target, by_loss in facts["spearman"].items():
        label, labelled = facts["datasets"][target]
        ktf = runs[(runs["method"] == "ktf") & (runs["question"] == Question.SOURCE_LOSSES)]
        ktf = ktf[(ktf["target"] == target) & ~ktf["failed"]]
        for loss, number in by_loss.items():
            own = spearman[spearman["target"].isin([target, label]) & (spearman["loss"] == loss)]
            own = own[own["view"] == ACROSS_STEPS]
            unlike = NOT_RUN if own.empty else _other_labels(ktf, labelled)
            if not unlike and (steps := own["points"].iloc[0]) != STEPS:
                unlike = f"Ours has {counted(steps, 'step')}, and theirs {STEPS}."
            notes = [_data_note(target, release), "The noise is another draw."]
            if len(ktf) not in (0, DOMAINS):
                notes.append(f"Ours averages {counted(len(ktf), 'domain')}, and theirs {DOMAINS}.")
            ours = np.nan if unlike else own["rho"].iloc[0]
            quantity = f"Spearman's ρ, {loss}"
            yield (
                "Section VI-B1",
                quantity,
                f"Noise → {label}",
                number,
                ours,
                unlike or " ".join(notes),
            )


def _accuracies(facts: Facts, runs: pd.DataFrame, release: bool) -> Iterator[Row]:
    # A permuted source keeps its name, but is another task.
    runs = runs[(runs["question"] != Question.CATEGORIES) | is_reference(runs)]
    for log in facts["logs"]:
        method, target, trials = log["method"], log["target"], log.get("trials", TRIALS)
        name, (target_label, labelled) = METHODS[method].class_name, facts["datasets"][target]
        of_log = runs[(runs["method"] == method) & (runs["target"] == target)]
        for source, numbers in log["accuracy"].items():
            source_name, source_label = _source(facts, source)
            own = of_log[of_log["source"] == source_name].drop_duplicates("trial")
            done = own[~own["failed"]]
            unlike = log.get("unlike") or _other_labels(own, labelled)
            if done.empty:
                unlike = unlike or (NOT_RUN if own.empty else "Every run failed.")
            notes = [_data_note(target, release), log.get("note", "")]
            if source != source_name:
                notes.append("The noise is another draw.")
            if len(done) != trials:
                notes.append(f"Ours averages {counted(len(done), 'trial')}, and theirs {trials}.")
            measures = {
                f"{name}, accuracy": "accuracy",
                f"{name}, oracle accuracy": "oracle_accuracy",
            }
            for (quantity, column), number in zip(
                measures.items(), np.atleast_1d(numbers), strict=False
            ):
                ours = np.nan if unlike or column not in done else done[column].mean()
                note = unlike or " ".join(filter(None, notes))
                yield (
                    log["origin"],
                    quantity,
                    f"{source_label} → {target_label}",
                    number,
                    ours,
                    note,
                )


def _task_counts(facts: Facts, runs: pd.DataFrame) -> Iterator[Row]:
    """Only a study that has one of the paper's targets is taken for a rerun of it."""
    targets = runs["target"].astype(str).str.removesuffix("_half2")
    reruns = runs.loc[targets.isin([*RELEASED, "webcam_decaf6", "dslr_decaf6"]), "study"]
    for study, (section, number) in facts["tasks"].items():
        own = runs[runs["study"].isin(reruns) & (runs["study"] == study)]
        count = len(own.drop_duplicates(["panel", "level"]))
        task = f"{study} (Section {section})"
        yield "The paper's text", "Tasks", task, number, count or np.nan, "" if count else NOT_RUN


def _source(facts: Facts, source: str) -> tuple[str, str]:
    """Its name in the table of runs, and its label."""
    if source in facts["datasets"]:
        return source, facts["datasets"][source][0]
    distribution, rows, width = source.split()
    name = f"{distribution}_{REUTERS_CLASSES}x{rows}x{width}"
    return name, f"{distribution.title()} noise, {rows} × {width}"


def _other_labels(runs: pd.DataFrame, labelled: int) -> str:
    """Why these runs are of another task, if they are. A table that does not say has 0."""
    others = set(runs["labelled"]) - {labelled, 0}
    return f"Ours has {min(others):g} labels per class, and theirs {labelled}." if others else ""


def _data_note(target: str, release: bool) -> str:
    if release and target in RELEASED:
        return "The target and its splits are the authors'."
    if target == "reuters_sp":
        return "The PCA, the sample and the splits of Reuters are our own."
    return "The splits are our own, on a public copy of the features."
