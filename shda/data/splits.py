"""Which target rows keep their labels in a trial, and the class orders of the permuted tasks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shda.core.arrays import seed_from
from shda.data.domain import Domain
from shda.errors import InputError


@dataclass(frozen=True)
class Split:
    """The ``rows`` of a domain that a trial uses, and a mask of those that are ``labelled``."""

    rows: np.ndarray
    labelled: np.ndarray


def splits(
    domain: Domain, labelled: float, trials: Sequence[int], as_given: bool
) -> dict[int, Split]:
    """The domain's own splits, if they are wanted or have that many labels, or else drawn ones."""
    given = [
        Split(*map(np.array, (s["rows"], s["labelled"]))) for s in domain.notes.get("splits", ())
    ]
    if given and (as_given or given[0].labelled.sum() == labelled * len(domain.classes)):
        return dict(enumerate(given))
    return {trial: draw_split(domain.y, labelled, trial) for trial in trials}


def draw_split(y: np.ndarray, per_class: float, trial: int) -> Split:
    """Label ``per_class`` rows of each class or, if that is below 1, this share rounded up."""
    rng = np.random.RandomState(trial)
    labelled = np.zeros(len(y), dtype=bool)
    for c in np.unique(y):
        rows = np.flatnonzero(y == c)
        count = math.ceil(round(per_class * len(rows), 9)) if per_class < 1 else int(per_class)
        if count > len(rows):
            raise InputError(
                f"Class number {c + 1} has {len(rows)} rows, too few to label {count} of them. "
                "Lower the dataset's `labelled` setting."
            )
        labelled[rng.permutation(rows)[:count]] = True
    if labelled.all():
        raise InputError("The split leaves no unlabelled row. Lower the `labelled` setting.")
    return Split(np.arange(len(y)), labelled)


def class_order(n_classes: int, number: int) -> np.ndarray:
    """Return the new index of each class: order 1 is the identity, the rest derangements.

    Orders are distinct for as long as the classes have unused derangements.
    """
    rng = np.random.default_rng(seed_from("class order", n_classes))
    identity = tuple(range(n_classes))
    available = {2: 1, 3: 2, 4: 9, 5: 44, 6: 265}.get(n_classes, number)
    orders = [identity]
    while len(orders) < number:
        order = tuple(rng.permutation(n_classes))
        moves_all = all(new != old for new, old in zip(order, identity, strict=True))
        if moves_all and (order not in orders or len(orders) > available):
            orders.append(order)
    return np.array(orders[number - 1])
