"""The table of runs: what identifies a method and a split, and the columns that may be left out."""

import numpy as np
import pandas as pd

from shda.core.questions import Question, SourceKind

METHOD = ["method", "label", "role"]
SPLIT = ["target", "trial"]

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


def with_question(table: pd.DataFrame) -> pd.DataFrame:
    stated = table["question"] if "question" in table else table["study"].map(USUAL_QUESTIONS)
    return table.assign(question=stated.astype(object).fillna(""))


def is_reference(runs: pd.DataFrame) -> pd.Series:
    """Which runs are at their panel's first level."""
    return runs["level"] == runs.groupby(["study", "panel"])["level"].transform("first")


def with_sources(runs: pd.DataFrame) -> pd.DataFrame:
    """Add ``question`` and ``source_kind``, unless they are there."""
    runs = with_question(runs)
    if "source_kind" in runs:
        return runs
    named = runs["level"].map({name: kind for kind, name in KINDS.items()})
    return runs.assign(
        source_kind=named.where(
            named.notna(), np.where(is_reference(runs), SourceKind.REAL, SourceKind.NOISE)
        )
    )
