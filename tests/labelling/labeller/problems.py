"""Generated tables whose classes are known."""

import numpy as np
import pandas as pd

NAMES = np.array(["ant", "bee", "cat"], dtype=object)
TOPICS = [["card", "lost", "stolen"], ["transfer", "pending", "bank"], ["refund", "shop", "money"]]
FILLER = ["please", "help", "my", "the", "today", "why", "is", "still", "not", "can", "you", "now"]


def column(kind, y, rng):
    """A column that tells the three classes apart."""
    n = len(y)
    if kind == "number":
        return np.exp(y + rng.normal(0, 0.1, n))
    if kind == "category":
        return np.array(["north", "south", "west"])[y]
    if kind == "date":
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(100 * y + rng.integers(30, size=n), "D")
    if kind == "vector":
        return list(np.eye(3, 40)[y] + rng.normal(0, 0.1, (n, 40)))
    return [" ".join([*rng.choice(FILLER, 4), *rng.choice(TOPICS[c], 3)]) for c in y]


def mixed(n=150, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    table = pd.DataFrame(
        {kind: column(kind, y, rng) for kind in ["number", "category", "date", "text"]}
    )
    table.loc[::10, "number"] = np.nan
    return table.assign(flag=rng.random(n) < 0.5), NAMES[y]


def first(y, count):
    """The first labels, and None for the rest."""
    return np.where(np.arange(len(y)) < count, y, None)


def groups(sizes, spread=0.3, width=4, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return 3 * np.eye(len(sizes), width)[y] + rng.normal(0, spread, (len(y), width)), y
