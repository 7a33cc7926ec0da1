"""Labeller: labels for a table as it comes, with the advice and the checks that go with them."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from shda.core.fitting import takes_source
from shda.core.labels import UNLABELLED, encode_source_labels, labelled_accuracy
from shda.errors import InputError
from shda.labelling.labeller import storage
from shda.labelling.labeller.blend import Blend, fit_blend
from shda.labelling.labeller.chosen import chosen_opinion, is_ordinary
from shda.labelling.labeller.encoding import REDUCED_WIDTH, SparseEncoder, TableEncoder
from shda.labelling.labeller.inputs import as_table, check_method, read_labels, read_mask, read_seed
from shda.labelling.labeller.members import (
    BASELINES,
    Opinion,
    Task,
    draw_folds,
    graph_opinion,
    held_out,
    supervised_opinion,
)
from shda.labelling.labeller.sampling import find_interval, judge_sample
from shda.labelling.labeller.space import Fence, Space, suggest
from shda.labelling.labeller.validation import find_suspects, validate
from shda.methods.graph_self_training import GraphSelfTraining

PER_ROW = {"transduction_", "confidence_", "outliers_", "suspects_", "_points", "_labelled"}
"""The attributes that describe the fitted rows, and are not saved."""
PRIVATE = {"_points", "_labelled", "_names", "_encoder", "_space", "_models", "_blend", "_fence"}


class Labeller(ClassifierMixin, BaseEstimator):
    """Label the rows of a table that lack a label, and say how far to trust the result.

    The table may hold numbers, categories, booleans, dates, free text, lists of numbers and gaps.
    GraphSelfTraining, logistic regression and a random forest each give an opinion, and are
    weighted by how well they predict held-out labels.

    Parameters
    ----------
    method : estimator, optional
        Use this alone, on the encoded table: a built-in method, a semi-supervised one that takes
        ``y == -1`` as unlabelled, or an ordinary scikit-learn classifier.
    text_model : str, optional
        The name or folder of a sentence-transformers model for the text columns. Without one,
        text is compared by its pieces of words.
    ignore : collection of str
        Columns not to use. An array's columns are named by their positions.
    find_identifiers : bool
        Also set aside the columns that name or number the rows.
    random_state : int, optional
        Seeds the folds, the forest and ``method``.

    Attributes
    ----------
    columns_ : list of Column
        How each column was used. Of a sparse matrix, only the identifiers.
    classes_ : ndarray
        With fewer than two, there is nothing but ``columns_`` and ``suggest``.
    transduction_, confidence_ : ndarray of shape (n_rows,)
        Each row's label, given or predicted, and the model's probability for it. For a ``method``
        without probabilities, that is the share of the folds' fits that agree.
    suspects_ : list of Suspect
        The given labels that look wrong, worst first.
    outliers_ : ndarray of bool, of shape (n_rows,)
        The rows that are unlike any class.
    validation_ : Validation or None
        None if no class has two labels.
    weights_ : dict of str to float
        The weight of each model.
    notes_ : list of str
        What else a user should know about this fit.
    """

    max_rows = GraphSelfTraining.max_rows

    def __init__(
        self,
        method: Any = None,
        *,
        text_model: str | None = None,
        ignore: Collection[Any] = (),
        find_identifiers: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.text_model = text_model
        self.ignore = ignore
        self.find_identifiers = find_identifiers
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        X_source: Any = None,
        y_source: Any = None,
        suggested: Any = None,
    ) -> Self:
        """Fit on all rows of ``X``. A label that is missing, empty or -1 marks an unlabelled row.

        The source, a fully labelled table with any columns, goes to a ``method`` that takes one.
        ``suggested`` marks the rows that were labelled because ``suggest`` named them.
        """
        for name in [name for name in vars(self) if name.endswith("_") or name in PRIVATE]:
            delattr(self, name)
        check_method(self.method)
        table = as_table(X)
        if table.shape[0] > self.max_rows:
            raise InputError(
                f"Labeller takes at most {self.max_rows:,} rows, but got {table.shape[0]:,}. "
                "Fit on a sample, and predict the rest."
            )
        self.classes_, codes = read_labels(y, table.shape[0])
        self._labelled = codes != UNLABELLED
        fair = self._labelled & ~read_mask(suggested, len(codes))
        self.notes_: list[str] = []
        self.n_features_in_ = table.shape[1]
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = X.columns.to_numpy(object)
        self._names = list(getattr(table, "columns", []))
        self._encoder = self._encoder_for(table, self.ignore)
        self.columns_ = self._encoder.columns
        Z = self._encoder(table)
        self._space = Space(Z, self._encoder.plain, self._encoder.wide)
        self._points = self._space.embedding(Z)
        if len(self.classes_) >= 2:
            seed = read_seed(self.random_state)
            folds = draw_folds(codes, np.random.default_rng(seed))
            self._fit_task(Task(Z, codes, self._space, folds, seed), fair, X_source, y_source)
        return self

    def _encoder_for(self, table: Any, ignore: Collection[Any]) -> SparseEncoder | TableEncoder:
        if not sparse.issparse(table):
            ignore = [ignore] if isinstance(ignore, str) else ignore
            return TableEncoder(table, ignore, self.find_identifiers, self.text_model)
        encoder = SparseEncoder(table, ignore, self.find_identifiers)
        if encoder.svd:
            self.notes_.append(f"The sparse features were reduced to {REDUCED_WIDTH} by an SVD.")
        return encoder

    def _fit_task(self, task: Task, fair: np.ndarray, X_source: Any, y_source: Any) -> None:
        source = self._source(X_source, y_source)
        self._blend: Blend | None = None
        if self.method is None:
            opinions = {"graph": graph_opinion(task)}
            opinions |= {name: supervised_opinion(name, task) for name in BASELINES}
            baselines = {name: opinions[name].held for name in BASELINES}
        else:
            opinions = {type(self.method).__name__: self._chosen(task, source)}
            baselines = {name: held_out(name, task) for name in BASELINES}
        first, *_ = members = list(opinions.values())
        consensus = np.mean([first.held, *baselines.values()], axis=0)
        sample = judge_sample(task, self._points, consensus, fair)

        if self.method is None:
            random = sample.random and bool((fair == self._labelled).all())
            self._blend, held = fit_blend(task, members, random)
            rows, consensus = self._blend([member.rows for member in members]), held
            self.weights_ = dict(zip(opinions, self._blend.weights.tolist(), strict=True))
            self.notes_.append(
                "The labels look like a random sample, so their class shares were used."
                if random
                else "The labels do not look like a random sample, so the class shares were "
                "estimated from all rows."
            )
        else:
            rows, held = first.rows, first.held
            self.weights_ = dict.fromkeys(opinions, 1.0)
        codes = np.where(self._labelled, task.y, rows.argmax(axis=1))
        self.validation_ = None
        if task.folds:
            interval = find_interval(task, held, fair, sample, np.bincount(codes) / len(codes))
            self.validation_ = validate(task, held, baselines, interval)
        self.suspects_ = find_suspects(task, consensus, self.classes_)
        self._fence = Fence(self._points, self._labelled)
        self.outliers_ = self._fence(self._points) & ~self._labelled
        self.transduction_ = self.classes_[codes]
        own = rows[np.arange(len(rows)), codes]
        self.confidence_ = np.array(own if first.confidence is None else first.confidence, float)
        self._models = [member.model for member in members]

    def _chosen(self, task: Task, source: tuple[Any, Any]) -> Opinion:
        ordinary = is_ordinary(self.method, task)
        if ordinary:
            name = type(self.method).__name__
            self.notes_.append(
                f"{name} is a supervised classifier, so it saw only the labelled rows."
            )
        return chosen_opinion(self.method, task, source, ordinary)

    def _source(self, X_source: Any, y_source: Any) -> tuple[Any, Any]:
        if (X_source is None) != (y_source is None):
            raise InputError("Give X_source and y_source together, or neither.")
        name = "The default method" if self.method is None else type(self.method).__name__
        uses = getattr(self.method, "uses_source", None)
        if X_source is None:
            if uses:
                self.notes_.append(f"No source was given, so {name} drew one from noise.")
            return None, None
        if self.method is None or uses is False or not takes_source(self.method):
            self.notes_.append(f"{name} uses no source, so the source played no part.")
            return None, None
        table = as_table(X_source)
        codes = encode_source_labels(y_source, table.shape[0], self.classes_)
        ignore = [name for name in self.ignore if name in getattr(table, "columns", [])]
        return self._encoder_for(table, ignore)(table), codes

    def suggest(self, n: int = 10) -> np.ndarray:
        """The positions of up to ``n`` unlabelled rows that are most worth a label, best first."""
        check_is_fitted(self, "_space")
        if not hasattr(self, "_points"):
            raise InputError("A loaded model has no rows to suggest. Fit it on the table.")
        confidence = getattr(self, "confidence_", np.zeros(len(self._points)))
        return suggest(self._points, self._labelled, 1.05 - np.nan_to_num(confidence), n)

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of each row. A DataFrame's columns are found by name."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each of ``classes_``: 0 or 1, if ``method`` has none."""
        return self._probabilities(self._encode(X))

    def label(self, X: Any) -> pd.DataFrame:
        """Return each row's ``label``, its ``confidence``, and whether it is an ``outlier``."""
        Z = self._encode(X)
        probabilities = self._probabilities(Z)
        sure = getattr(self._models[0], "sure", False)
        columns = {
            "label": self.classes_[probabilities.argmax(axis=1)],
            "confidence": np.nan if sure else probabilities.max(axis=1),
            "outlier": self._fence(self._space.embedding(Z)),
        }
        return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the rows that have a label."""
        return labelled_accuracy(self.predict(X), y, sample_weight)

    def _probabilities(self, Z: np.ndarray) -> np.ndarray:
        probabilities = [model(Z) for model in self._models]
        return self._blend(probabilities) if self._blend else probabilities[0]

    def _encode(self, X: Any) -> np.ndarray:
        self._check_has_classes()
        table = as_table(X)
        if not (isinstance(X, pd.DataFrame) and self._names):
            if table.shape[1] != self.n_features_in_:
                raise InputError(
                    f"X has {table.shape[1]} features, but Labeller is expecting "
                    f"{self.n_features_in_} features as input."
                )
            if self._names:
                table = as_table(table.toarray()) if sparse.issparse(table) else table
                table = table.set_axis(self._names, axis="columns")
        return self._encoder(table)

    def _check_has_classes(self) -> None:
        if hasattr(self, "_points") and len(self.classes_) < 2:
            raise InputError(
                f"A model needs labels of two classes or more, but y had {self.classes_.tolist()}."
            )
        check_is_fitted(self, "_models")

    def save(self, path: str | Path, extra: Any = None) -> None:
        """Write the model, and any ``extra`` that JSON can hold. It includes the encoded rows."""
        self._check_has_classes()
        state = {name: value for name, value in vars(self).items() if name not in PER_ROW}
        storage.save(state | {"extra_": json.dumps(extra)}, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a saved model, without running code from the file. ``extra_`` is its ``extra``."""
        model = cls()
        for name, value in storage.load(path).items():
            setattr(model, name, json.loads(value) if name == "extra_" else value)
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.sparse = inputs.string = inputs.categorical = True
        tags.target_tags.required = False
        return tags
