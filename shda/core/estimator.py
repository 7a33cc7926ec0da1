"""What the semi-supervised and the universal estimators share: their checks and their seeding."""

import math
from collections.abc import Sequence
from dataclasses import Field, dataclass, fields
from inspect import get_annotations
from numbers import Integral, Real
from typing import Any, ClassVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from shda.core.arrays import seed_from
from shda.core.columns import centred, without_offset
from shda.core.labels import MAX_CLASSES
from shda.core.problem import Shared, check_features
from shda.errors import InputError


@dataclass_transform(eq_default=False, kw_only_default=True)
@dataclass(eq=False, repr=False)
class CheckedEstimator(BaseEstimator):
    """An estimator whose settings are dataclass fields. It is fitted once it has labelled X."""

    max_rows: ClassVar[int] = 200_000
    """The most rows that the method takes, source and target together."""
    max_width: ClassVar[int] = 100_000
    max_classes: ClassVar[int] = MAX_CLASSES

    def __init_subclass__(cls, **options: Any) -> None:
        """Make each annotated class field a keyword of ``__init__``."""
        super().__init_subclass__(**options)
        annotated = get_annotations(cls)
        for setting in fields(cls):
            if setting.name in vars(cls) and setting.name not in annotated:
                kind = type(vars(cls)[setting.name]).__name__
                raise InputError(
                    f"{cls.__name__}.{setting.name} would be ignored. A setting needs a type: "
                    f"write `{setting.name}: {kind} = ...`."
                )
        if annotated:
            dataclass(cls, eq=False, repr=False, kw_only=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "transduction_")

    def _rng(self, *purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, seeded by ``random_state``."""
        state = getattr(self, "random_state", 0)
        if isinstance(state, Integral):
            return np.random.default_rng(seed_from(int(state), *purpose))
        return np.random.default_rng(state)

    def _check_settings(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if wanted := unmet_rule(setting, value):
                name = f"{type(self).__name__}'s setting {setting.name}"
                raise InputError(f"{name} must be {wanted}, not {value!r}.")

    def _check_rows(self, X: Any, name: str) -> Any:
        return check_features(X, name)

    def _check_size(self, domains: Sequence[Any], classes: np.ndarray) -> None:
        rows, width = sum(map(len, domains)), max(width_of(X) or 0 for X in domains)
        for size, limit, what, advice in [
            (len(classes), self.max_classes, "classes", "Are they measurements or identifiers?"),
            (
                rows,
                self.max_rows,
                "rows, source included",
                "Fit on a sample, and predict the rest.",
            ),
            (width, self.max_width, "features", "Reduce them first, for instance by PCA."),
        ]:
            if size > limit:
                raise InputError(
                    f"{type(self).__name__} takes at most {limit:,} {what}, but got {size:,}. "
                    f"{advice}"
                )

    def _begin_fit(self, given: Any, domains: Sequence[Any], classes: np.ndarray) -> None:
        """Check the size of the checked ``domains``, target first, and note what was ``given``."""
        self._check_size(domains, classes)
        # A refit that fails must not leave a half-trained model that looks fitted.
        for name in ("transduction_", "feature_names_in_", "offset_"):
            self.__dict__.pop(name, None)
        self.classes_, self.n_features_in_ = classes, width_of(domains[0])
        self._columns = columns_of(given)
        if self._columns and all(isinstance(name, str) for name in self._columns):
            self.feature_names_in_ = np.array(self._columns, dtype=object)

    def _remove_offsets(self, shared: Shared, *domains: np.ndarray) -> list[np.ndarray]:
        """Take the offsets off domains with the same features. The target comes last."""
        results = shared(centred, *domains)
        _, self.offset_, self.varies_ = results[-1]
        return [X for X, *_ in results]

    def _check_new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        rows = self._check_rows(X, "X")
        if width_of(rows) != self.n_features_in_:
            raise InputError(
                f"X has {width_of(rows)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input, those of the target."
            )
        check_columns(columns_of(X), self._columns, "the rows given to fit")
        return (
            without_offset(rows, self.offset_, self.varies_) if hasattr(self, "offset_") else rows
        )


def unmet_rule(setting: Field[Any], value: Any) -> str:
    """An ``int`` is at least 1 and a ``float`` at least 0, unless the setting's default is less."""
    kind = getattr(setting.type, "__name__", setting.type)
    default = setting.default if isinstance(setting.default, int | float) else 1
    is_bool = isinstance(value, bool | np.bool_)
    number = float(value) if isinstance(value, Real) and not is_bool else math.nan
    if setting.name == "random_state":
        seeds = Integral | np.random.Generator | np.random.RandomState | None
        met, rule = isinstance(value, seeds), "a whole number or None"
    elif kind == "bool":
        met, rule = is_bool, "true or false"
    elif kind == "int" or (kind == int | None and value is not None):
        least = min(default, 1)
        met = isinstance(value, Integral) and number >= least
        rule = f"a whole number of at least {least}"
    elif kind == "float":
        met = math.isfinite(number) and (number >= 0 or default < 0)
        rule = "a number" if default < 0 else "a number that is not negative"
    else:
        return ""
    return "" if met else rule


def width_of(X: Any) -> int | None:
    """A dataset of images has no width."""
    return X.shape[1] if isinstance(X, np.ndarray) else None


def columns_of(X: Any) -> list[Any]:
    return list(getattr(X, "columns", []))


def check_columns(columns: list[Any], others: list[Any], whose: str) -> None:
    if columns and others and columns != others:
        raise InputError(f"The columns of X differ, in name or order, from those of {whose}.")
