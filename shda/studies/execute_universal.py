"""Running and scoring universal runs. The target's labels stay here."""

from typing import Any

import numpy as np

from shda import store
from shda.analysis.open_set import mark_unknown, open_set_metrics
from shda.core.problem import Run
from shda.data.domain import Domain
from shda.errors import InputError
from shda.studies.block import Block, Outcome

MOST_EMBEDDED_ROWS = 1500


def execute(output: str, block: dict[str, Any], classes: dict[str, Any]) -> None:
    job = Block(**block)
    source = store.read_domain(next(iter(job.runs.values()))["source"])
    target = store.read_domain(job.target)
    common, source_private, target_private = resolve_split(classes, source.classes, target.classes)
    names = common + source_private + target_private
    X_source, y_source = _select(source, common + source_private, names)
    X, y = _select(target, common + target_private, names)
    truth = mark_unknown(y, y_source)

    trials = [run["trial"] for run in job.runs.values()]
    models, seconds = job.fit([Run(X, None, X_source, y_source, job.seed(t)) for t in trials])
    outcomes = [
        score(model, X, truth, y_source < len(common), keep_features=trial == 0)
        for model, trial in zip(models, trials, strict=True)
    ]
    sizes = [len(common), len(source_private), len(target_private)]
    job.write(output, models[0], seconds, outcomes, classes=names, sizes=sizes)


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


def _select(domain: Domain, wanted: list[str], names: list[str]) -> tuple[Any, np.ndarray]:
    """The rows of the ``wanted`` classes, numbered by their place in ``names``."""
    y = np.array([names.index(name) if name in wanted else -1 for name in domain.classes])[domain.y]
    return domain.X[y >= 0], y[y >= 0]


def score(
    model: Any, X: Any, truth: np.ndarray, source_is_common: np.ndarray, keep_features: bool
) -> Outcome:
    arrays = {
        "truth": truth,
        "predictions": model.transduction_,
        "scores": model.score_samples(X),
        "known_predictions": model.predict_known(X),
    }
    numbers = {
        name: 100 * value for name, value in open_set_metrics(*arrays.values())._asdict().items()
    }
    if hasattr(model, "source_weights_"):
        arrays["source_is_common"] = source_is_common
        arrays |= {"source_weights": model.source_weights_, "target_weights": model.target_weights_}
    if hasattr(model, "register_"):
        arrays["register"], numbers["open_share"] = model.register_, 100 * model.open_share_
    rows = np.flatnonzero(truth >= 0)
    if keep_features and hasattr(model, "transform") and len(rows):
        rows = rows[:: 1 + (len(rows) - 1) // MOST_EMBEDDED_ROWS]
        arrays["feature_classes"] = truth[rows]
        arrays["features"] = model.transform(X[rows]).astype(np.float32)
    return numbers, arrays
