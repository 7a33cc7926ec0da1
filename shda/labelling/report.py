"""What `shda label` tells the user."""

import re

import numpy as np

from shda.core.labels import UNLABELLED
from shda.data.formats.columns import DECORATED, texts
from shda.data.formats.contents import Contents, listing
from shda.labelling.job import Outcome, describe_identifiers
from shda.labelling.output import added_names
from shda.labelling.validation import BASELINE_CLASSES, BASELINE_ROWS, Validation, interval

ID_NAME = re.compile(r"|.*[a-z]I[Dd]|(?i:(.*[\W_])?id|index|key|unnamed: 0)")


def report(outcome: Outcome) -> str:
    sections = [_input(outcome), _accuracy(outcome), _suggestions(outcome), _output(outcome)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _input(outcome: Outcome) -> list[str]:
    contents, labels = outcome.contents, outcome.labels
    given = labels.y[labels.y != UNLABELLED]
    rows, width = contents.X.shape
    lines = [
        f"Read {outcome.job.file}: {rows:,} rows, {width:,} features, {len(given):,} labels.",
        f"Classes: {_counts(given, labels.spellings)}.",
        describe_identifiers(contents),
    ]
    lines += [f"Rows with the label {mark!r} count as unlabelled." for mark in labels.marks]
    for j in contents.feature_columns:
        if ID_NAME.fullmatch(name := contents.table.names[j].strip()):
            lines.append(
                f"Warning: column {name or j + 1!r} was used as a feature. If it is an identifier, "
                f"run again with --id-column {name!r}."
            )
    if DECORATED in contents.identifiers.values():
        lines.append(f"Warning: {DECORATED} become features only once those are removed.")
    return lines + outcome.notes


def _counts(y: np.ndarray, names: list[str]) -> str:
    counts = np.bincount(y, minlength=len(names))
    return listing((f"{name!r} {n:,}" for name, n in zip(names, counts, strict=True)), most=40)


def _accuracy(outcome: Outcome) -> list[str]:
    validation, y = outcome.fit.validation, outcome.labels.y
    if validation is None:
        return [
            "No accuracy can be given: cross-validation needs a class with two labelled rows, "
            "and each class has one."
        ]
    scores = {outcome.method: validation.correct}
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
    if outcome.method != "SVMt":
        lines += _comparison(outcome.method, validation)
    single = np.flatnonzero(np.bincount(y[y != UNLABELLED]) == 1)
    if len(single):
        names = listing(repr(outcome.labels.spellings[c]) for c in single)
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


def _suggestions(outcome: Outcome) -> list[str]:
    fit, contents = outcome.fit, outcome.contents
    lines = []
    for row in outcome.suggestions:
        label = outcome.labels.spellings[fit.predicted[row]]
        line = f"  row {contents.table.rows[row]}{_identifier(contents, row)}: {label!r}"
        if np.isfinite(fit.confidence[row]):
            line += f", confidence {fit.confidence[row]:.2f}"
        lines.append(line)
    return [f"Most worth labelling next, by row of {outcome.job.file}:", *lines] if lines else []


def _identifier(contents: Contents, row: int) -> str:
    if not contents.identifiers:
        return ""
    column = contents.table.columns[min(contents.identifiers)]
    text = column[row] if isinstance(column, np.ndarray) else texts(column[row : row + 1])[0]
    return f" ({text if len(text) <= 40 else text[:39] + '…'!r})"


def _output(outcome: Outcome) -> list[str]:
    fit, labels = outcome.fit, outcome.labels
    predicted = fit.predicted[labels.y == UNLABELLED]
    confidence, mark = added_names(outcome.contents.table)
    if fit.has_probabilities:
        meaning = f"is {outcome.method}'s probability for the label"
    elif fit.validation:
        meaning = (
            f"is the share of the folds' fits that agree: {outcome.method} has no probabilities"
        )
    else:
        meaning = f"is empty: {outcome.method} has no probabilities"
    lines = [
        f"Wrote {outcome.job.output} with {len(predicted):,} predicted labels: "
        f"{_counts(predicted, labels.spellings)}.",
        f"The column {mark!r} marks them, and {confidence!r} {meaning}.",
    ]
    if len(predicted) >= 10 and len(set(predicted)) == 1:
        lines.append("Warning: every row got the same class. Check the features and the labels.")
    return lines
