"""Whether the paper's three observations hold, by fixed rules applied to the tables of tests."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from shda.analysis.correlation import ACROSS_DOMAINS, ACROSS_STEPS
from shda.analysis.runs import KINDS, with_question
from shda.analysis.statistics import Verdict
from shda.analysis.verdicts import NOISE_VS_REAL, POOLED_CONTRAST
from shda.core.questions import Question, SourceKind
from shda.registry import Role

STRONG, WEAK = -0.7, -0.3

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


class Finding(StrEnum):
    HOLDS = "holds"
    MIXED = "mixed"
    FAILS = "fails"
    INCONCLUSIVE = "inconclusive"
    NOT_TESTED = "not tested"


@dataclass(frozen=True)
class Check:
    """One line of evidence. Each vote is 1 (for the claim), -1 (against) or 0 (undecided)."""

    name: str
    votes: list[int]
    in_paper: bool = True

    @property
    def verdict(self) -> Finding:
        pro, contra = self.votes.count(1), self.votes.count(-1)
        if not self.votes:
            return Finding.NOT_TESTED
        if pro == len(self.votes):
            return Finding.HOLDS
        if pro and contra:
            return Finding.MIXED
        return Finding.FAILS if 2 * contra > len(self.votes) else Finding.INCONCLUSIVE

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
    tests = _votable(equivalence, "contrast difference margin largest_difference")
    rivals = _votable(comparisons, "level method against_role")
    rhos = pd.DataFrame(spearman).reindex(columns=["view", "rho", "low", "high"])
    steps, domains = rhos[rhos["view"] == ACROSS_STEPS], rhos[rhos["view"] == ACROSS_DOMAINS]
    over_steps = _votes(steps["rho"] <= STRONG, steps["rho"] > WEAK)
    over_domains = _votes(domains["high"] < 0, domains["low"] > WEAK)
    checks = {
        1: [
            Check("Permuting the categories changes nothing", _same(tests, Question.CATEGORIES)),
            Check("Swapping the dataset changes nothing", _same(tests, Question.FEATURES)),
        ],
        2: [
            Check("Noise does as well as a real source", _as_good(tests)),
            Check("Noise beats the supervised baselines", _beats(rivals, Role.BASELINE)),
            Check("Noise beats the semi-supervised controls", _beats(rivals, Role.CONTROL), False),
        ],
        3: [
            Check("Lower source losses go with gains across steps", over_steps),
            Check("They also do across noise domains", over_domains, False),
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


def _combine(checks: list[Check]) -> Finding:
    return Check("all", [vote for check in checks for vote in check.votes]).verdict


def _votes(pro: pd.Series, contra: pd.Series) -> list[int]:
    return np.select([contra.to_numpy(bool), pro.to_numpy(bool)], [-1, 1], 0).tolist()


def _votable(table: pd.DataFrame | None, columns: str) -> pd.DataFrame:
    """The paper's methods' tests. Without a table there are none, under these ``columns``."""
    if table is None or table.empty:
        table = pd.DataFrame(columns=["study", "role", "verdict", *columns.split()])
    return with_question(
        table[(table["role"] == Role.PAPER) & (table["verdict"] != Verdict.FAILED)]
    )


def _same(tests: pd.DataFrame, question: Question) -> list[int]:
    verdicts = tests.loc[tests["question"] == question, "verdict"]
    return _votes(verdicts == Verdict.EQUIVALENT, verdicts == Verdict.DIFFERENT)


def _as_good(tests: pd.DataFrame) -> list[int]:
    asked = tests["question"].isin([Question.NOISE_FOR_REAL, Question.NOISE_SHARE])
    rows = tests[asked & tests["contrast"].isin([NOISE_VS_REAL, POOLED_CONTRAST])]
    different = rows["verdict"] == Verdict.DIFFERENT
    # The verdict rests on the pooled mean if that is beyond the margin, or else on single levels.
    pooled = rows["difference"].abs() >= rows["margin"]
    gain = rows["difference"].where(pooled, rows["largest_difference"]) > 0
    equivalent = rows["verdict"] == Verdict.EQUIVALENT
    return _votes(equivalent | (different & pooled & gain), different & ~gain)


def _beats(rivals: pd.DataFrame, role: Role) -> list[int]:
    with_noise = rivals["question"] == Question.NOISE_SHAPE
    with_noise |= rivals["level"] == KINDS[SourceKind.NOISE]
    rows = rivals[with_noise & (rivals["against_role"] == role)]
    tests = [rows["study"], rows["method"]]
    better, worse = rows["verdict"] == Verdict.BETTER, rows["verdict"] == Verdict.WORSE
    return _votes(better.groupby(tests).all(), worse.groupby(tests).any())
