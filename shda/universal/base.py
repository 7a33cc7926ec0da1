"""The contract that every universal estimator keeps."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from shda.core.estimator import CheckedEstimator, check_columns, columns_of, width_of
from shda.core.labels import UNKNOWN, UNLABELLED, encode_labels
from shda.core.problem import Run, Shared
from shda.errors import InputError


class Decision(NamedTuple):
    """For each row: the index of its likeliest class, its known-ness, and whether it is kept."""

    codes: np.ndarray
    scores: np.ndarray
    accepted: np.ndarray


class UniversalEstimator(CheckedEstimator):
    """A classifier of unlabelled target rows, which rejects those of classes new to the source.

    A subclass annotates its settings as class fields, and implements ``_fit`` and ``_decide``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The source's labels.
    transduction_ : ndarray of shape (n_rows,)
        ``predict`` of the target rows given to ``fit``.
    """

    max_rows = 2_000_000
    max_classes = 10_000

    def fit(self, X: Any, y: Any = None, X_source: Any = None, y_source: Any = None) -> Self:
        """Fit on the target rows ``X`` and a labelled source with the same features.

        ``y`` is ignored: the target has no labels.
        """
        self._fit_runs([self], [Run(X, y, X_source, y_source)])
        return self

    @classmethod
    def _fit_runs(cls, models: Sequence[Self], runs: Sequence[Run]) -> None:
        shared = Shared()
        for model, run in zip(models, runs, strict=True):
            model._fit_run(run.X, run.X_source, run.y_source, shared)

    def _fit_run(self, X: Any, X_source: Any, y_source: Any, shared: Shared) -> None:
        self._check_settings()
        if X_source is None or y_source is None:
            raise InputError(
                f"{type(self).__name__} needs a labelled source: "
                "call fit(X, X_source=..., y_source=...)."
            )
        target, source = self._check_rows(X, "X"), self._check_rows(X_source, "X_source")
        if width_of(target) != width_of(source):
            raise InputError(
                f"X has {width_of(target)} features and X_source has {width_of(source)}. Universal "
                "adaptation needs the same features in both domains."
            )
        check_columns(columns_of(X), columns_of(X_source), "X_source")
        classes, codes = encode_labels(y_source, len(source), "y_source")
        if (codes == UNLABELLED).any():
            raise InputError("y_source contains -1, which means unknown. Label every source row.")
        self._begin_fit(X, [target, source], classes)
        if width_of(target):
            source, target = self._remove_offsets(shared, source, target)
        self.transduction_ = self._labels(self._fit(target, source, codes, shared))

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class, or -1 if it is unknown: among text classes, the text "-1"."""
        return self._labels(self._decide(self._check_new_rows(X)))

    def predict_known(self, X: Any) -> np.ndarray:
        """Return each row's likeliest source class, rejecting none."""
        codes = self._decide(self._check_new_rows(X)).codes
        return self.classes_[codes]

    def score_samples(self, X: Any) -> np.ndarray:
        """Return each row's known-ness: the higher, the likelier that the source has its class."""
        return self._decide(self._check_new_rows(X)).scores

    def _fit(self, X: Any, X_source: Any, y_source: np.ndarray, shared: Shared) -> Decision:
        """Learn from checked rows and class indices, and decide on the rows of ``X``."""
        raise NotImplementedError

    def _decide(self, X: Any) -> Decision:
        """Decide on checked rows, each on its own."""
        raise NotImplementedError

    def _labels(self, decision: Decision) -> np.ndarray:
        kind = self.classes_.dtype.kind
        holds_unknown = np.int64 if kind in "biu" else np.float64 if kind == "f" else object
        labels = self.classes_.astype(holds_unknown)[decision.codes]
        # Labels of one type can be sorted and stored. No class can be named -1, even as text.
        as_text = str(UNKNOWN).encode() if isinstance(labels[0], bytes) else str(UNKNOWN)
        labels[~decision.accepted] = as_text if holds_unknown is object else UNKNOWN
        return labels
