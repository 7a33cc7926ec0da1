"""One run of `shda label`: read, fit, write."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from shda.core.labels import UNLABELLED
from shda.data.formats import find_format
from shda.data.formats.contents import MAX_ROWS, Contents, Options, listing
from shda.data.readers import full_labels, read_contents
from shda.errors import InputError
from shda.labelling.fitting import REDUCED_WIDTH, Fit, dense_features, fit
from shda.labelling.labels import Labels, find_labels
from shda.labelling.output import check_output, write_labelled
from shda.labelling.suggestions import suggest
from shda.registry import find_method


@dataclass(frozen=True, kw_only=True)
class Job:
    """The arguments of the command."""

    file: Path
    output: Path
    options: Options = field(default_factory=Options)
    method: str = "GraphSelfTraining"
    source: Path | None = None
    source_options: Options = field(default_factory=Options)
    unlabelled: Sequence[str] = ()
    merge_similar: bool | None = None
    seed: int = 0
    n_suggestions: int = 10


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a job read and found. ``suggestions`` are row indices, best first."""

    job: Job
    method: str
    contents: Contents
    labels: Labels
    fit: Fit
    suggestions: list[int]
    notes: list[str]


def label_file(job: Job) -> Outcome:
    """Fill in the file's empty labels. The output is written last, whole or not at all."""
    output = check_output(job.output, [job.file, *([job.source] if job.source else [])])
    estimator = _estimator(job.method)
    kind = find_format(job.file, job.options.format)
    max_rows = min(getattr(estimator, "max_rows", MAX_ROWS), MAX_ROWS)
    contents = read_contents(job.file, replace(job.options, max_rows=max_rows))
    labels = find_labels(contents, kind, job.unlabelled, job.merge_similar)

    notes: list[str] = []
    X = _features(contents, job.file, notes)
    result = fit(estimator, X, labels.y, _source(job, estimator, labels, notes), job.seed)
    rows = np.flatnonzero(labels.y == UNLABELLED)
    suggestions = suggest(X, rows, result.confidence, job.n_suggestions)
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
        tabs=job.output.suffix.lower() == ".tsv",
        mark=contents.table.byte_order_mark or from_excel,
    )
    return Outcome(
        job=job,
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


def _source(job: Job, estimator: Any, labels: Labels, notes: list[str]) -> tuple[Any, Any]:
    name = type(estimator).__name__
    if job.source is None:
        if getattr(estimator, "uses_source", False):
            notes.append(f"No --source was given, so {name} drew its source from noise.")
        return None, None
    options = job.source_options
    kinds = {find_format(job.source, options.format), find_format(job.file, job.options.format)}
    if all("where" in kind.options for kind in kinds):
        options = replace(
            options, labels=options.labels or job.options.labels, maybe_ids=job.options.id_columns
        )
    try:
        contents = read_contents(job.source, options)
    except InputError as error:
        raise InputError(f"{error} (The source has options of its own: --source-…)") from error
    if not getattr(estimator, "uses_source", has_fit_parameter(estimator, "X_source")):
        notes.append(f"{name} uses no source, so {job.source} played no part. See --method.")
        return None, None
    y_source = labels.encode_source(full_labels(contents, job.source))
    notes.append(
        f"The source {job.source} has {len(y_source):,} rows and {contents.X.shape[1]:,} features. "
        f"{describe_identifiers(contents)}"
    )
    return _features(contents, job.source, notes), y_source


def describe_identifiers(contents: Contents) -> str:
    names = contents.table.names
    found = [f"{names[j] or j + 1!r} ({reason})" for j, reason in contents.identifiers.items()]
    return f"Identifiers, not used as features: {listing(found, most=50) or 'none'}."
