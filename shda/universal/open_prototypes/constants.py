"""The tuned numbers of OpenPrototypes. ``python -m benchmarks.universal ablation`` varies each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """They are the same for all data. The estimator's docstring says where each one enters."""

    # The space, and the choice of a rule.
    narrow_width: int = 16
    segregation: float = 0.06

    # The rule for domains that overlap.
    overlap_neighbours: int = 10
    overlap_power: float = 3
    reach: float = 0.8
    vote_power: float = 8
    false_alarm_cost: float = 3
    ceiling: float = 0.5

    # The rule for shifted domains.
    neighbour_share: float = 0.4
    prototype_power: float = 4
    total_weight: float = 0.018
    shift_weight: float = 10
    many_classes: float = 4
    rare_power: float = 1
    loose_power: float = 0.5
    least_cosine: float = 0.2
    cautious: float = 0.15
    bold: float = 0.45
    doubt: float = 0.4
    evidence: float = 0.04
    source_loss: float = 0.25
