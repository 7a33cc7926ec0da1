"""One run of `shda label` or `shda predict`: read, fit or load, and write."""

import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from shda.core.labels import MAX_CLASSES, UNLABELLED
from shda.data.formats import find_format
from shda.data.formats.contents import MAX_ROWS, Layout, Options
from shda.data.meaning.added import ANSWERED
from shda.data.meaning.classes import Labels, loose_name, quoted
from shda.data.meaning.features import NUMBER, TEXT, TYPED_DATE, VECTOR
from shda.errors import InputError
from shda.labelling.guards import check_model, check_nothing_is_lost, check_output
from shda.labelling.inputs import Input, read_input
from shda.labelling.labeller import Labeller
from shda.labelling.output import Findings, check_fits, replacing, write_labelled
from shda.registry import Role, find_method


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of the command."""

    file: Path
    output: Path
    options: Options = field(default_factory=Options)
    save: Path | None = None
    method: str | None = None
    text_model: str | None = None
    backbone: str | None = None
    source: Path | None = None
    source_options: Options = field(default_factory=Options)
    seed: int = 0
    n_suggestions: int = 10


@dataclass(frozen=True)
class Result:
    """What a run read and found."""

    request: Request
    given: Input
    labeller: Labeller
    findings: Findings
    source: Input | None = None


def label_file(request: Request) -> Result:
    """Fill in the file's empty labels. Files are written last, whole or not at all."""
    inputs = [request.file, request.source]
    output = check_output(request.output, inputs)
    model_path = request.save and check_model(request.save, [*inputs, request.output])
    method = _estimator(request.method) if request.method else None
    max_rows = min(getattr(method, "max_rows", MAX_ROWS), Labeller.max_rows)
    given = _read(request, replace(request.options, max_rows=max_rows))
    _check_classes(given, request)
    source = _read_source(request, given)

    labeller = Labeller(
        method, text_model=request.text_model, find_identifiers=False, random_state=request.seed
    )
    earlier = given.contents.earlier
    labeller.fit(
        given.features(request.backbone),
        given.labels.y,
        **(_source_arguments(source, given.labels, request) if source else {}),
        suggested=np.array(earlier.notes) == ANSWERED if earlier else None,
    )
    findings = _findings(labeller, given.labels, request.n_suggestions)
    with ExitStack() as files:
        if model_path:
            labeller.save(
                files.enter_context(replacing(model_path)), {"command": _reading(given, request)}
            )
        write_labelled(output, request.output.suffix, given.contents, findings)
    return Result(request, given, labeller, findings, source)


def predict_file(request: Request, model: Path) -> Result:
    """Fill in the file's empty labels with a saved model."""
    output = check_output(request.output, [request.file, model])
    labeller = Labeller.load(model)
    saved = labeller.extra_.get("command", {}) if isinstance(labeller.extra_, dict) else {}
    layout = _layout(labeller, saved)
    options = replace(
        request.options,
        labels=request.options.labels or saved.get("label_column", "label"),
        unlabelled=request.options.unlabelled or saved.get("unlabelled", ()),
        merge_similar=False,
        layout=layout,
    )
    given = _read(request, options)
    if bool(given.images) != saved.get("images", False):
        raise InputError(f"Only one of {model} and {request.file} is for images.")
    _check_something_to_label(given, "To predict all rows, name a new --label-column.")
    found = labeller.label(given.features(saved.get("backbone"), layout))
    spellings = saved.get("spellings")
    findings = Findings(
        rows=np.flatnonzero(given.labels.y == UNLABELLED),
        labels=[spellings[c] if spellings else str(c) for c in found["label"]],
        confidence=found["confidence"].to_numpy(),
        unlike=np.flatnonzero(found["outlier"]).tolist(),
    )
    write_labelled(output, request.output.suffix, given.contents, findings)
    return Result(request, given, labeller, findings)


def _read(request: Request, options: Options) -> Input:
    given = read_input(request.file, replace(options, needs_labels=False), request.output)
    check_nothing_is_lost(request.output, given, options)
    check_fits(request.output.suffix, given.contents.table)
    return given


def _reading(given: Input, request: Request) -> dict[str, Any]:
    """What `predict` needs to read a later file as this one was read."""
    return {
        "layout": asdict(given.layout()),
        "label_column": given.label_name,
        "spellings": given.labels.spellings,
        "unlabelled": [*request.options.unlabelled],
        "images": bool(given.images),
        "backbone": request.backbone,
    }


def _layout(labeller: Labeller, saved: dict[str, Any]) -> Layout:
    """The columns that a model uses. One that was saved from Python knows only their kinds."""
    used = {column.name: column.kind for column in labeller.columns_ if column.kind != "unused"}
    if saved:
        layout = Layout(**saved["layout"])
        return replace(layout, kinds={n: kind for n, kind in layout.kinds.items() if n in used})
    if not hasattr(labeller, "feature_names_in_"):
        return Layout({}, labeller.n_features_in_, [])
    typed = (NUMBER, VECTOR, TYPED_DATE)
    return Layout({name: kind if kind in typed else TEXT for name, kind in used.items()}, 0, [])


def _estimator(name: str) -> Any:
    method = find_method(name)
    if method.role == Role.USER:
        sys.path.append(str(Path.cwd()))
    try:
        estimator = method.load()()
    except TypeError as error:
        raise InputError(f"Cannot create {name} without arguments: {error}.") from error
    if not hasattr(estimator, "fit"):
        raise InputError(f"{name} is not an estimator: it has no fit method.")
    return estimator


def _check_something_to_label(given: Input, advice: str) -> None:
    if (given.labels.y != UNLABELLED).all():
        raise InputError(
            f"No label in {given.label_name!r} is empty, so there is nothing to label. {advice}"
        )


def _check_classes(given: Input, request: Request) -> None:
    classes, in_loop = given.labels.classes, given.contents.earlier is not None
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{given.label_name!r} holds {len(classes):,} different labels, past the limit of "
            f"{MAX_CLASSES:,} classes. Is it the right column?"
        )
    if not request.save and not in_loop:
        _check_something_to_label(
            given,
            f"If one of {quoted(classes)} marks the unlabelled rows, name it, as in "
            f"--unlabelled='{'0' if '0' in classes else 'TEXT'}'. To start without labels, name a "
            "new --label-column.",
        )
    if len(classes) < 2 and (request.save or (classes and not in_loop)):
        found = f"only {classes[0]!r}" if classes else "no labels"
        raise InputError(f"{given.label_name!r} holds {found}. Label rows of at least two classes.")


def _read_source(request: Request, given: Input) -> Input | None:
    if request.source is None:
        return None
    options = request.source_options
    if given.contents.features and "where" in find_format(request.source, options.format).options:
        labels = options.labels or request.options.labels
        options = replace(options, labels=labels, maybe_ids=request.options.id_columns)
    try:
        return read_input(request.source, options, request.output)
    except InputError as error:
        raise InputError(f"{error} (The source has options of its own: --source-…)") from error


def _source_arguments(source: Input, labels: Labels, request: Request) -> dict[str, Any]:
    """The source's labelled rows, with the file's class numbers. The classes must be the same."""
    key = loose_name if request.options.merge_similar else str
    names = [key(name) for name in source.labels.classes]
    codes = {key(name): code for code, name in enumerate(labels.classes)}
    if extra := set(names) - set(codes):
        raise InputError(
            f"The source's classes {quoted(extra)} have no labelled row in the file, whose "
            f"classes are {quoted(codes)}. Label a row of each, or drop them from the source."
        )
    if absent := set(codes) - set(names):
        raise InputError(f"The source has no row of the classes {quoted(absent)}.")
    keep = source.labels.y != UNLABELLED
    y = np.array([codes[name] for name in names], dtype=int)[source.labels.y[keep]]
    return {"X_source": source.features(request.backbone)[keep], "y_source": y}


def _findings(labeller: Labeller, labels: Labels, n_suggestions: int) -> Findings:
    suggestions = [int(row) for row in labeller.suggest(n_suggestions)]
    if len(labels.classes) < 2:
        return Findings(suggestions=suggestions)
    return Findings(
        rows=np.flatnonzero(labels.y == UNLABELLED),
        labels=[labels.spellings[c] for c in labeller.transduction_],
        confidence=labeller.confidence_,
        suggestions=suggestions,
        wrong={int(s.row): labels.spellings[s.likely] for s in labeller.suspects_},
        unlike=np.flatnonzero(labeller.outliers_).tolist(),
    )
