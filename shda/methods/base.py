"""The contract that every estimator keeps."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin

from shda.core.arrays import NOISE_WIDTH, gaussian_mixture, unit_rows
from shda.core.columns import centred
from shda.core.estimator import CheckedEstimator
from shda.core.labels import UNLABELLED, encode_labels, encode_source_labels, labelled_accuracy
from shda.core.problem import Problem, Run, Shared, check_features
from shda.core.progress import progress
from shda.errors import InputError

NOISE_ROWS_PER_CLASS = 100
FEW_CLASSES = 20
PARALLEL = 1 - 1e-5
"""The cosine from which two rows have the same direction, in single precision."""


class Estimator(ClassifierMixin, CheckedEstimator):
    """A semi-supervised classifier of target rows, which may learn from a source domain.

    A subclass annotates its settings as class fields, and implements ``_fit`` and ``_scores``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels seen in ``y``, without -1.
    transduction_ : ndarray of shape (n_rows,)
        The given label of each labelled row, and the predicted label of every other.
    """

    uses_source: ClassVar[bool] = True
    scales_rows: ClassVar[bool] = True
    """Whether the method gets rows of length 1, from columns without a large offset."""
    shares_features: ClassVar[bool] = False

    def fit(self, X: Any, y: Any, X_source: Any = None, y_source: Any = None) -> Self:
        """Fit on the target rows ``X``, where ``y == -1`` marks the unlabelled ones.

        The source may have another width. Without one, a heterogeneous method draws a noise
        domain. A target-only method ignores it.
        """
        self._fit_runs([self], [Run(X, y, X_source, y_source)])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each row of ``X``, which has the target's features."""
        scores = self._checked_scores(X)
        return self.classes_[scores.argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the rows that have a label in ``y``."""
        return labelled_accuracy(self.predict(X), y, sample_weight)

    def _fit(self, problem: Problem, shared: Shared) -> np.ndarray | None:
        """Learn from one problem. May return the scores of its rows, if they are at hand."""
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Return (n_rows, n_classes) scores of preprocessed target rows. The highest wins."""
        raise NotImplementedError

    @classmethod
    def _fit_problems(
        cls, models: Sequence[Self], problems: Sequence[Problem], shared: Shared
    ) -> Iterable[np.ndarray]:
        """Fit each model to its problem, and yield the scores of that problem's rows."""
        for model, problem in progress(zip(models, problems, strict=True), len(models), "run"):
            scores = model._fit(problem, shared)
            yield model._scores(problem.X) if scores is None else scores

    @classmethod
    def _fit_runs(cls, models: Sequence[Self], runs: Sequence[Run]) -> None:
        shared = Shared()
        problems = [model._problem(run, shared) for model, run in zip(models, runs, strict=True)]
        all_scores = cls._fit_problems(models, problems, shared)
        for model, problem, scores in zip(models, problems, all_scores, strict=True):
            if not np.isfinite(scores).all():
                raise InputError(f"{model!r} diverged: its scores are not finite.")
            codes = np.where(problem.labelled, problem.y, scores.argmax(axis=1))
            model.transduction_ = model.classes_[codes]

    def _problem(self, run: Run, shared: Shared) -> Problem:
        self._check_settings()
        X = shared(check_features, run.X, "X")
        if run.y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        if len(X) == 1:
            raise InputError("X has 1 sample, but each of at least two classes needs a row.")
        classes, y = encode_labels(run.y, len(X), "y")
        # Before a noise domain is drawn for so many classes.
        self._check_size([X], classes)
        fractional = classes.dtype.kind == "f" and (classes % 1).any()
        if fractional and len(classes) > max(FEW_CLASSES, (y != UNLABELLED).sum() / 2):
            raise InputError(f"y is continuous: its {len(classes)} labels look like measurements.")
        source = self._source(run, classes, X.shape[1], shared) if self.uses_source else ()
        self._begin_fit(run.X, [X, *source[:1]], classes)
        if not self.scales_rows:
            return Problem(X, y, len(classes), *source)
        if source and self.shares_features:
            X_source, X = self._remove_offsets(shared, source[0], X)
        else:
            X_source = shared(centred, source[0])[0][0] if source else X
            [X] = self._remove_offsets(shared, X)
        X = shared(directions, X, "X")
        if source:
            source = (shared(directions, X_source, "X_source"), source[1])
        return Problem(X, y, len(classes), *source)

    def _source(
        self, run: Run, classes: np.ndarray, width: int, shared: Shared
    ) -> tuple[np.ndarray, ...]:
        if (run.X_source is None) != (run.y_source is None):
            raise InputError("Give X_source and y_source together, or neither.")
        if run.X_source is None:
            return self._default_source(len(classes), width)
        X_source = shared(check_features, run.X_source, "X_source")
        return X_source, encode_source_labels(run.y_source, len(X_source), classes)

    def _default_source(self, n_classes: int, target_width: int) -> tuple[np.ndarray, ...]:
        return self._noise_source(n_classes, NOISE_WIDTH)

    def _noise_source(self, n_classes: int, width: int) -> tuple[np.ndarray, ...]:
        return gaussian_mixture([NOISE_ROWS_PER_CLASS] * n_classes, width, self._rng("noise"))

    def _checked_scores(self, X: Any) -> np.ndarray:
        X = self._check_new_rows(X)
        return self._scores(unit_rows(X) if self.scales_rows else X)


class SoftmaxEstimator(Estimator):
    """An estimator whose scores are logits, or logarithms of probabilities."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of ``classes_``."""
        return softmax(self._checked_scores(X).astype(np.float64), axis=1)


def directions(X: np.ndarray, name: str) -> np.ndarray:
    """Return the unit rows, unless their lengths were all that told them apart."""
    rows = unit_rows(X)
    cosines = rows @ rows[rows.any(axis=1).argmax()]
    if ((np.abs(cosines) > PARALLEL) | ~rows.any(axis=1)).all():
        signs = len(np.unique(np.sign(cosines)))
        if signs == 1 or len(np.unique(X, axis=0)) > signs:
            raise InputError(
                f"{name} has {X.shape[1]} feature(s), and its rows lie on one line through 0, so "
                "they are the same once scaled to length 1, as this method does. Standardise the "
                "columns if one dwarfs the others, or use GraphSelfTraining."
            )
    return rows
