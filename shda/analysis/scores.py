"""A run's scores, in percent, from the arrays that are stored with it."""

from collections.abc import Mapping

import numpy as np

from shda.analysis.open_set import open_set_metrics

ARRAYS = (
    *("truth", "predictions", "labelled", "history/step", "history/accuracy"),
    *("scores", "known_predictions"),
)


def scores(arrays: Mapping[str, np.ndarray]) -> dict[str, float]:
    truth, predictions = arrays["truth"], arrays["predictions"]
    if "labelled" not in arrays:
        optional = arrays.get("scores"), arrays.get("known_predictions")
        metrics = open_set_metrics(truth, predictions, *optional)
        return {name: 100 * value for name, value in metrics._asdict().items()}
    found = {"accuracy": float(100 * (predictions == truth)[~arrays["labelled"]].mean())}
    steps = arrays.get("history/step", np.empty(0))
    if len(steps) > 1 and (np.diff(steps) == 1).all():
        found["oracle_accuracy"] = float(arrays["history/accuracy"].max(initial=found["accuracy"]))
    return found
