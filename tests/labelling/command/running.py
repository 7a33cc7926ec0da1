"""Running `shda label` and `shda predict` in the current folder, on a small table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from typer.testing import CliRunner

from shda.cli import app
from tests.problems import blobs, hide
from tests.tables import write

X, Y = blobs(spread=0.2)
X = X.round(4)
GIVEN = hide(Y) >= 0
NAMES = ("Na", "007", "猫")
TRUTH = np.array(NAMES)[Y].tolist()
# An ordinary classifier that takes no time, for the tests that are about files.
QUICK = ("--method", "sklearn.naive_bayes:GaussianNB")


class Constant(BaseEstimator):
    """Predicts the first class, has no probabilities, and records what it was given."""

    calls = []
    uses_source = True

    def fit(self, X, y, X_source=None, y_source=None):
        if len(y) == len(Y):  # Labeller may try a method on a few rows first.
            self.calls.append((X, y, X_source, y_source))
        self.transduction_ = np.maximum(y, 0)
        return self


CONSTANT = f"{__name__}:Constant"


def run(path, *arguments, output="out.csv", model=None):
    start = ["predict", str(model)] if model else ["label"]
    command = [*start, str(path), "-o", str(output), *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def succeeds(*arguments, **keywords):
    result = run(*arguments, **keywords)
    assert result.exit_code == 0, result.output
    return result.output


def fails(message, *arguments, **keywords):
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    result = run(*arguments, **keywords)
    assert result.exit_code == 1
    assert re.fullmatch(f"Error: .*{message}.*\n", result.output), result.output
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def table(names=NAMES, suffix="csv", given=GIVEN, empty=""):
    return write(Path(), suffix, X, np.where(given, np.array(list(names))[Y], empty))


def output(path="out.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False)
