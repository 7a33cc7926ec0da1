"""Paired comparisons of methods: the one routine behind every "better" and "worse"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from shda.analysis.runs import METHOD, SPLIT, TARGET, codes, groups
from shda.analysis.statistics import Verdict, check_alpha, holm, paired_estimate, split_means
from shda.registry import Role

COLUMNS = [
    *(*METHOD, "against", "against_label", "against_role", "verdict", "difference", "low", "high"),
    *("p", "lowest_target", "highest_target", "splits", "failed"),
]
# Of two methods, the one that stands higher is the subject of their comparison.
STANDING: dict[str, int] = {Role.BASELINE: 0, Role.CONTROL: 1, Role.OURS: 3, Role.USER: 3}


@dataclass(frozen=True)
class Entrant:
    """A method, with its score at each place: one level of one panel, on one split."""

    method: str
    label: str
    role: str
    uses_source: bool
    shortened: bool
    failed: int
    scores: np.ndarray

    @property
    def standing(self) -> int:
        return STANDING.get(self.role, 2 if self.uses_source else 1)

    @property
    def is_newcomer(self) -> bool:
        return self.role in (Role.OURS, Role.USER)


def compare(
    runs: pd.DataFrame,
    keys: Sequence[str],
    wanted: Callable[[Entrant, Entrant], bool] = lambda method, other: True,
    metric: str = "accuracy",
) -> Iterator[dict[str, Any]]:
    """Test each pair of methods once within each group of ``keys``, if it is ``wanted``.

    Runs meet at the same place, and a target-only run meets every place of its split. A split's
    differences are then averaged, so that it counts once.
    """
    places, splits = codes(runs, ["panel", "level", *SPLIT]), codes(runs, SPLIT)
    targets, values = codes(runs, TARGET), runs[metric].to_numpy(float)
    failed, shortened = runs["failed"].to_numpy(), runs["shortened"].to_numpy()
    entrants: dict[tuple, list[tuple]] = {}
    for (*names, method, label, role, uses_source), rows in groups(
        runs, [*keys, *METHOD, "uses_source"]
    ):
        entrants.setdefault(tuple(names), []).append((method, label, role, uses_source, rows))

    for group, members in entrants.items():
        everyone = np.concatenate([rows for *_, rows in members])
        shared = everyone[np.unique(places[everyone], return_index=True)[1]]
        field = []
        for method, label, role, uses_source, rows in members:
            unit = places if uses_source else splits
            scores = np.full(unit.max() + 1, np.nan)
            means, units = split_means(values[rows], unit[rows], unit[rows])
            scores[units] = means
            marks = (shortened[rows].any(), len(set(unit[rows][failed[rows]])))
            field.append(Entrant(method, label, role, uses_source, *marks, scores[unit[shared]]))
        for lower, higher in combinations(sorted(field, key=lambda one: one.standing), 2):
            if wanted(higher, lower) or wanted(lower, higher):
                pair = (higher, lower) if wanted(higher, lower) else (lower, higher)
                row = _test(*pair, splits[shared], targets[shared])
                if row["splits"] or row["failed"]:
                    yield dict(zip(keys, group, strict=True)) | row


def judge(
    rows: Sequence[dict[str, Any]], keys: Sequence[str], family: Sequence[str], alpha: float
) -> pd.DataFrame:
    """Tabulate comparisons under their ``keys``, with Holm's correction within each ``family``."""
    check_alpha(alpha)
    table = pd.DataFrame(rows, columns=[*keys, *COLUMNS])
    p = table["p"].to_numpy(float, copy=True)
    for _, members in groups(table, family):
        p[members] = holm(p[members])
    direction = np.where(table["difference"] > 0, Verdict.BETTER, Verdict.WORSE)
    return table.assign(p=p, verdict=np.where(p < alpha, direction, table["verdict"]))


def _test(
    method: Entrant, other: Entrant, splits: np.ndarray, targets: np.ndarray
) -> dict[str, Any]:
    differences, targets = split_means(method.scores - other.scores, splits, targets)
    names = (method.method, method.label, method.role, other.method, other.label, other.role)
    row: dict[str, Any] = dict(zip(COLUMNS, names, strict=False))
    row |= {"splits": len(differences), "failed": method.failed + other.failed}
    if not len(differences):
        return row | {"verdict": Verdict.FAILED}
    estimate = paired_estimate(differences, targets)
    low, high = estimate.interval()
    by_target = [differences[targets == target].mean() for target in np.unique(targets)]
    row |= {"difference": estimate.mean, "low": low, "high": high}
    row |= {"lowest_target": min(by_target), "highest_target": max(by_target)}
    if method.shortened or other.shortened:
        return row | {"verdict": Verdict.SHORTENED}
    return row | {"verdict": Verdict.INCONCLUSIVE, "p": estimate.p_beyond()}
