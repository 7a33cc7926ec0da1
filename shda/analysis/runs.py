"""The table of runs: what identifies a method and a split, and the columns that may be left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shda.core.questions import Question, SourceKind
from shda.errors import InputError
from shda.registry import UNIVERSAL_METHODS

METHOD = ["method", "label", "role"]
TARGET = ["target", "labelled"]
SPLIT = [*TARGET, "trial"]

KINDS = {
    SourceKind.REAL: "Real source",
    SourceKind.NOISE: "Noise",
    SourceKind.MIXED: "Mixed source",
    SourceKind.INDICATORS: "Class indicators",
}
# What a study asks in a user's table that does not say.
USUAL_QUESTIONS = {
    "permutation": Question.CATEGORIES,
    "cross_dataset": Question.FEATURES,
    "text_vs_noise": Question.NOISE_FOR_REAL,
    "control": Question.NOISE_FOR_REAL,
    "injection": Question.NOISE_SHARE,
} | {f"noise_{x}": Question.NOISE_SHAPE for x in ("scale", "count", "width", "distribution")}


def with_marks(table: pd.DataFrame) -> pd.DataFrame:
    """Add the flags ``failed`` and ``shortened``, and give each method a label of its own."""
    labels = table["label"]
    shared = table.groupby("label")["method"].transform("nunique") > 1
    return table.assign(
        label=labels.mask(shared, labels.astype(str) + " [" + table["method"].astype(str) + "]"),
        failed=_filled(table, "error", "") != "",
        shortened=_filled(table, "shortened", False).astype(bool),
    )


def with_question(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        question=_filled(table, "question", _named(table["study"], USUAL_QUESTIONS))
    )


def complete(runs: pd.DataFrame) -> pd.DataFrame:
    """Fill in every column that a user's table may lack."""
    runs = with_question(with_marks(runs.reset_index(drop=True)))
    kinds = _named(runs["level"], {name: kind for kind, name in KINDS.items()})
    by_position = np.where(is_reference(runs), SourceKind.REAL, SourceKind.NOISE)
    return runs.assign(
        source=_filled(runs, "source", runs["panel"]),
        source_kind=_filled(runs, "source_kind", kinds.mask(kinds == "", by_position)),
        labelled=_filled(runs, "labelled", 0),
        uses_source=runs["uses_source"].astype(bool),
        accuracy=runs["accuracy"].mask(runs["failed"]),
    )


def pairable(runs: pd.DataFrame) -> pd.DataFrame:
    """Complete the runs, and refuse those that cannot be paired."""
    runs = complete(runs)
    faults = {
        "has no accuracy": runs["accuracy"].isna() & ~runs["failed"],
        "is listed twice": runs.duplicated(["study", "panel", "level", "label", *SPLIT]),
    }
    for fault, rows in faults.items():
        if rows.any():
            run = runs[rows].iloc[0]
            raise InputError(
                f"Trial {run['trial']} of {run['label']} {fault} in the study {run['study']} "
                f"(panel {run['panel']!r}, level {run['level']!r})."
            )
    return runs


def is_reference(runs: pd.DataFrame) -> pd.Series:
    """Which runs are at their panel's first level."""
    return runs["level"] == runs.groupby(["study", "panel"])["level"].transform("first")


def is_universal(runs: pd.DataFrame) -> pd.Series:
    """Which runs belong to a study of universal adaptation."""
    if "rejected" not in runs:
        return pd.Series(False, runs.index)
    rejects = runs["rejected"].notna() | runs["method"].isin(UNIVERSAL_METHODS)
    return (runs["question"] == "") & runs["study"].isin(runs.loc[rejects, "study"])


def tested(runs: pd.DataFrame) -> pd.DataFrame:
    """The semi-supervised runs that enter tests."""
    runs = pairable(runs)
    return runs[(runs["question"] != Question.CURVE) & ~is_universal(runs)]


def codes(table: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """Number the groups of ``keys`` in the order met, and give each row its group's number."""
    return table.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()


def groups(table: pd.DataFrame, keys: Sequence[str]) -> list[tuple[tuple, np.ndarray]]:
    """Each group's keys and row positions, in the order met. Far quicker than a table for each."""
    number = codes(table, keys)
    order = np.argsort(number, kind="stable")
    starts = np.unique(number[order], return_index=True)[1]
    names = table[list(keys)].iloc[order[starts]].itertuples(index=False, name=None)
    return list(zip(names, np.split(order, starts[1:]), strict=False))


def _filled(table: pd.DataFrame, column: str, default: object) -> pd.Series:
    if column not in table:
        return pd.Series(default, table.index)
    values = table[column]
    return values.astype(object).where(values.notna(), default) if values.hasnans else values


def _named(keys: pd.Series, names: dict) -> pd.Series:
    return pd.Series([str(names.get(key, "")) for key in keys.tolist()], keys.index, object)
