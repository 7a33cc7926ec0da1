"""From the table of runs to means, equivalence verdicts and paired comparisons.

docs/statistics.md states the rules and the columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shda.analysis.pairs import Entrant, compare, judge
from shda.analysis.runs import (
    KINDS,
    METHOD,
    SPLIT,
    TARGET,
    codes,
    complete,
    groups,
    is_reference,
    is_universal,
    tested,
)
from shda.analysis.statistics import (
    Estimate,
    Verdict,
    check_alpha,
    holm,
    holm_margins,
    intervals,
    paired_estimate,
    split_means,
)
from shda.core.questions import Question, SourceKind
from shda.errors import InputError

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
    *("largest_difference", "largest_at", "splits", "pairs", "failed", "note"),
]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy, its interval, the oracle's mean and seconds, per level and method."""
    runs = complete(runs)
    runs = runs[~is_universal(runs)]
    keys = ["study", "panel", "level", *METHOD]
    more = {"oracle_accuracy": "mean", "seconds": "mean", "failed": "sum"}
    means = runs.reindex(columns=[*keys, *more]).groupby(keys, sort=False, dropna=False).agg(more)
    table = intervals(runs, keys, "accuracy").rename(columns={"mean": "accuracy"})
    return table.join(means.reset_index(drop=True))


def equivalence(runs: pd.DataFrame, margin: float = 1.0, alpha: float = 0.05) -> pd.DataFrame:
    """Judge, for each study and method that uses a source, whether changing the source matters.

    ``margin`` is in points of accuracy. ``alpha`` bounds, within each study, the chance of any
    false "equivalent" and, separately, the chance of any "different" when nothing has an effect.
    """
    if not 0 < margin < np.inf:
        raise InputError(f"The equivalence margin must be a positive number, not {margin}.")
    check_alpha(alpha)
    pairs = _pairs(tested(runs))
    differences, cells = pairs["difference"].to_numpy(float), pairs["cell"].to_numpy()
    splits, targets = codes(pairs, SPLIT), codes(pairs, TARGET)
    keys = ["study", "question", "contrast", *METHOD]
    effects: dict[str, list[_Effect]] = {}
    untested: dict[str, list[dict[str, Any]]] = {}
    for names, own in groups(pairs, keys):
        kept = own[np.isfinite(differences[own])]
        by_split, strata = split_means(differences[kept], splits[kept], targets[kept])
        row: dict[str, Any] = dict(zip(keys, names, strict=True)) | {"margin": float(margin)}
        row |= {"splits": len(by_split), "pairs": len(kept), "failed": len(own) - len(kept)}
        if len(kept):
            by_cell = {
                cell: paired_estimate(differences[kept][cells[kept] == cell])
                for cell in sorted(set(cells[kept]))
            }
            effect = _Effect(paired_estimate(by_split, strata), by_cell, row)
            effects.setdefault(row["study"], []).append(effect)
        else:
            row |= {"verdict": Verdict.FAILED, "note": _left_out(row)}
            untested.setdefault(row["study"], []).append(row)
    rows: list[dict[str, Any]] = []
    for study in runs["study"].unique():
        rows += [*_judge(effects.get(study, []), margin, alpha), *untested.get(study, [])]
    return pd.DataFrame(rows, columns=EQUIVALENCE_COLUMNS)


def comparisons(runs: pd.DataFrame, alpha: float = 0.05) -> pd.DataFrame:
    """Compare each method with the target-only ones, and each newcomer with all, split by split.

    Two target-only methods meet once, under the study ``target_only``, however many studies
    repeat their runs. Holm's correction covers each study.
    """
    runs = tested(runs)
    kinds = runs["source_kind"].map(KINDS).where(runs["question"] == Question.NOISE_FOR_REAL)
    runs = runs.assign(sources=kinds.astype(object).fillna(ALL_LEVELS))
    target_only = runs[~runs["uses_source"]].drop_duplicates(["label", *SPLIT])
    target_only = target_only.assign(study=TARGET_ONLY_STUDY, question="", sources=ALL_LEVELS)
    keys = ["study", "question", "sources"]
    rows = [*compare(runs, keys, _meet_in_study), *compare(target_only, keys)]
    return judge(rows, keys, ["study"], alpha).rename(columns={"sources": "level"})


def _meet_in_study(method: Entrant, other: Entrant) -> bool:
    """Two methods of the paper do not meet, and two target-only methods meet elsewhere."""
    both_from_paper = method.standing == other.standing == 2
    return (method.uses_source or other.uses_source) and not both_from_paper


def _left_out(row: dict[str, Any]) -> str:
    total = row["failed"] + row["pairs"]
    return f"Left out for a failed run: {row['failed']} of {total} pairs." if row["failed"] else ""


def _pairs(runs: pd.DataFrame) -> pd.DataFrame:
    """Each contrast's runs, with their ``difference`` from the reference on the same split."""
    runs = runs.assign(is_reference=is_reference(runs))
    runs = runs[runs["uses_source"] & (runs["question"] != Question.SOURCE_LOSSES)]
    by_kind = runs["question"] == Question.NOISE_FOR_REAL
    kinds, first = runs["source_kind"].where(by_kind), runs["is_reference"]
    sides = {POOLED_CONTRAST: (~by_kind & ~first, ~by_kind & first)}
    sides |= {name: (kinds == a, kinds == b) for name, (a, b) in KIND_CONTRASTS.items()}
    keys = ["study", "panel", *METHOD, *SPLIT]
    runs = runs[[*keys, "question", "level", "source", "accuracy"]]
    changed, reference = (
        pd.concat(runs[side[end]].assign(contrast=name) for name, side in sides.items())
        for end in (0, 1)
    )
    pairs = changed.merge(reference, on=[*keys, "question", "contrast"], suffixes=("", "_0"))
    # Two panels of one target share their noise, and so may hold the same pair of runs.
    pairs = pairs.drop_duplicates(list(pairs.columns.drop("panel")))
    return pairs.assign(
        difference=pairs["accuracy"] - pairs["accuracy_0"],
        cell=pairs["panel"].astype(str) + ": " + pairs["level"].astype(str),
    )


@dataclass(frozen=True)
class _Effect:
    """One method's response to one contrast: pooled, and in each cell (a panel's level)."""

    pooled: Estimate
    cells: dict[str, Estimate]
    description: dict[str, Any]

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
            "smallest_margin": smallest_margin,
            "every_level_margin": np.max([abs(c.mean) + c.reach(alpha) for c in cells.values()]),
            "p_equivalent": p_equivalent[i],
            "p_different": p_different[i],
            "largest_difference": cells[largest].mean,
            "largest_at": largest,
            "note": f"{note} {_left_out(effect.description)}".strip(),
        }
