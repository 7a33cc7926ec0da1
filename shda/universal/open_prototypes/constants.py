"""The tuned numbers of OpenPrototypes. ``python -m benchmarks.universal ablation`` varies each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """They are the same for all data. The estimator's docstring says where each one enters."""

    # The space, and the choice of a rule.
    narrow_width: int = 16
    affinity_power: float = 3
    segregation: float = 0.06

    # The rule for domains that overlap.
    reach: float = 0.8
    vote_power: float = 8
    false_alarm_cost: float = 3
    ceiling: float = 0.5

    # The rule for shifted domains.
    total_weight: float = 0.025
    shift_weight: float = 10
    many_classes: float = 4
    cautious: float = 0.55
    bold: float = 0.54
    doubt: float = 0.4
    evidence: tuple[float, float] = (0.03, 0.1)
    source_loss: float = 0.25
