"""From the table of runs to means, equivalence verdicts and paired comparisons.

docs/statistics.md states the rules and the columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from shda.analysis.runs import KINDS, METHOD, SPLIT, is_reference, with_sources
from shda.analysis.statistics import (
    Estimate,
    Verdict,
    holm,
    holm_margins,
    intervals,
    paired_estimate,
)
from shda.core.questions import Question, SourceKind
from shda.errors import InputError
from shda.registry import Role

NOISE_VS_REAL = "noise vs real"
KIND_CONTRASTS = {
    NOISE_VS_REAL: (SourceKind.NOISE, SourceKind.REAL),
    "indicators vs real": (SourceKind.INDICATORS, SourceKind.REAL),
    "noise vs indicators": (SourceKind.NOISE, SourceKind.INDICATORS),
}
POOLED_CONTRAST = "other levels vs first"

TARGET_ONLY_STUDY = "target_only"
ALL_LEVELS = "all"

EQUIVALENCE_COLUMNS = [
    *("study", "question", "contrast", *METHOD, "verdict", "difference", "low", "high", "margin"),
    *("smallest_margin", "every_level_margin", "p_equivalent", "p_different"),
    *("largest_difference", "largest_at", "splits", "pairs", "note"),
]
COMPARISON_COLUMNS = [
    *("study", "question", "level", *METHOD, "against", "against_label", "against_role", "verdict"),
    *("difference", "low", "high", "p", "lowest_target", "highest_target", "splits"),
]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy, its interval, the oracle's mean and seconds, per level and method."""
    keys = ["study", "panel", "level", *METHOD]
    means = runs.groupby(keys, sort=False, dropna=False)[["oracle_accuracy", "seconds"]].mean()
    table = intervals(runs, keys, "accuracy").rename(columns={"mean": "accuracy"})
    return table.join(means.reset_index(drop=True))


def equivalence(runs: pd.DataFrame, margin: float = 1.0, alpha: float = 0.05) -> pd.DataFrame:
    """Judge, for each study and method that uses a source, whether changing the source matters.

    ``margin`` is in points of accuracy. ``alpha`` bounds, within each study, the chance of any
    false "equivalent" and, separately, the chance of any "different" when nothing has an effect.
    """
    if not 0 < margin < np.inf:
        raise InputError(f"The equivalence margin must be a positive number, not {margin}.")
    _check(runs, alpha)
    rows: list[dict[str, Any]] = []
    for (study, question), study_runs in with_sources(runs).groupby(
        ["study", "question"], sort=False
    ):
        effects = [
            _Effect.of(pairs, study=study, question=question, contrast=contrast, **_names(pairs))
            for contrast, differences in _contrasts(question, study_runs)
            for _, pairs in differences.groupby(METHOD, sort=False)
        ]
        rows += _judge(effects, margin, alpha)
    return pd.DataFrame(rows, columns=EQUIVALENCE_COLUMNS)


def comparisons(runs: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """Compare each method with the target-only ones, and each newcomer with all, split by split.

    Two target-only methods meet once, under the study ``target_only``, however many studies
    repeat their runs. Holm's correction covers each study.
    """
    _check(runs, alpha)
    rows: list[dict[str, Any]] = []
    runs = with_sources(runs)
    kinds = runs["source_kind"].map(KINDS).where(runs["question"] == Question.NOISE_FOR_REAL)
    runs = runs.assign(level=kinds.astype(object).fillna(ALL_LEVELS))
    for place, own in runs.groupby(["study", "question", "level"], sort=False):
        rows += _compare(own, *place)
    target_only = runs[~runs["uses_source"].astype(bool)].drop_duplicates(METHOD + SPLIT)
    rows += _compare(target_only, TARGET_ONLY_STUDY, "", ALL_LEVELS)

    table = pd.DataFrame(rows, columns=COMPARISON_COLUMNS)
    table["p"] = table.groupby("study")["p"].transform(holm)
    direction = np.where(table["difference"] > 0, Verdict.BETTER, Verdict.WORSE)
    table["verdict"] = np.where(table["p"] < alpha, direction, Verdict.INCONCLUSIVE)
    return table


def _check(runs: pd.DataFrame, alpha: float) -> None:
    if not 0 < alpha < 0.5:
        raise InputError(f"The error rate alpha must lie between 0 and 0.5, not {alpha}.")
    faults = {
        "has no accuracy": runs["accuracy"].isna(),
        "is listed twice": runs.duplicated(["study", "panel", "level", *METHOD, *SPLIT]),
    }
    for fault, rows in faults.items():
        if rows.any():
            run = runs[rows].iloc[0]
            raise InputError(
                f"Trial {run['trial']} of {run['label']} {fault} in the study {run['study']} "
                f"(panel {run['panel']!r}, level {run['level']!r})."
            )


def _names(runs: pd.DataFrame) -> dict[str, str]:
    return {column: runs[column].iloc[0] for column in METHOD}


def _contrasts(question: str, runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each contrast's runs, with their ``difference`` from the reference on that split."""
    kinds = runs["source_kind"]
    if question == Question.NOISE_FOR_REAL:
        sides = {name: (kinds == a, kinds == b) for name, (a, b) in KIND_CONTRASTS.items()}
    else:
        is_first = is_reference(runs)
        sides = {POOLED_CONTRAST: (~is_first, is_first)}
    keys = ["panel", *METHOD, *SPLIT]
    for name, (changed, reference) in sides.items():
        pairs = runs[changed & runs["uses_source"].astype(bool)].merge(
            runs.loc[reference, [*keys, "accuracy"]], on=keys, suffixes=("", "_reference")
        )
        yield name, pairs.assign(difference=pairs["accuracy"] - pairs["accuracy_reference"])


@dataclass(frozen=True)
class _Effect:
    """One method's response to one contrast: pooled, and in each cell (a panel's level)."""

    pooled: Estimate
    cells: dict[str, Estimate]
    description: dict[str, Any]

    @classmethod
    def of(cls, pairs: pd.DataFrame, **names: str) -> "_Effect":
        splits = pairs.groupby(SPLIT)["difference"].mean()
        differences = pairs["difference"].to_numpy()
        cells = {
            f"{panel}: {level}": paired_estimate(differences[rows])
            for (panel, level), rows in pairs.groupby(["panel", "level"]).indices.items()
        }
        pooled = paired_estimate(splits, splits.index.get_level_values("target"))
        return cls(pooled, cells, {**names, "splits": len(splits), "pairs": len(pairs)})

    def p_different(self, margin: float) -> float:
        """Half of the error rate tests the pooled mean against 0, half the cells against margin."""
        if len(self.cells) == 1 or np.isnan(self.pooled.error):
            return self.pooled.p_beyond()
        return min(1.0, 2 * self.pooled.p_beyond(), self.p_cells(margin))

    def p_cells(self, margin: float) -> float:
        smallest = np.fmin.reduce([cell.p_beyond(margin) for cell in self.cells.values()])
        return float(2 * len(self.cells) * smallest)

    def unevenness(self, alpha: float) -> float:
        """How large the cells' effects are, whatever their signs.

        The greater of their root mean square, net of sampling error, and the largest size that a
        single cell is shown to have. Neither lets opposite effects cancel.
        """
        cells = self.cells.values()
        square = np.mean([cell.mean**2 - np.nan_to_num(cell.error) ** 2 for cell in cells])
        shown = [abs(cell.mean) - cell.reach(alpha / (2 * len(cells))) for cell in cells]
        return float(np.fmax.reduce([np.sqrt(max(square, 0)), *shown]))


def _judge(effects: list[_Effect], margin: float, alpha: float) -> Iterator[dict[str, Any]]:
    """Give the verdicts of one family of tests."""
    p_equivalent = holm([effect.pooled.p_within(margin) for effect in effects])
    p_different = holm([effect.p_different(margin) for effect in effects])
    pooled_margins = holm_margins([effect.pooled for effect in effects], alpha)
    for i, effect in enumerate(effects):
        pooled, cells = effect.pooled, effect.cells
        smallest_margin = np.maximum(pooled_margins[i], effect.unevenness(alpha))
        significant = p_different[i] < alpha
        # The cell test is significant if it gave the row's p-value, or passes Holm's hardest step.
        by_cell = effect.p_cells(margin) <= max(effect.p_different(margin), alpha / len(effects))
        if np.isnan(pooled.error):
            verdict, note = Verdict.INCONCLUSIVE, "One trial gives no estimate of the error."
        elif significant and abs(pooled.mean) >= margin:
            verdict, note = Verdict.DIFFERENT, ""
        elif significant and by_cell:
            verdict, note = (
                Verdict.DIFFERENT,
                "A level lies beyond the margin, though the mean does not.",
            )
        elif smallest_margin < margin:
            verdict, note = (
                Verdict.EQUIVALENT,
                "Not zero, but within the margin." if significant else "",
            )
        elif p_equivalent[i] < alpha:
            verdict, note = (
                Verdict.INCONCLUSIVE,
                "The mean is within the margin, but levels disagree.",
            )
        else:
            verdict = Verdict.INCONCLUSIVE
            note = "Not zero, but perhaps within the margin." if significant else ""
        low, high = pooled.interval()
        largest = max(cells, key=lambda name: abs(cells[name].mean))
        yield effect.description | {
            "verdict": verdict,
            "difference": pooled.mean,
            "low": low,
            "high": high,
            "margin": float(margin),
            "smallest_margin": smallest_margin,
            "every_level_margin": np.max([abs(c.mean) + c.reach(alpha) for c in cells.values()]),
            "p_equivalent": p_equivalent[i],
            "p_different": p_different[i],
            "largest_difference": cells[largest].mean,
            "largest_at": largest,
            "note": note,
        }


def _standing(method: Any) -> int:
    """Of two methods, the one that stands higher is the subject of their comparison."""
    if method.role in (Role.OURS, Role.USER):
        return 3
    return {Role.BASELINE: 0, Role.CONTROL: 1}.get(method.role, 2 if method.uses_source else 1)


def _compare(runs: pd.DataFrame, study: str, question: str, level: str) -> Iterator[dict[str, Any]]:
    """Compare methods on the splits that they share. Each split counts once."""
    if runs.empty:
        return
    methods = runs.drop_duplicates(METHOD)[[*METHOD, "uses_source"]].itertuples(index=False)
    splits = runs.groupby(SPLIT + METHOD)["accuracy"].mean().unstack(METHOD)
    targets = pd.factorize(splits.index.get_level_values("target"))[0]
    accuracies = {names: column.to_numpy() for names, column in splits.items()}
    for other, method in combinations(sorted(methods, key=_standing), 2):
        both_from_paper = _standing(other) == _standing(method) == 2
        repeated = study != TARGET_ONLY_STUDY and not (method.uses_source or other.uses_source)
        differences = accuracies[method[:3]] - accuracies[other[:3]]
        shared = np.isfinite(differences)
        if both_from_paper or repeated or not shared.any():
            continue
        differences, strata = differences[shared], targets[shared]
        estimate = paired_estimate(differences, strata)
        low, high = estimate.interval()
        by_target = [differences[strata == target].mean() for target in np.unique(strata)]
        yield dict(zip(METHOD, method[:3], strict=True)) | {
            "study": study,
            "question": question,
            "level": level,
            "against": other.method,
            "against_label": other.label,
            "against_role": other.role,
            "difference": estimate.mean,
            "low": low,
            "high": high,
            "p": estimate.p_beyond(),
            "lowest_target": min(by_target),
            "highest_target": max(by_target),
            "splits": len(differences),
        }
