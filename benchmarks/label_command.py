"""Time `shda label`, start to finish, on synthetic files.

python -m benchmarks.label_command [ROWSxWIDTH ...] [--formats csv,xlsx,...]
    [--labelled N] [--method NAME]
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CLASSES = 10
FORMATS = "csv,parquet,npz,xlsx"


def draw(rows: int, width: int, labelled: int) -> tuple[np.ndarray, np.ndarray]:
    """Overlapping classes, of which the first ``labelled`` rows keep their label."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % CLASSES
    X = rng.standard_normal((rows, width), dtype=np.float32)
    X += (4 / width**0.5 * rng.standard_normal((CLASSES, width), dtype=np.float32))[y]
    return X.round(6), np.where(np.arange(rows) < labelled, y.astype(str), "")


def write(path: Path, rows: int, width: int, labelled: int) -> None:
    import pyarrow as pa
    from pyarrow import csv, parquet

    X, labels = draw(rows, width, labelled)
    table = pa.table({f"x{j}": column for j, column in enumerate(X.T)} | {"label": labels})
    if path.suffix == ".npz":
        np.savez(path, X=X, label=labels)
    elif path.suffix == ".parquet":
        parquet.write_table(table, path)
    elif path.suffix == ".xlsx":
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(table.column_names)
        for row, label in zip(X.astype(float).round(6).tolist(), labels.tolist(), strict=True):
            sheet.append([*row, label])
        book.save(path)
    else:
        csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))


def measure(*arguments: str | Path) -> str:
    """Run the command, and return its wall time, CPU time and peak memory as table cells."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("shda"), *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{wall:.2f} | {cpu:.2f} | {usage.ru_maxrss / 1024:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["300x20", "5000x512"])
    parser.add_argument("--formats", default=FORMATS)
    parser.add_argument("--labelled", type=int, default=30)
    parser.add_argument("--method")
    arguments = parser.parse_args()
    method = ["--method", arguments.method] if arguments.method else []
    print("| File | Wall s | CPU s | Peak MiB |\n|---|---|---|---|")
    print(f"| `shda --help` | {measure('--help')} |")
    for size in arguments.sizes:
        rows, width = map(int, size.split("x"))
        for suffix in arguments.formats.split(","):
            if suffix == "xlsx" and rows * width > 5_000_000:
                continue
            with tempfile.TemporaryDirectory() as folder:
                path, output = Path(folder, f"data.{suffix}"), Path(folder, "out.csv")
                # A child's peak memory starts from its parent's, so this process stays small.
                with multiprocessing.Pool(1) as pool:
                    pool.apply(write, (path, rows, width, arguments.labelled))
                cells = measure("label", path, *method, "-o", output)
            print(f"| {rows:,} × {width:,} {suffix} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
