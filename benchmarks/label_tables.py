"""The accuracy of `shda label` on real tables: ``python -m benchmarks.label_tables [DRAWS]``.

The tables and labels are those of ``benchmarks.labeller``, which scores scikit-learn on them.
Here each table goes through the command as a CSV file.
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from benchmarks.labeller import LABELS, PLAIN, load
from shda.cli import app


def accuracy(table: pd.DataFrame, labelled: pd.Series) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        table.assign(label=table["label"].where(labelled, "")).to_csv(path, index=False)
        result = CliRunner().invoke(app, ["label", str(path), "-o", str(output)])
        if result.exit_code:
            raise SystemExit(result.output or repr(result.exception))
        found = pd.read_csv(output, usecols=["label"], dtype=str, keep_default_na=False)
    return 100 * (found["label"] == table["label"])[~labelled].mean()


def main(draws: int = 10) -> None:
    means = pd.DataFrame(columns=list(LABELS), dtype=float)
    for name in [*PLAIN, "banking20"]:
        path = Path(os.environ["SHDA_DATA"], "tables", f"{name}.csv.gz")
        table, y = pd.read_csv(path, dtype=str, keep_default_na=False), load(name)[1]
        means.loc[name] = [
            sum(accuracy(table, pd.Series(way(y, draw))) for draw in range(draws)) / draws
            for way in LABELS.values()
        ]
    means.loc["mean without text"] = means.loc[PLAIN].mean()
    print(means.round(1).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
