"""Labeller beside scikit-learn on the same labels: ``python -m benchmarks.labeller [TABLE ...]``.

All but ``other`` and ``speed`` need fully labelled CSV files, with the column ``label``, in
``$SHDA_DATA/tables``. ``sentences`` needs the extra ``text``.
"""

import argparse
import multiprocessing
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import label_command
from shda import Labeller
from shda.data.splits import draw_split
from shda.labelling.labeller.text import Sentences

PLAIN = [
    *["credit", "ecoli", "hypothyroid", "letters", "mammography", "mushrooms"],
    *["pbmc", "penguins", "pima", "soybean", "titanic"],
]
EASY = ["hypothyroid", "mammography", "mushrooms", "penguins"]
"""The tables on which 40 random labels give over 90%."""
OTHER = ["iris", "wine", "breast_cancer", "digits", "hidden in noise", "orders"]
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
Results = Iterator[dict]


@cache
def load(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    if name == "orders":
        return orders(2000)
    if name == "hidden in noise":
        X, y = datasets.make_classification(2000, 30, n_informative=4, n_classes=3, random_state=0)
        return pd.DataFrame(X).add_prefix("x"), y
    if name in OTHER:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        return X, y.to_numpy()
    if name == "banking20 embedded":
        table, y = load("banking20")
        vectors = Sentences(SENTENCE_MODEL)(table["text"].to_numpy(object))
        return pd.DataFrame(vectors).add_prefix("x"), y
    path = Path(os.environ["SHDA_DATA"], "tables", f"{name}.csv.gz")
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return table, np.unique(table.pop("label"), return_inverse=True)[1]


def orders(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Five uneven classes, with gaps, in columns of every kind. Half of them say nothing."""
    rng = np.random.default_rng(0)
    y = rng.choice(5, n_rows, p=[0.4, 0.25, 0.2, 0.1, 0.05])
    table = {}
    for j in range(12):
        values = np.exp(rng.normal(size=5)[y] * (j % 2) * 0.7 + rng.normal(size=n_rows)).round(3)
        table[f"amount{j}"] = np.where(rng.random(n_rows) < 0.05, np.nan, values)
    for j in range(6):
        odds = rng.normal(size=(5, 6))[y] * (j % 2) + rng.gumbel(size=(n_rows, 6))
        table[f"kind{j}"] = np.array(list("abcdef"))[odds.argmax(axis=1)]
    table["paid"] = rng.random(n_rows) < 0.3 + 0.1 * y
    table["day"] = (np.datetime64("2022-01-01") + rng.integers(700, size=n_rows)).astype(str)
    words = np.array(["".join(rng.choice(list("aeioubdklmnrst"), 6)) for _ in range(2000)])
    common = rng.zipf(1.3, (n_rows, 10)) % 1900 + 100
    topical = 20 * y[:, None] + rng.integers(20, size=common.shape)
    table["note"] = list(
        map(" ".join, words[np.where(rng.random(common.shape) < 0.15, topical, common)])
    )
    return pd.DataFrame(table), y


def at_random(y: np.ndarray, draw: int, count: int = 40) -> np.ndarray:
    """A draw that finds a single class is repeated."""
    rng = np.random.default_rng(draw)
    while True:
        labelled = np.isin(np.arange(len(y)), rng.choice(len(y), count, replace=False))
        if len(set(y[labelled])) > 1:
            return labelled


def every_class(y: np.ndarray, draw: int) -> np.ndarray:
    """40 random labels, where each class that was missed takes one from the largest class."""
    labelled, rng = at_random(y, draw), np.random.default_rng(draw)
    for missed in np.setdiff1d(y, y[labelled]):
        largest = np.bincount(y[labelled]).argmax()
        labelled[rng.choice(np.flatnonzero(labelled & (y == largest)))] = False
        labelled[rng.choice(np.flatnonzero(y == missed))] = True
    return labelled


def per_class(y: np.ndarray, draw: int) -> np.ndarray:
    return draw_split(y, 5, draw).labelled


LABELS = {"40 random": at_random, "5 per class": per_class}


def five_lines(table: pd.DataFrame) -> np.ndarray:
    """The usual recipe: medians, scaling, one-hot categories and TF-IDF."""
    numbers = list(table.select_dtypes(["number", "bool"]))
    texts = [name for name in ("text", "note") if name in table]
    return make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        *[(TfidfVectorizer(), name) for name in texts],
        remainder=OneHotEncoder(),
        sparse_threshold=0,
    ).fit_transform(table)


def score(model: Labeller, y: np.ndarray, labelled: np.ndarray) -> dict:
    """The accuracy on the other rows, and whether an interval was given and holds it."""
    accuracy = (model.transduction_ == y)[~labelled].mean()
    interval = model.validation_ and model.validation_.interval
    holds = 100.0 * (interval[0] <= accuracy <= interval[1]) if interval else np.nan
    return {"Labeller": 100 * accuracy, "interval given": 100 * bool(interval), "holds": holds}


def accuracy(names: list[str], draws: range, ways: dict[str, Callable] = LABELS) -> Results:
    for name in names:
        table, y = load(name)
        X, done = five_lines(table), {}
        for way, draw in [(way, draw) for way in ways for draw in draws]:
            labelled = ways[way](y, draw)
            if (key := labelled.tobytes()) not in done:
                done[key] = score(Labeller().fit(table, np.where(labelled, y, -1)), y, labelled)
                rivals = LogisticRegression(), RandomForestClassifier(random_state=0)
                for title, rival in zip(["logistic", "forest"], rivals, strict=True):
                    rival.fit(X[labelled], y[labelled])
                    done[key][title] = 100 * rival.score(X[~labelled], y[~labelled])
            yield {"case": way, "table": name} | done[key]


def suggestions(draws: range) -> Results:
    """Start with no labels, on a random 80% of the rows. The model gets no ``suggested``."""
    for name, draw in [(name, draw) for name in PLAIN for draw in draws]:
        table, y = load(name)
        rows = np.random.default_rng(draw).permutation(len(y))[: int(0.8 * len(y))]
        table, y = table.iloc[rows], y[rows]
        model, labelled = Labeller().fit(table), np.zeros(len(y), dtype=bool)
        for count in (10, 20, 40, 60):
            labelled[model.suggest(count - labelled.sum())] = True
            model.fit(table, np.where(labelled, y, -1))
            if count in (20, 60):
                # The rows are shuffled, so the first ones are a random sample.
                random = np.arange(len(y)) < count
                other = Labeller().fit(table, np.where(random, y, -1))
                found = {"case": f"{count} labels", "table": name} | score_any(model, y, labelled)
                yield found | {"random rows": score_any(other, y, random)["Labeller"]}


def score_any(model: Labeller, y: np.ndarray, labelled: np.ndarray) -> dict:
    """A user who has met only one class would give it to every row."""
    if len(model.classes_) > 1:
        return score(model, y, labelled)
    return {"Labeller": 100 * (y == model.classes_[0])[~labelled].mean()}


def new_class(draws: range) -> Results:
    """One class has no label and the others have 5. Is it among ten suggested rows?"""
    for name, draw in [(name, draw) for name in [*PLAIN, "banking20"] for draw in draws]:
        table, y = load(name)
        rng = np.random.default_rng(draw)
        hidden = rng.integers(y.max() + 1)
        labelled = per_class(y, draw) & (y != hidden)
        model = Labeller().fit(table, np.where(labelled, y, -1))
        chance = rng.choice(y[~labelled], 10, replace=False)
        found = {"suggested": hidden in y[model.suggest(10)], "random rows": hidden in chance}
        if len(model.classes_) > 1:
            found["its rows are outliers"] = model.outliers_[y == hidden].mean()
            found["other rows are"] = model.outliers_[y != hidden].mean()
        yield {"case": "new class", "table": name} | {k: 100 * v for k, v in found.items()}


def wrong_label(draws: range) -> Results:
    """One of 40 random labels is changed to another class among them."""
    for name, draw in [(name, draw) for name in EASY for draw in draws]:
        table, y = load(name)
        labelled, rng = at_random(y, draw), np.random.default_rng(draw)
        given, row = np.where(labelled, y, -1), rng.choice(np.flatnonzero(labelled))
        given[row] = rng.choice(np.setdiff1d(y[labelled], y[row]))
        named = {s.row for s in getattr(Labeller().fit(table, given), "suspects_", [])}
        found = {"named": 100 * (row in named), "false alarms": len(named - {row})}
        yield {"case": "wrong label", "table": name} | found


def write_orders(path: Path, n_rows: int) -> None:
    table, y = orders(n_rows)
    table.assign(label=np.where(np.arange(n_rows) < 100, y.astype(str), "")).to_csv(
        path, index=False
    )


def speed() -> None:
    print("| File | Wall s | CPU s | Peak MiB |\n|---|---|---|---|")
    for title, write, size in [
        ("5,000 × 512 numbers", label_command.write, (5000, 512, 30)),
        ("200,000 orders", write_orders, (200_000,)),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            # A child's peak memory starts from its parent's, so this process stays small.
            with multiprocessing.Pool(1) as pool:
                pool.apply(write, (path, *size))
            cells = label_command.measure("label", path, "-o", Path(folder, "out.csv"))
        print(f"| {title} | {cells} |", flush=True)


TABLES = {
    "accuracy": lambda draws: accuracy(PLAIN, draws, LABELS | {"40, every class": every_class}),
    "text": lambda draws: accuracy(["banking20"], draws),
    "sentences": lambda draws: accuracy(["banking20 embedded"], draws),
    "other": lambda draws: accuracy(OTHER, draws),
    "suggestions": suggestions,
    "new-class": new_class,
    "wrong-label": wrong_label,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=[*TABLES, "speed"])
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first-draw", type=int, default=0)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "The number of unique classes")
    for name in arguments.tables:
        if name == "speed":
            speed()
            continue
        draws = range(arguments.first_draw, arguments.first_draw + arguments.draws)
        for case, results in pd.DataFrame(TABLES[name](draws)).groupby("case", sort=False):
            means = results.groupby("table", sort=False).mean(numeric_only=True)
            means.loc["all runs"] = results.mean(numeric_only=True)
            print(f"\n{name}: {case}\n{means.round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main()
