"""The contract that every universal estimator keeps."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from shda.core.labels import UNLABELLED, encode_labels
from shda.core.problem import check_features
from shda.errors import InputError
from shda.methods.base import check_settings

UNKNOWN = -1


class Decision(NamedTuple):
    """For each row: the index of its likeliest class, its known-ness, and whether it is kept."""

    codes: np.ndarray
    scores: np.ndarray
    accepted: np.ndarray


class UniversalEstimator(BaseEstimator):
    """A classifier of unlabelled target rows, which rejects those of classes new to the source.

    A subclass is a ``@dataclass(eq=False, repr=False, kw_only=True)`` of its settings, and
    implements ``_fit`` and ``_decide``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The source's labels.
    transduction_ : ndarray of shape (n_rows,)
        ``predict`` of the target rows given to ``fit``.
    """

    max_rows: ClassVar[int] = 2_000_000
    max_width: ClassVar[int] = 100_000
    max_classes: ClassVar[int] = 10_000

    def fit(self, X: Any, y: Any = None, X_source: Any = None, y_source: Any = None) -> Self:
        """Fit on the target rows ``X`` and a labelled source with the same features.

        ``y`` is ignored: the target has no labels.
        """
        check_settings(self)
        if X_source is None or y_source is None:
            raise InputError(
                f"{type(self).__name__} needs a labelled source: "
                "call fit(X, X_source=..., y_source=...)."
            )
        target, source = self._check_rows(X, "X"), self._check_rows(X_source, "X_source")
        if _width(target) != _width(source):
            raise InputError(
                f"X has {_width(target)} features and X_source has {_width(source)}. Universal "
                "adaptation needs the same features in both domains."
            )
        _check_columns(_columns(X), _columns(X_source), "X_source")
        classes, codes = encode_labels(y_source, len(source), "y_source")
        if (codes == UNLABELLED).any():
            raise InputError("y_source contains -1, which means unknown. Label every source row.")
        self._check_size(len(target) + len(source), _width(target) or 0, len(classes))

        # A refit that fails must not leave a half-trained model that looks fitted.
        self.__dict__.pop("transduction_", None)
        self.classes_, self.n_features_in_, self._columns = classes, _width(target), _columns(X)
        self.transduction_ = self._labels(self._fit(target, source, codes))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's class, or -1 if it is unknown. Text classes come as objects."""
        return self._labels(self._decide(self._check_new_rows(X)))

    def predict_known(self, X: Any) -> np.ndarray:
        """Return each row's likeliest source class, rejecting none."""
        codes = self._decide(self._check_new_rows(X)).codes
        return self.classes_[codes]

    def score_samples(self, X: Any) -> np.ndarray:
        """Return each row's known-ness: the higher, the likelier that the source has its class."""
        return self._decide(self._check_new_rows(X)).scores

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "transduction_")

    def _fit(self, X: Any, X_source: Any, y_source: np.ndarray) -> Decision:
        """Learn from checked rows and class indices, and decide on the rows of ``X``."""
        raise NotImplementedError

    def _decide(self, X: Any) -> Decision:
        """Decide on checked rows, each on its own."""
        raise NotImplementedError

    def _check_rows(self, X: Any, name: str) -> Any:
        return check_features(X, name)

    def _check_size(self, rows: int, width: int, n_classes: int) -> None:
        for size, limit, what in [
            (rows, self.max_rows, "rows, source included"),
            (width, self.max_width, "features"),
            (n_classes, self.max_classes, "classes"),
        ]:
            if size > limit:
                name = type(self).__name__
                raise InputError(f"{name} takes at most {limit:,} {what}, but got {size:,}.")

    def _check_new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        rows = self._check_rows(X, "X")
        if _width(rows) != self.n_features_in_:
            raise InputError(
                f"X has {_width(rows)} features, but {type(self).__name__} expects "
                f"{self.n_features_in_} features."
            )
        _check_columns(_columns(X), self._columns, "the rows given to fit")
        return rows

    def _labels(self, decision: Decision) -> np.ndarray:
        kind = self.classes_.dtype.kind
        holds_unknown = np.int64 if kind in "biu" else np.float64 if kind == "f" else object
        labels = self.classes_.astype(holds_unknown)[decision.codes]
        labels[~decision.accepted] = UNKNOWN
        return labels


def _width(X: Any) -> int | None:
    """A dataset of images has no width."""
    return X.shape[1] if isinstance(X, np.ndarray) else None


def _columns(X: Any) -> list[Any]:
    return list(getattr(X, "columns", []))


def _check_columns(columns: list[Any], others: list[Any], whose: str) -> None:
    if columns and others and columns != others:
        raise InputError(f"The columns of X differ, in name or order, from those of {whose}.")
