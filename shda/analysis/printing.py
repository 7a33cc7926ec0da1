"""What a reader sees of each table: its title, its explanation, and its columns in print."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas.api.types import is_float, is_numeric_dtype

from shda.analysis import latex
from shda.analysis.text import marked_names

UNDEFINED = "undefined"
DASH = "–"
ROWS_PER_PAGE = 40
INTERVAL = "low"
"""In print this column holds both ends."""


@dataclass(frozen=True)
class Layout:
    """``headings`` are the columns that head groups of rows. ``columns`` names those in print."""

    title: str
    explanation: str
    headings: tuple[str, ...]
    columns: dict[str, str]

    def fits(self, table: pd.DataFrame) -> bool:
        return {*self.headings, *self.columns} <= set(table.columns)


_TEST = {"difference": "Difference", INTERVAL: "95% interval"}
# In the order of the report.
LAYOUTS = {
    "observations": Layout(
        "The paper's observations",
        "Each observation's verdict on all checks, and on those of a kind that the paper made.",
        (),
        {
            "observation": "",
            "claim": "Claim",
            "verdict": "Verdict",
            "paper_checks": "Paper's checks",
        },
    ),
    "equivalence": Layout(
        "Equivalence tests",
        "Differences from the reference source, in points, paired by split, with 95% intervals. "
        "The p-values and the smallest margin carry Holm's correction within each study.",
        ("study", "contrast"),
        {"label": "Method", **_TEST, "smallest_margin": "Margin", "verdict": "Verdict"},
    ),
    "comparisons": Layout(
        "Paired comparisons",
        "Each method's accuracy minus its rival's on the same splits, in points, with 95% "
        "intervals. The p-values carry Holm's correction within each study.",
        ("study", "level"),
        {"label": "Method", "against_label": "Against", **_TEST, "p": "p", "verdict": "Verdict"},
    ),
    "spearman": Layout(
        "Spearman correlations",
        "Each source loss against KTF's gain over NNt. Across steps is the paper's coefficient, "
        "which training time alone can produce, and has no valid interval. Across domains "
        "compares the noise domains' means over the last third of training, with 95% intervals.",
        ("target",),
        {"view": "View", "loss": "Loss", "rho": "ρ", INTERVAL: "95% interval", "points": "Points"},
    ),
    "published": Layout(
        "Published numbers beside ours",
        "Ours stands only beside a number of the same task and measure. The notes say where the "
        "data or the protocol differ.",
        ("origin", "note"),
        {"quantity": "Quantity", "task": "Task", "published": "Published", "ours": "Ours"},
    ),
    "summary": Layout(
        "Mean accuracies",
        "In per cent, with 95% intervals over trials. The oracle picks the best epoch with the "
        "test labels, and enters no test. Seconds are per run.",
        ("study", "panel"),
        {
            "level": "Level",
            "label": "Method",
            "accuracy": "Accuracy",
            INTERVAL: "95% interval",
            "trials": "Trials",
        },
    ),
    "table3": Layout(
        "Table III",
        "Norms of the noise domains' means and covariances, averaged over the classes.",
        (),
        {"classes": "Classes", "delta": "δ", "mean_norm": "‖μ‖", "covariance_norm": "‖Σ‖"},
    ),
    "uda_means": Layout(
        "Universal adaptation: means",
        "In per cent, over seeds. Each task weighs the same in a benchmark's average.",
        ("benchmark", "task"),
        {"label": "Method", "accuracy": "Accuracy", "h_score": "H-score", "auroc": "AUROC"}
        | {"common_accuracy": "Common", "unknown_accuracy": "Unknown"},
    ),
    "uda_comparisons": Layout(
        "Universal adaptation: paired comparisons",
        "Each method's score minus its rival's, in points, paired by task and seed, with 95% "
        "intervals. The p-values carry Holm's correction within each benchmark and metric.",
        ("benchmark", "metric"),
        {"method": "Method", "against": "Against", **_TEST, "p": "p", "verdict": "Verdict"},
    ),
    "uda_bound": Layout(
        "S-UAN's bound",
        "Its complexity term, by the number of classes. Above 1 the bound is vacuous, so only its "
        "shape can be compared with the results.",
        ("study",),
        {"common": "Common", "source_classes": "Source", "target_classes": "Target"}
        | {"paper_form": "Paper's form", "sound_form": "Sound form"},
    ),
}
# Headings that hold our own keys, where others hold a user's names.
_KEYS = ("study", "metric")
_SPELLINGS = {"h_score": "H-score", "auroc": "AUROC", "ktf": "KTF"}


def layout_of(table: pd.DataFrame) -> Layout | None:
    return next((layout for layout in LAYOUTS.values() if layout.fits(table)), None)


def title_of(key: str) -> str:
    return _SPELLINGS.get(key, (key[:1].upper() + key[1:]).replace("_", " "))


def readable(table: pd.DataFrame) -> list[list[str]]:
    """The rows of ``table`` as text for a reader, with numbers rounded."""
    return [
        [_readable(value, str(column)) for column, value in zip(table.columns, row, strict=True)]
        for row in table.itertuples(index=False, name=None)
    ]


def with_marked_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Move to each ``label`` what a table of means says about whose method it is and how it ran."""
    if not {"label", "role", "failed"} <= set(table.columns) or "verdict" in table:
        return table
    shortened = table.reindex(columns=["shortened"])["shortened"].eq(True)
    failed = table["failed"].map(lambda count: f"{count} failed" if count else "")
    names = marked_names(table, shortened.map({True: "shortened", False: ""}), failed)
    return table.assign(label=names).drop(columns=["failed", "shortened"], errors="ignore")


def to_latex(table: pd.DataFrame) -> str:
    """Set one of our tables as its layout says, and any other table whole."""
    layout = layout_of(table)
    if layout is None:
        alignment = "".join("r" if is_numeric_dtype(dtype) else "l" for dtype in table.dtypes)
        head, *body = (
            latex.row(list(map(latex.escape, x))) for x in [table.columns, *readable(table)]
        )
        whole = latex.tabular(alignment or "l", head, body, len(body) > ROWS_PER_PAGE)
        return "% Needs \\usepackage{booktabs, longtable}\n" + whole + "\n"

    table = with_marked_labels(compared(table))
    alignment = "".join(
        "r" if is_number(table[name]) else _paragraph(15) if name == "claim" else "l"
        for name in layout.columns
    )
    groups: dict[str, list[str]] = {}
    for row in table.to_dict("records"):
        cells = [_cell(row, name) for name in layout.columns]
        groups.setdefault(_heading(row, layout), []).append(latex.row(cells))
    pages: list[list[str]] = [[]]
    for heading, rows in groups.items():
        # A long heading is a paragraph, so that it does not widen the table.
        kind = "l" if len(heading) <= 60 else _paragraph(30)
        title = (
            rf"\multicolumn{{{len(layout.columns)}}}{{{kind}}}{{\itshape {latex.label(heading)}}}"
        )
        for start in range(0, len(rows), ROWS_PER_PAGE):
            lines = [latex.row([title])] * bool(heading) + rows[start : start + ROWS_PER_PAGE]
            if pages[-1] and len(pages[-1]) + len(lines) > 1.4 * ROWS_PER_PAGE:
                pages.append([])
            pages[-1] += [r"\addlinespace"] * bool(pages[-1]) + lines
    head = latex.row([latex.escape(name) for name in layout.columns.values()])
    parts = [latex.tabular(alignment, head, page) for page in pages]
    return latex.for_print(parts, layout.explanation)


def _paragraph(width: int) -> str:
    return f"p{{{width}em}}"


def compared(table: pd.DataFrame) -> pd.DataFrame:
    """Of the published numbers, keep those for which this config has a result, as text."""
    if not LAYOUTS["published"].fits(table):
        return table
    table = table[table["ours"].notna()]
    # One column holds counts, percentages and correlations.
    digits = [0 if name == "Tasks" else 5 if "ρ" in name else 2 for name in table["quantity"]]
    numbers = {
        column: [
            f"{x:z.{n}f}".replace("-", "−") for x, n in zip(table[column], digits, strict=True)
        ]
        for column in table.columns.intersection(["published", "ours", "difference"])
    }
    return table.assign(**numbers)


def is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) or column.name in ("published", "ours", "difference")


def _heading(row: dict[str, Any], layout: Layout) -> str:
    parts = [title_of(row[key]) if key in _KEYS else row[key] for key in layout.headings]
    return ": ".join(str(part) for part in parts if pd.notna(part) and part not in ("", "all"))


def _cell(row: dict[str, Any], column: str) -> str:
    def number(name: str) -> str:
        return _readable(row[name], name).replace("-", "−")

    value = row[column]
    if pd.isna(value):
        return latex.escape(DASH)
    if column == INTERVAL:
        return latex.escape(f"[{number('low')}, {number('high')}]")
    if column == "loss":
        return {"L_s": "$L_s$", "L_st": "$L_{st}$"}.get(value, latex.escape(value))
    return latex.label(value) if isinstance(value, str) else latex.escape(number(column))


def _readable(value: Any, column: str) -> str:
    if pd.isna(value) is True:
        return UNDEFINED
    if not is_float(value):
        return str(value)
    if column == "p" or column.startswith("p_"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z.3f}" if column == "rho" else f"{value:z.2f}"
