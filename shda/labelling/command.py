"""One run of `shda label`: read, fit, write."""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from shda.core.labels import UNLABELLED
from shda.data.formats import find_format
from shda.data.formats.contents import MAX_ROWS, Contents, Options
from shda.data.meaning.classes import Labels
from shda.data.meaning.features import as_matrix
from shda.data.readers import describe_identifiers, read_labelled
from shda.errors import InputError
from shda.labelling.fitting import REDUCED_WIDTH, Fit, dense_features, fit
from shda.labelling.labels import check_labels, source_classes
from shda.labelling.output import check_output, write_labelled
from shda.labelling.suggestions import suggest
from shda.registry import find_method


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of the command."""

    file: Path
    output: Path
    options: Options = field(default_factory=Options)
    method: str = "GraphSelfTraining"
    source: Path | None = None
    source_options: Options = field(default_factory=Options)
    seed: int = 0
    n_suggestions: int = 10


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a run read and found. ``suggestions`` are row indices, best first."""

    request: Request
    method: str
    contents: Contents
    labels: Labels
    fit: Fit
    suggestions: list[int]
    notes: list[str]


def label_file(request: Request) -> Result:
    """Fill in the file's empty labels. The output is written last, whole or not at all."""
    output = check_output(
        request.output, [request.file, *([request.source] if request.source else [])]
    )
    estimator = _estimator(request.method)
    kind = find_format(request.file, request.options.format)
    max_rows = min(getattr(estimator, "max_rows", MAX_ROWS), MAX_ROWS)
    options = replace(request.options, max_rows=max_rows, needs_labels=False)
    contents, labels = read_labelled(request.file, options)
    check_labels(labels, contents.table.names[contents.label_column])
    contents = _with_matrix(contents)

    notes = list(contents.notes)
    X = _features(contents, request.file, notes)
    result = fit(estimator, X, labels.y, _source(request, estimator, labels, notes), request.seed)
    rows = np.flatnonzero(labels.y == UNLABELLED)
    suggestions = suggest(X, rows, result.confidence, request.n_suggestions)
    filled = {
        row: (labels.spellings[result.predicted[row]], result.confidence[row])
        for row in rows.tolist()
    }
    from_excel = (
        kind.name == "xlsx" and not "".join(contents.table.names + labels.spellings).isascii()
    )
    write_labelled(
        output,
        contents,
        filled,
        tabs=request.output.suffix.lower() == ".tsv",
        mark=contents.table.encoding not in (None, "ascii", "utf-8") or from_excel,
    )
    return Result(
        request=request,
        method=type(estimator).__name__,
        contents=contents,
        labels=labels,
        fit=result,
        suggestions=suggestions,
        notes=notes,
    )


def _estimator(name: str) -> Any:
    method = find_method(name)
    if method.role == "user":
        sys.path.append(str(Path.cwd()))
    try:
        estimator = method.load()()
    except TypeError as error:
        raise InputError(f"Cannot create {name} without arguments: {error}.") from error
    if not hasattr(estimator, "fit"):
        raise InputError(f"{name} is not an estimator: it has no fit method.")
    return estimator


def _features(contents: Contents, path: Path, notes: list[str]) -> np.ndarray:
    X, reduced = dense_features(contents.X)
    if reduced:
        notes.append(f"The sparse features of {path} were reduced to {REDUCED_WIDTH} by an SVD.")
    return X


def _source(request: Request, estimator: Any, labels: Labels, notes: list[str]) -> tuple[Any, Any]:
    name = type(estimator).__name__
    if request.source is None:
        if getattr(estimator, "uses_source", False):
            notes.append(f"No --source was given, so {name} drew its source from noise.")
        return None, None
    options = request.source_options
    kinds = {
        find_format(request.source, options.format),
        find_format(request.file, request.options.format),
    }
    if all("where" in kind.options for kind in kinds):
        options = replace(
            options,
            labels=options.labels or request.options.labels,
            maybe_ids=request.options.id_columns,
        )
    try:
        contents, source = read_labelled(request.source, options)
    except InputError as error:
        raise InputError(f"{error} (The source has options of its own: --source-…)") from error
    if not getattr(estimator, "uses_source", has_fit_parameter(estimator, "X_source")):
        notes.append(f"{name} uses no source, so {request.source} played no part. See --method.")
        return None, None
    contents, keep = _with_matrix(contents), source.y != UNLABELLED
    y_source = source_classes(source, labels, options.merge_similar)[source.y[keep]]
    notes.append(
        f"The source has {len(y_source):,} rows and {contents.X.shape[1]:,} features. "
        f"{describe_identifiers(contents)}"
    )
    return _features(contents, request.source, notes)[keep], y_source


def _with_matrix(contents: Contents) -> Contents:
    if contents.X is not None:
        return contents
    X, left_out, _ = as_matrix(contents, np.arange(len(contents.labels)))
    return replace(contents, X=X, identifiers={**contents.identifiers, **left_out})
