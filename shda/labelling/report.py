"""What `shda label` and `shda predict` tell the user."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from shda.core.labels import UNLABELLED
from shda.data.formats.contents import Contents, listing, texts
from shda.data.meaning.added import NEXT, UNLIKE, WRONG, added_names
from shda.data.readers import describe_identifiers
from shda.labelling.command import Result
from shda.labelling.labeller.validation import Validation

MOST_LISTED = 20
SIGNIFICANT = 0.05


def report(result: Result) -> str:
    return _joined(
        _input(result) + _model(result), _accuracy(result), *_review(result), _output(result)
    )


def predict_report(result: Result) -> str:
    return _joined(_input(result), *_review(result), _output(result))


def _joined(*sections: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _input(result: Result) -> list[str]:
    given, contents, labels = result.given, result.given.contents, result.given.labels
    known = [labels.spellings[c] for c in np.sort(labels.y[labels.y != UNLABELLED])]
    lines = [
        f"Read {given.path}: {len(labels.y):,} {'images' if given.images else 'rows'}, with "
        f"{len(known):,} labels in {given.label_name!r}.",
        *([f"Classes: {_counts(known)}."] if known else []),
        *(f"Rows with the label {mark!r} count as unlabelled." for mark in labels.marks),
        *contents.notes,
    ]
    if earlier := contents.earlier:
        lines.append(
            "It is an earlier output, whose predictions were cleared. Labels typed or confirmed "
            f"in outputs: {sum(map(bool, earlier.notes)):,}."
        )
        if earlier.unanswered:
            lines.append(
                f"{earlier.unanswered:,} rows marked {NEXT!r} are unchanged, so they are still "
                "unlabelled. To confirm a prediction, set 'predicted' to false."
            )
    return lines


def _model(result: Result) -> list[str]:
    given, labeller, source = result.given, result.labeller, result.source
    by_kind: dict[str, list[str]] = {}
    for column in labeller.columns_ if given.contents.features else []:
        note = f" ({column.note})" if column.note else ""
        by_kind.setdefault(column.kind, []).append(f"{column.name!r}{note}")
    lines = [
        f"{'Not used' if kind == 'unused' else f'Used as {kind}'}: {listing(names, MOST_LISTED)}."
        for kind, names in by_kind.items()
    ]
    if given.contents.X is not None:
        lines.append(f"Used as numbers: a matrix of {given.contents.X.shape[1]:,} columns.")
    if given.contents.identifiers and not given.images:
        lines.append(describe_identifiers(given.contents))
    if source:
        lines.append(
            f"The source {source.path} has {len(source.labels.y):,} rows. "
            + describe_identifiers(source.contents)
        )
    if len(weights := getattr(labeller, "weights_", {})) > 1:
        lines.append(f"Weights: {', '.join(f'{name} {w:.0%}' for name, w in weights.items())}.")
    return lines + list(labeller.notes_)


def _counts(labels: Iterable[str]) -> str:
    return listing((f"{name!r} {n:,}" for name, n in Counter(labels).items()), most=40)


def _name(result: Result) -> str:
    method = result.labeller.method
    return type(result.labeller if method is None else method).__name__


def _accuracy(result: Result) -> list[str]:
    if len(result.given.labels.classes) < 2:
        return ["Nothing can be predicted until two classes have a label."]
    found = result.labeller.validation_
    if found is None:
        return [
            "No accuracy can be given: cross-validation needs a class with two labelled rows, "
            "and each class has one."
        ]
    scores = [(_name(result), found.accuracy), *found.baselines.items()]
    scores.append(("the commonest label", found.majority_share))
    width = max(len(name) for name, _ in scores)
    table = [f"  {name:<{width}}  {accuracy:6.1%}" for name, accuracy in scores]
    if found.interval:
        table[0] += f"  (95% interval {found.interval[0]:.1%} to {found.interval[1]:.1%})"
    folds = f"{found.n_folds} {'fold' if found.n_folds == 1 else 'folds'}"
    return [
        f"Cross-validated accuracy on {found.n_rows:,} labelled rows, held out in {folds}:",
        *table,
        *_comparison(_name(result), found),
        *_recalls(found, result.given.labels.spellings),
        found.caveat
        or "This carries over to the other rows only if the labelled ones are typical.",
    ]


def _comparison(name: str, found: Validation) -> list[str]:
    gain = round((found.accuracy - found.baselines[found.best_baseline]) * found.n_rows)
    chance = "may be" if found.p_value >= SIGNIFICANT else "is unlikely to be"
    lines = [
        f"{name} did {'better' if gain > 0 else 'worse'} than {found.best_baseline} by "
        f"{abs(gain):,} {'row' if abs(gain) == 1 else 'rows'}, which {chance} chance "
        f"(p = {found.p_value:.2g})."
        if gain
        else f"{name} and {found.best_baseline} did equally well."
    ]
    if found.accuracy <= found.majority_share:
        lines.append(f"Warning: {name} did no better than always giving the commonest label.")
    return lines


def _recalls(found: Validation, names: list[str]) -> list[str]:
    checked = [c for c in np.argsort(found.recall, kind="stable") if found.held_out[c]]
    recalls = (f"{names[c]!r} {found.recall[c]:.0%} of {found.held_out[c]:,}" for c in checked)
    single = [repr(name) for name, count in zip(names, found.held_out, strict=True) if not count]
    return [f"Recall, lowest first: {listing(recalls, most=40)}."] + (
        [f"Classes with one label could not be checked: {listing(single)}."] if single else []
    )


def _review(result: Result) -> list[list[str]]:
    findings, contents = result.findings, result.given.contents

    def guess(row: int) -> str:
        if not findings.labels:
            return ""
        confidence = findings.confidence[row]
        rated = f", confidence {confidence:.2f}" if np.isfinite(confidence) else ""
        return f": {findings.labels[row]!r}{rated}"

    wrong = [
        f"{_row(contents, row)}: {contents.labels[row].strip()!r} may be {label!r}"
        for row, label in findings.wrong.items()
    ]
    suggested = [_row(contents, row) + guess(row) for row in findings.suggestions]
    unlike = [_row(contents, row) + guess(row) for row in findings.unlike[:5]]
    by_row = f"by row of {result.request.file}"
    return [
        _section(f"Most worth labelling next ({NEXT!r}), {by_row}", suggested, len(suggested)),
        _section(f"Given labels to check ({WRONG!r}), {by_row}", wrong[:MOST_LISTED], len(wrong)),
        _section(f"Rows {UNLIKE}, {by_row}", unlike, len(findings.unlike)),
    ]


def _section(title: str, lines: list[str], count: int) -> list[str]:
    more = [f"  and {count - len(lines):,} more"] if count > len(lines) else []
    return [f"{title}:", *lines, *more] if lines else []


def _row(contents: Contents, row: int) -> str:
    if not contents.identifiers:
        return f"  row {contents.table.rows[row]}"
    cell = contents.table.columns[min(contents.identifiers)][row : row + 1]
    text = str(cell[0]) if isinstance(cell, np.ndarray) else texts(cell)[0]
    return f"  row {contents.table.rows[row]} ({text if len(text) <= 40 else '…' + text[-39:]!r})"


def _output(result: Result) -> list[str]:
    request, given, findings = result.request, result.given, result.findings
    predicted = [findings.labels[row] for row in findings.rows]
    confidence, mark, review, _ = added_names(given.label_name, given.contents.table.names)
    lines = [f"Wrote {request.output}, whose column {review!r} marks the rows to look at."]
    if predicted:
        rated = np.isfinite(findings.confidence).any()
        lines.append(
            f"Predicted labels: {_counts(sorted(predicted))}. The column "
            f"{mark!r} marks them, and {confidence!r} "
            + (
                "says how sure each is."
                if rated
                else f"is empty: {_name(result)} has no probabilities."
            )
        )
    if len(predicted) >= 10 and len(set(predicted)) == 1:
        lines.append("Warning: every row got the same class. Check the features and the labels.")
    if sparse.issparse(given.contents.X):
        lines.append(f"It lacks the sparse features, so add new labels to {given.path}.")
    elif findings.suggestions:
        confirm = f", or set {mark!r} to false where the prediction is right" if predicted else ""
        lines.append(
            f"Type labels in its column {given.label_name!r}{confirm}. Then run shda label on it."
        )
    if request.save:
        lines.append(f"Saved the model as {request.save}, for shda predict.")
    return lines
