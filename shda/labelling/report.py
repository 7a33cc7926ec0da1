"""What `shda label` tells the user."""

import numpy as np

from shda.core.labels import UNLABELLED
from shda.data.formats.contents import Contents, listing, texts
from shda.data.readers import describe_identifiers
from shda.labelling.command import Result
from shda.labelling.output import added_names
from shda.labelling.validation import BASELINE_CLASSES, BASELINE_ROWS, Validation, interval


def report(result: Result) -> str:
    sections = [_input(result), _accuracy(result), _suggestions(result), _output(result)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _input(result: Result) -> list[str]:
    contents, labels = result.contents, result.labels
    given = labels.y[labels.y != UNLABELLED]
    rows, width = contents.X.shape
    lines = [
        f"Read {result.request.file}: {rows:,} rows, {width:,} features, {len(given):,} labels.",
        f"Classes: {_counts(given, labels.spellings)}.",
        describe_identifiers(contents),
    ]
    lines += [f"Rows with the label {mark!r} count as unlabelled." for mark in labels.marks]
    return lines + result.notes


def _counts(y: np.ndarray, names: list[str]) -> str:
    counts = np.bincount(y, minlength=len(names))
    return listing((f"{name!r} {n:,}" for name, n in zip(names, counts, strict=True)), most=40)


def _accuracy(result: Result) -> list[str]:
    validation, y = result.fit.validation, result.labels.y
    if validation is None:
        return [
            "No accuracy can be given: cross-validation needs a class with two labelled rows, "
            "and each class has one."
        ]
    scores = {result.method: validation.correct}
    if validation.baseline_correct is not None:
        scores.setdefault("SVMt", validation.baseline_correct)
    lines = [
        f"Cross-validated accuracy on {len(validation.correct):,} labelled rows, "
        f"held out in {validation.n_fits} {'fold' if validation.n_fits == 1 else 'folds'}:"
    ]
    for name, correct in scores.items():
        low, high = interval(correct)
        lines.append(
            f"  {name:<{max(map(len, scores))}}  {correct.mean():6.1%}  "
            f"(95% interval {low:.1%} to {high:.1%})"
        )
    if result.method != "SVMt":
        lines += _comparison(result.method, validation)
    single = np.flatnonzero(np.bincount(y[y != UNLABELLED]) == 1)
    if len(single):
        names = listing(repr(result.labels.spellings[c]) for c in single)
        lines.append(f"Classes with one label could not be checked: {names}.")
    return [*lines, "This carries over to the other rows only if the labelled ones are typical."]


def _comparison(method: str, validation: Validation) -> list[str]:
    if validation.baseline_correct is None:
        return [f"SVMt is not run on more than {BASELINE_CLASSES} classes."]
    gain = int(validation.correct.sum() - validation.baseline_correct.sum())
    p = validation.p_value()
    chance = f"which {'may be' if p >= 0.05 else 'is unlikely to be'} chance (p = {p:.2g})"
    margin = f"by {abs(gain):,} {'row' if abs(gain) == 1 else 'rows'}, {chance}"
    if gain > 0:
        lines = [f"{method} did better than SVMt, {margin}."]
    elif gain < 0:
        lines = [f"SVMt did better than {method}, {margin}. For its labels, use --method SVMt."]
    else:
        lines = [f"{method} and SVMt did equally well."]
    if validation.baseline_sampled:
        lines.append(f"To save time, SVMt saw only {BASELINE_ROWS:,} of the labels.")
    return lines


def _suggestions(result: Result) -> list[str]:
    fit, contents = result.fit, result.contents
    lines = []
    for row in result.suggestions:
        label = result.labels.spellings[fit.predicted[row]]
        line = f"  row {contents.table.rows[row]}{_identifier(contents, row)}: {label!r}"
        if np.isfinite(fit.confidence[row]):
            line += f", confidence {fit.confidence[row]:.2f}"
        lines.append(line)
    return [f"Most worth labelling next, by row of {result.request.file}:", *lines] if lines else []


def _identifier(contents: Contents, row: int) -> str:
    if not contents.identifiers:
        return ""
    column = contents.table.columns[min(contents.identifiers)]
    text = column[row] if isinstance(column, np.ndarray) else texts(column[row : row + 1])[0]
    return f" ({text if len(text) <= 40 else text[:39] + '…'!r})"


def _output(result: Result) -> list[str]:
    fit, labels = result.fit, result.labels
    predicted = fit.predicted[labels.y == UNLABELLED]
    confidence, mark = added_names(result.contents.table)
    if fit.has_probabilities:
        meaning = f"is {result.method}'s probability for the label"
    elif fit.validation:
        meaning = (
            f"is the share of the folds' fits that agree: {result.method} has no probabilities"
        )
    else:
        meaning = f"is empty: {result.method} has no probabilities"
    lines = [
        f"Wrote {result.request.output} with {len(predicted):,} predicted labels: "
        f"{_counts(predicted, labels.spellings)}.",
        f"The column {mark!r} marks them, and {confidence!r} {meaning}.",
    ]
    if len(predicted) >= 10 and len(set(predicted)) == 1:
        lines.append("Warning: every row got the same class. Check the features and the labels.")
    return lines
