"""Every figure at the size that the papers' configs give it, from simulated tables.

python -m tests.plots.full_size FOLDER [WIDTH]      # to look at them
"""

import sys
from itertools import permutations, product

import numpy as np
import pandas as pd

from shda.analysis.correlation import spearman
from shda.plots import accuracy, curves, ktf, orders, style, universal
from shda.registry import UNIVERSAL_METHODS
from tests import simulated

PAPER = ("svmt", "nnt", "shfa", "cdls", "ddacl", "tnt", "stn", "ssan", "jmea")
METHODS = (*PAPER, "graph_self_training")
SPANISH, IMAGENET = "Spanish Reuters", "ImageNet DeCAF6"
LANGUAGES = [f"{name} Reuters" for name in ("English", "French", "German", "Italian")]
PICTURES = [f"{b} {a}" for a, b in product(("SURF", "DeCAF6"), ("Amazon", "Caltech", "Webcam"))]
TASKS = {
    "Amazon SURF → Caltech DeCAF6": 10,
    "Caltech SURF → Webcam DeCAF6": 10,
    "Webcam SURF → DSLR DeCAF6": 10,
    f"NUS-WIDE text → {IMAGENET}": 8,
} | {f"{language} → {SPANISH}": 6 for language in LANGUAGES}
OFFICE = ["back_pack", "bike", "calculator", "headphones", "keyboard", "laptop_computer"]
OFFICE += ["monitor", "mouse", "mug", "projector"]
CLASSES = {SPANISH: ["C15", "CCAT", "E21", "ECAT", "GCAT", "M11"], "Caltech DeCAF6": OFFICE}
BENCHMARKS = {
    "Office-31": ["Amazon", "DSLR", "Webcam"],
    "Office-Home": ["Art", "Clipart", "Product", "Real World"],
}


def ranked(panel, level, method):
    everyone = [*METHODS, *UNIVERSAL_METHODS]
    return 1.5 * (everyone.index(method) % 10 if method in everyone else 8)


def runs(panels, study="permutation", methods=METHODS):
    """``panels`` maps each panel to its levels."""
    tables = [
        simulated.runs(
            study,
            list(map(str, levels)),
            methods,
            [panel],
            effect=ranked,
            seed=seed,
            targets=[panel],
        )
        for seed, (panel, levels) in enumerate(panels.items())
    ]
    return pd.concat(tables, ignore_index=True)


def permutation():
    return runs({task: range(1, classes + 1) for task, classes in TASKS.items()})


def cross_dataset():
    sources = {
        IMAGENET: ["NUS-WIDE text", *PICTURES],
        SPANISH: [*LANGUAGES, *PICTURES, "NUS-WIDE text"],
    }
    return runs({f"Target: {name}": own for name, own in sources.items()}, "cross_dataset")


def control():
    targets = (IMAGENET, SPANISH, "Caltech DeCAF6")
    panels = {f"Target: {name}": ("Real source", "Noise", "Class indicators") for name in targets}
    return runs(panels, "control", (*METHODS[:2], "self_training", "label_spreading", *METHODS[2:]))


def comparison():
    panels = {task: [task.partition(" →")[0]] for task in TASKS}
    return runs(panels, "comparison", (*METHODS, "mine:MyNet")).assign(question="ranking")


def benchmarks():
    tasks = {name: map(" → ".join, permutations(own, 2)) for name, own in BENCHMARKS.items()}
    tasks |= {
        "VisDA-2017": ["Synthetic → Real"],
        "ImageNet-Caltech": ["ImageNet → Caltech", "Caltech → ImageNet"],
    }
    return pd.concat(
        simulated.universal(list(own), panel=name, effect=ranked) for name, own in tasks.items()
    )


def sweeps():
    sizes = {"uda_private": range(0, 22, 3), "uda_common": [0, 5, 10, 15, 20, 25, 31]}
    tables = [
        simulated.universal(list(map(str, own)), panel="Amazon → DSLR", study=study, effect=ranked)
        for study, own in sizes.items()
    ]
    axes = {"uda_private": ["a", "Target-private classes"], "uda_common": ["b", "Common classes"]}
    return universal.sweeps(*tables, risks=False, axes=axes)


def gains():
    table = simulated.universal([*OFFICE, "unknown"], list(UNIVERSAL_METHODS)[1:], deviation=8)
    return universal.gains(table.assign(gain=table["accuracy"] - 70, panel="Amazon → DSLR"))


def thresholds():
    table = simulated.universal([f"{x:.2f}" for x in np.linspace(0, 1, 21)], effect=ranked)
    return universal.thresholds(table.assign(swept=table["method"] == "suan"))


def maps_and_weights():
    points = simulated.embeddings({"UAN": OFFICE, "SUAN": OFFICE}, steps=[400])
    points = points.assign(label=points["target"], panel="Amazon → DSLR", shortened=True)
    groups = np.where(points["group"] == "source", "common", "private")
    points = points.assign(silhouette=0.4, auroc=81.0, weight=points["x"] / 100, group=groups)
    return points.assign(domain=np.resize(["source", "target"], len(points)))


def correlation():
    traces = simulated.traces(CLASSES, link=3)
    return ktf.correlation(traces, spearman(traces))


def sweep():
    settings = {"beta": [0, 0.001, 0.01, 0.1], "width": [64, 256, 1024]}
    panels = {f"{name}: {task}": own for task in list(TASKS)[:2] for name, own in settings.items()}
    return curves.sweep(runs(panels, "sweep", ["mine:MyNet"]))


def label_budget():
    table = runs(
        dict.fromkeys(list(TASKS)[:2], (1, 3, 5, 10)), methods=(*METHODS[::3], "mine:MyNet")
    )
    table["accuracy"] += 5 * np.log(table["level"].astype(float)) - 10
    return curves.label_budget(table)


FIGURES = {
    "fig05": lambda: orders.draw(simulated.orders()),
    "fig06": lambda: accuracy.curves(
        permutation(), "Order of the source's classes (1 is the true one)"
    ),
    "fig08": lambda: accuracy.curves(cross_dataset(), "Source", oracle=True),
    "fig16": correlation,
    "fig17": lambda: ktf.embeddings(simulated.embeddings(CLASSES, rows=60)),
    "fig18": lambda: ktf.alignment(simulated.alignment(CLASSES)),
    "control": lambda: style.add_note(
        accuracy.bars(control()), "Left out for lack of data: Caltech SURF."
    ),
    "comparison": lambda: accuracy.bars(
        simulated.fail(comparison(), "method == 'tnt' and level == 'Amazon SURF'")
    ),
    "uda_tasks": lambda: universal.tasks(benchmarks()),
    "uda_fig07": gains,
    "uda_fig08": lambda: universal.embeddings(maps_and_weights()),
    "uda_fig09": sweeps,
    "uda_fig11": lambda: universal.weights(maps_and_weights()),
    "uda_fig12": thresholds,
    "sweep": sweep,
    "label_budget": label_budget,
    "training": lambda: curves.training(simulated.histories()),
}

if __name__ == "__main__":
    with style.settings(width=float(sys.argv[2]) if sys.argv[2:] else None):
        for name, draw in FIGURES.items():
            style.save(draw(), [f"{sys.argv[1]}/{name}.png"])
