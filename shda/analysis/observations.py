"""Whether the paper's three observations hold, by fixed rules applied to the tables of tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shda.analysis.correlation import ACROSS_DOMAINS, ACROSS_STEPS
from shda.analysis.verdicts import NOISE

STRONG, WEAK = -0.7, -0.3
NOISE_STUDIES = ("noise_scale", "noise_count", "noise_width", "noise_distribution")

CLAIMS = {
    1: "The source's categories and features hardly affect accuracy on the target.",
    2: "Noise, used as the source, can carry transferable knowledge.",
    3: "That knowledge lies in the source's discriminability and transferability.",
}
RULES = {
    1: "Each of the paper's methods is a test in the permutation study and in the cross-dataset "
    "study. Equivalent counts for the claim, and different against it.",
    2: "Each of the paper's methods is a test in each study with noise. Against a real source, it "
    "counts for the claim if noise is equivalent or better, and against if worse. Against "
    "baselines or controls, it counts for if it beats all, and against if it loses to one.",
    3: f"Each target and source loss is a test. Across steps, rho of at most {STRONG} counts for "
    f"the claim, and rho above {WEAK} against it. Across domains, an interval wholly above {WEAK} "
    "counts against, and otherwise one wholly below 0 counts for.",
}


@dataclass(frozen=True)
class Check:
    """One line of evidence. Each vote is 1 (for the claim), -1 (against) or 0 (undecided)."""

    name: str
    votes: list[int]
    in_paper: bool = True

    @property
    def verdict(self) -> str:
        pro, contra = self.votes.count(1), self.votes.count(-1)
        if not self.votes:
            return "not tested"
        if pro == len(self.votes):
            return "holds"
        if pro and contra:
            return "mixed"
        return "fails" if 2 * contra > len(self.votes) else "inconclusive"

    def __str__(self) -> str:
        name = self.name if self.in_paper else f"{self.name} (beyond the paper)"
        pro, contra, undecided = map(self.votes.count, (1, -1, 0))
        tally = f" ({pro} for, {contra} against, {undecided} undecided)" if self.votes else ""
        return f"{name}: {self.verdict}{tally}."


def observations(
    equivalence: pd.DataFrame | None = None,
    comparisons: pd.DataFrame | None = None,
    spearman: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One row per observation, with a line of ``evidence`` for each check.

    ``verdict`` weighs every check, and ``paper_checks`` only those of a kind that the paper made.
    Methods that are not the paper's have no vote.
    """
    checks = {
        1: [
            Check("Permuting the categories changes nothing", _same(equivalence, "permutation")),
            Check("Swapping the dataset changes nothing", _same(equivalence, "cross_dataset")),
        ],
        2: [
            Check("Noise does as well as a real source", _as_good(equivalence)),
            Check("Noise beats the supervised baselines", _beats(comparisons, "baseline")),
            Check(
                "Noise beats the semi-supervised controls", _beats(comparisons, "control"), False
            ),
        ],
        3: [
            Check("Lower source losses go with gains across steps", _over_steps(spearman)),
            Check("They also do across noise domains", _over_domains(spearman), False),
        ],
    }
    return pd.DataFrame(
        {
            "observation": number,
            "claim": claim,
            "verdict": _combine(checks[number]),
            "paper_checks": _combine([check for check in checks[number] if check.in_paper]),
            "evidence": "\n".join(map(str, checks[number])),
            "rule": RULES[number],
        }
        for number, claim in CLAIMS.items()
    )


def _combine(checks: list[Check]) -> str:
    return Check("all", [vote for check in checks for vote in check.votes]).verdict


def _votes(pro: pd.Series, contra: pd.Series) -> list[int]:
    return np.select([contra.to_numpy(bool), pro.to_numpy(bool)], [-1, 1], 0).tolist()


def _same(equivalence: pd.DataFrame | None, study: str) -> list[int]:
    if equivalence is None or equivalence.empty:
        return []
    rows = equivalence[(equivalence["study"] == study) & (equivalence["role"] == "paper")]
    return _votes(rows["verdict"] == "equivalent", rows["verdict"] == "different")


def _as_good(equivalence: pd.DataFrame | None) -> list[int]:
    if equivalence is None or equivalence.empty:
        return []
    with_noise = equivalence["study"].isin(["text_vs_noise", "injection"])
    with_noise |= equivalence["contrast"] == "noise vs real"
    rows = equivalence[with_noise & (equivalence["role"] == "paper")]
    different = rows["verdict"] == "different"
    # The verdict rests on the pooled mean if that is beyond the margin, or else on single levels.
    pooled = rows["difference"].abs() >= rows["margin"]
    gain = rows["difference"].where(pooled, rows["largest_difference"]) > 0
    return _votes(
        (rows["verdict"] == "equivalent") | (different & pooled & gain), different & ~gain
    )


def _beats(comparisons: pd.DataFrame | None, role: str) -> list[int]:
    if comparisons is None or comparisons.empty:
        return []
    study, level = comparisons["study"], comparisons["level"]
    with_noise = study.isin(NOISE_STUDIES) | (level == NOISE)
    rows = comparisons[
        with_noise & (comparisons["role"] == "paper") & (comparisons["against_role"] == role)
    ]
    rows = rows.assign(better=rows["verdict"] == "better", worse=rows["verdict"] == "worse")
    tests = rows.groupby(["study", "method"])
    return _votes(tests["better"].all(), tests["worse"].any())


def _over_steps(spearman: pd.DataFrame | None) -> list[int]:
    if spearman is None or spearman.empty:
        return []
    rho = spearman.loc[spearman["view"] == ACROSS_STEPS, "rho"]
    return _votes(rho <= STRONG, rho > WEAK)


def _over_domains(spearman: pd.DataFrame | None) -> list[int]:
    if spearman is None or spearman.empty:
        return []
    rows = spearman[spearman["view"] == ACROSS_DOMAINS]
    return _votes(rows["high"] < 0, rows["low"] > WEAK)
