"""What a universal method is given, and what is kept of its fit. The target's labels stay here.

This module is in the key of every such run.
"""

from typing import Any

import numpy as np

from shda.core.arrays import evenly_spaced
from shda.core.labels import UNKNOWN
from shda.core.problem import Run
from shda.data.domain import Domain
from shda.errors import InputError
from shda.jobs.pairing import read_only, renamed, shuffle
from shda.planning.steps import Block
from shda.store import hdf5

MOST_EMBEDDED_ROWS = 1500


class Protocol:
    """``runs`` holds the arguments of each fit, by name, and ``description`` the metadata.

    Stored classes are numbered common ones first. A method sees other numbers, which hide that.
    """

    def __init__(self, block: Block) -> None:
        source, target = self._domains(block)
        source_names = renamed(source.classes, target.classes, block.classes.pairs)
        groups = resolve_split(block.classes.split or {}, source_names, target.classes)
        common, source_private, target_private = groups
        names = common + source_private + target_private
        self.description = {"classes": names, "sizes": [len(group) for group in groups]}

        y_source = _numbers(source_names, common + source_private, names)[source.y]
        y = _numbers(target.classes, common + target_private, names)[target.y]
        self.truth = np.where(y < len(common), y, UNKNOWN)[y >= 0]
        self.source_is_common = y_source[y_source >= 0] < len(common)
        order = shuffle(len(self.truth), "target")
        self.back = order.argsort()
        self.shown = shuffle(len(common + source_private), "classes")
        self.X = read_only(target.X[np.flatnonzero(y >= 0)[order]])
        rows = np.flatnonzero(y_source >= 0)
        given = read_only(source.X[rows]), read_only(self.shown[y_source[rows]])
        self.runs = {name: Run(self.X, None, *given, run.trial) for name, run in block.runs.items()}

    def _domains(self, block: Block) -> list[Domain]:
        source = str(next(iter(block.runs.values())).source)
        return [hdf5.read_domain(path) for path in (source, block.target)]

    def arrays(self, name: str, model: Any) -> dict[str, np.ndarray]:
        """What is stored of a fitted model, with the target's rows back in their own order."""
        labels = model.transduction_ if hasattr(model, "transduction_") else model.predict(self.X)
        arrays = {"truth": self.truth, "predictions": self._classes(labels, model)}
        if hasattr(model, "score_samples"):
            arrays["scores"] = np.asarray(model.score_samples(self.X))[self.back]
        if hasattr(model, "predict_known"):
            arrays["known_predictions"] = self._classes(model.predict_known(self.X), model)
        if hasattr(model, "source_weights_") and hasattr(model, "target_weights_"):
            arrays["source_is_common"] = self.source_is_common
            arrays["source_weights"] = model.source_weights_
            arrays["target_weights"] = model.target_weights_[self.back]
        if hasattr(model, "register_"):
            arrays["register"] = model.register_[self.shown]
        rows = evenly_spaced(np.flatnonzero(self.truth >= 0), MOST_EMBEDDED_ROWS)
        if self.runs[name].random_state == 0 and hasattr(model, "transform") and len(rows):
            arrays["feature_classes"] = self.truth[rows]
            arrays["features"] = model.transform(self.X[self.back[rows]]).astype(np.float32)
        return arrays

    def _classes(self, labels: Any, model: Any) -> np.ndarray:
        labels = np.asarray(labels)
        if labels.shape != self.truth.shape or not np.isin(labels, [*self.shown, UNKNOWN]).all():
            raise InputError(
                f"{type(model).__name__} must give each row of X a class of the source, or -1."
            )
        return np.append(self.shown.argsort(), UNKNOWN)[labels.astype(int)][self.back]


def _numbers(classes: list[str], wanted: list[str], names: list[str]) -> np.ndarray:
    """Each class's place in ``names``, or -1 if it is not ``wanted``."""
    return np.array([names.index(name) if name in wanted else -1 for name in classes])


def resolve_split(
    split: dict[str, Any], source: list[str], target: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """Name the common, source-private and target-private classes.

    A group is a list of names, a number of the next free classes, or None for all that are left.
    """
    named = [str(name) for group in split.values() if isinstance(group, list) for name in group]
    if repeated := sorted({name for name in named if named.count(name) > 1}):
        raise InputError(f"The class split names {repeated} twice.")
    taken = set(named)

    def group(key: str, available: list[str], where: str) -> list[str]:
        wanted = split[key]
        if isinstance(wanted, list):
            if missing := [name for name in map(str, wanted) if name not in available]:
                raise InputError(
                    f"The split's {key} classes {missing} are not in {where}. "
                    f"The classes there are: {', '.join(available)}."
                )
            return [str(name) for name in wanted]
        names = [name for name in available if name not in taken][:wanted]
        if len(names) < (wanted or 0):
            raise InputError(f"The split wants {wanted} {key} classes, but {len(names)} are left.")
        taken.update(names)
        return names

    common = group("common", [name for name in source if name in target], "both domains")
    source_private = group("source_private", source, "the source")
    return common, source_private, group("target_private", target, "the target")
