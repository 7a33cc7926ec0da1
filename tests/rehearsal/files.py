"""Small generated files in the formats and layouts of the real ones."""

import zipfile

import numpy as np
import pandas as pd
from scipy.io import savemat

from shda.core.arrays import seed_from
from shda.data.splits import draw_split

PER_CLASS = 12
TOPICS = ["C15", "CCAT", "E21", "ECAT", "GCAT", "M11"]
OFFICE_HOME = ["Art", "Clipart", "Product", "RealWorld"]


def rows(name, classes, width, family=None):
    """Classes that overlap, sorted as in the real files. A family's domains share their means."""
    means = np.random.default_rng(seed_from(family or name)).standard_normal((classes, width))
    rng, y = np.random.default_rng(seed_from(name, "rows")), np.repeat(range(classes), PER_CLASS)
    shift = 0.3 * rng.standard_normal(width)
    return np.maximum(means[y] + shift + 1.3 * rng.standard_normal((len(y), width)), 0), y


def width_of(entry):
    return min(entry["shape"][1] // 16, 64) + 16


def write_download(path, entry):
    """``entry`` is the catalogue's first dataset from this file."""
    X, y = rows(path.name, entry["shape"][2], width_of(entry))
    if entry.get("format") == "svmlight":
        pairs = (" ".join(f"{j + 1}:{x[j]:.4f}" for j in np.flatnonzero(x)) for x in X)
        path.write_text("".join(f"{TOPICS[c]} {text}\n" for c, text in zip(y, pairs, strict=True)))
    elif entry.get("format") == "csv":
        tables = []
        for domain in OFFICE_HOME:
            X, y = rows(domain, 65, 48, family="Office-Home")
            tables.append(pd.DataFrame(X).add_prefix("f").assign(label=y, domain=domain))
        with zipfile.ZipFile(path, "w") as archive:
            member = zipfile.ZipInfo("OfficeHomeResnet50.csv")
            archive.writestr(member, pd.concat(tables).to_csv(index=False))
    else:
        transposed = entry["features"] == "data"
        labels = y[:, None] + 1
        savemat(path, {entry["features"]: X.T if transposed else X, entry["labels"]: labels})


def write_ready(path, classes):
    X, y = rows(path.name, len(classes), 48, family="Office-31")
    np.savez(path, X=X.astype(np.float16), y=y, classes=sorted(classes))


def write_release(path, entry):
    classes = entry["shape"][2]
    X, y = rows(path.name, classes, width_of(entry))
    path.parent.mkdir(parents=True, exist_ok=True)
    labels = y[:, None] + 1.0
    if path.name.startswith("Source"):
        orders = cell([(labels + shift - 1) % classes + 1 for shift in range(classes)])
        savemat(path, {"source_features": X, "source_labels": orders})
        return
    masks = [draw_split(y, entry.get("labelled", 3), 100 + trial).labelled for trial in range(10)]
    variables = {}
    for part, chosen in {"training": masks, "testing": [~mask for mask in masks]}.items():
        variables[f"{part}_features"] = cell([X[mask] for mask in chosen])
        variables[f"{part}_labels"] = cell([labels[mask] for mask in chosen])
    savemat(path, variables)


def cell(arrays):
    entries = np.empty((1, len(arrays)), dtype=object)
    for index, array in enumerate(arrays):
        entries[0, index] = array
    return entries
