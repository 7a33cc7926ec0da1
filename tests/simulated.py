"""Result tables with known effects, shaped like those that the workflow writes."""

from itertools import product

import numpy as np
import pandas as pd

from shda.registry import METHODS, UNIVERSAL_METHODS, VARIANTS, find_method

ALL_METHODS = tuple(key for key in METHODS if key != "hocn")
UNIVERSAL_SCORES = ["accuracy", "h_score", "auroc", "rejected"]
UNIVERSAL_SCORES += ["common_accuracy", "unknown_accuracy", "closed_accuracy"]


def runs(
    study="permutation",
    levels=("1", "2"),
    methods=("stn",),
    panels=("A → B",),
    trials=10,
    effect=lambda panel, level, method: 0.0,
    deviation=1.0,
    targets=None,
    seed=0,
):
    """Runs whose paired differences have the given ``deviation`` and the means of ``effect``.

    ``effect`` takes the indices of the panel and the level, and the method's key. Splits vary far
    more than pairs do. Each panel has its own target, unless ``targets`` says otherwise.
    """
    rng = np.random.default_rng(seed)
    targets = targets or [f"target {index}" for index in range(len(panels))]
    splits = {target: rng.normal(70, 3, trials) for target in dict.fromkeys(targets)}
    rows, drawn = [], {}
    for (p, panel), (i, level), key in product(enumerate(panels), enumerate(levels), methods):
        method, target = find_method(key, METHODS | UNIVERSAL_METHODS | VARIANTS), targets[p]
        run = (key, p, i) if method.uses_source else (key, target)
        if run not in drawn:
            error = rng.normal(0, deviation / np.sqrt(2), trials)
            drawn[run] = splits[target] + effect(p, i, key) + error
        rows += [
            (
                study,
                panel,
                level,
                level,
                target,
                key,
                method.label or method.class_name,
                method.role,
            )
            + (method.uses_source, trial, accuracy, accuracy + 3 if key == "ssan" else np.nan)
            for trial, accuracy in enumerate(drawn[run])
        ]
    columns = "study panel level source target method label role uses_source trial accuracy"
    table = pd.DataFrame(rows, columns=[*columns.split(), "oracle_accuracy"])
    return table.assign(seconds=2.0, device="cpu", precision="float32")


def fail(runs, which, message="The loss is not finite."):
    """Let the runs that the query ``which`` selects fail."""
    failed = runs.eval(which)
    scores = runs.columns.intersection([*UNIVERSAL_SCORES, "oracle_accuracy"])
    runs = runs.assign(**{score: runs[score].mask(failed) for score in scores})
    return runs.assign(error=np.where(failed, message, ""))


def universal(
    levels=("A → D", "D → A"), methods=tuple(UNIVERSAL_METHODS), panel="Office", **design
):
    """Universal runs, in which every metric is the same number."""
    design = {"study": "uda_tasks", "trials": 3} | design
    table = runs(levels=levels, methods=methods, panels=[panel], **design)
    return table.assign(**dict.fromkeys(UNIVERSAL_SCORES, table["accuracy"]), question="")


def orders(counts=(6, 8, 10)):
    rows = [
        (count, order + 1, index + 1, (index + order) % count + 1)
        for count in counts
        for order, index in product(range(count), repeat=2)
    ]
    return pd.DataFrame(rows, columns=["classes", "order", "class", "assigned"])


def traces(targets=("Spanish", "Webcam"), domains=100, link=0.0, seed=0):
    """Losses fall and accuracy rises with time. Only ``link`` ties them across domains."""
    rng = np.random.default_rng(seed)
    steps = np.arange(10, 601, 10)
    left = np.exp(-steps / 150)
    tables = []
    for target, delta in product(targets, 0.05 + 0.1 * np.arange(domains)):
        loss, luck = rng.uniform(0.5, 1.5), rng.normal()
        columns = {"target": target, "delta": delta, "step": steps, "L_l": left}
        columns |= {"L_s": loss * (left + 0.1), "L_st": 40 * loss * (left + 0.1)}
        columns |= {"accuracy": 75 - 20 * left - link * loss + luck, "baseline_accuracy": 65.0}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def embeddings(classes, rows=20, steps=(1, 200, 400, 600)):
    """``classes`` maps each target to its class names."""
    rng = np.random.default_rng(0)
    table = []
    for (target, names), step in product(classes.items(), steps):
        for name, centre in zip(names, rng.normal(0, 20, (len(names), 2)), strict=True):
            for group, count in {"source": rows, "labelled": 3, "unlabelled": rows}.items():
                spread = 2 if group == "source" else 15 - step / 50
                points = rng.normal(centre, spread, (count, 2))
                table += [(target, step, x, y, group, name) for x, y in points]
    return pd.DataFrame(table, columns=["target", "step", "x", "y", "group", "class"])


def alignment(classes, steps=(1, 200, 400, 600)):
    rng = np.random.default_rng(0)
    table = [
        (target, step, first, second, (first == second) * step / 750 + rng.uniform(-0.2, 0.2))
        for (target, names), step in product(classes.items(), steps)
        for first, second in product(names, repeat=2)
    ]
    return pd.DataFrame(table, columns=["target", "step", "source_class", "target_class", "cosine"])


def histories(panel="Noise → Webcam SURF", trials=3):
    """Two networks that share some of their terms."""
    rng = np.random.default_rng(0)
    networks = {
        ("stn", "STN", "paper"): ["L_c", "D"],
        ("mine", "MyNet", "user"): ["L_c", "entropy"],
    }
    table = []
    for (method, terms), trial, step in product(networks.items(), range(trials), range(0, 301, 10)):
        left = np.exp(-step / (20 * len(method[1]))) * rng.uniform(0.9, 1.1)
        values = dict.fromkeys(terms, 2 * left) | {"accuracy": 70 - 50 * left}
        table += [(panel, *method, trial, step, *item) for item in values.items()]
    columns = "panel method label role trial step term value"
    return pd.DataFrame(table, columns=columns.split())
