"""The contract that every estimator keeps."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from shda.core.arrays import gaussian_mixture, seed_from, unit_rows
from shda.core.labels import MAX_CLASSES, encode_labels, encode_source_labels
from shda.core.problem import Problem, Run, Shared, check_features
from shda.errors import InputError

NOISE_ROWS_PER_CLASS = 100
NOISE_WIDTH = 300


class Estimator(ClassifierMixin, BaseEstimator):
    """A semi-supervised classifier of target rows, which may learn from a source domain.

    A subclass is a ``@dataclass(eq=False, repr=False, kw_only=True)`` of its settings, and
    implements ``_fit`` and ``_scores``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels seen in ``y``, without -1.
    transduction_ : ndarray of shape (n_rows,)
        The given label of each labelled row, and the predicted label of every other.
    """

    uses_source: ClassVar[bool] = True
    max_rows: ClassVar[int] = 200_000
    """The most rows that the method takes, source and target together."""
    max_width: ClassVar[int] = 100_000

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

    def _fit(self, problem: Problem, shared: Shared) -> np.ndarray | None:
        """Learn from one problem. May return the scores of its rows, if they are at hand."""
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Return (n_rows, n_classes) scores of preprocessed target rows. The highest wins."""
        raise NotImplementedError

    @staticmethod
    def _preprocess(X: np.ndarray) -> np.ndarray:
        """Prepare checked rows of either domain. This must treat each row on its own."""
        return unit_rows(X)

    @classmethod
    def _fit_problems(
        cls, models: Sequence[Self], problems: Sequence[Problem], shared: Shared
    ) -> Iterable[np.ndarray]:
        """Fit each model to its problem, and yield the scores of that problem's rows."""
        for model, problem in zip(models, problems, strict=True):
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
        check_settings(self)
        X = shared(check_features, run.X, "X")
        classes, y = encode_labels(run.y, len(X), "y")
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"y has {len(classes):,} different labels, past the limit of {MAX_CLASSES:,} "
                "classes. Is it a measurement or an identifier?"
            )
        source = self._source(run, classes, X.shape[1], shared) if self.uses_source else ()
        self._check_size([X, *source[:1]])
        # A refit that fails must not leave a model that looks fitted.
        self.__dict__.pop("transduction_", None)
        self.classes_, self.n_features_in_ = classes, X.shape[1]
        self._columns = list(getattr(run.X, "columns", []))
        if source:
            source = (shared(self._preprocess, source[0]), source[1])
        return Problem(shared(self._preprocess, X), y, len(classes), *source)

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

    def _rng(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, seeded by ``random_state``."""
        state = getattr(self, "random_state", 0)
        if isinstance(state, Integral):
            return np.random.default_rng(seed_from(int(state), purpose))
        return np.random.default_rng(state)

    def _check_size(self, domains: list[np.ndarray]) -> None:
        name = type(self).__name__
        rows, width = sum(len(X) for X in domains), max(X.shape[1] for X in domains)
        if rows > self.max_rows:
            advice = "Fit on a sample, and predict the rest"
            if name != "GraphSelfTraining":
                advice += ", or use GraphSelfTraining, which scales further"
            raise InputError(
                f"{name} takes at most {self.max_rows:,} rows, source included, "
                f"but got {rows:,}. {advice}."
            )
        if width > self.max_width:
            raise InputError(
                f"{name} takes at most {self.max_width:,} features, but got {width:,}. "
                "Reduce them first, for instance by PCA. GraphSelfTraining takes "
                f"{Estimator.max_width:,}."
            )

    def _checked_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "transduction_")
        columns = list(getattr(X, "columns", []))
        X = check_features(X, "X")
        if X.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {X.shape[1]} features, but {type(self).__name__} expects the target's "
                f"{self.n_features_in_} features."
            )
        if columns and self._columns and columns != self._columns:
            raise InputError("The columns of X differ, in name or order, from those given to fit.")
        return self._scores(self._preprocess(X))


class SoftmaxEstimator(Estimator):
    """An estimator whose scores are logits, or logarithms of probabilities."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class, in the order of ``classes_``."""
        return softmax(self._checked_scores(X).astype(np.float64), axis=1)


def check_settings(estimator: Any) -> None:
    """Settings typed ``int`` are at least 1, and those typed ``float`` are not negative."""
    for setting in fields(estimator):
        value = getattr(estimator, setting.name)
        least = 0 if setting.default == 0 else 1
        if setting.type is int and not (isinstance(value, Integral) and int(value) >= least):
            wanted = f"a whole number of at least {least}"
        elif setting.type is float and not (
            isinstance(value, Real) and 0 <= float(value) < math.inf
        ):
            wanted = "a number that is not negative"
        else:
            continue
        name = type(estimator).__name__
        raise InputError(f"{name}'s setting {setting.name} must be {wanted}, not {value!r}.")
