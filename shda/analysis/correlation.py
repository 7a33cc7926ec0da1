"""How KTF's source losses go with its gain over NNt: across steps, and across noise domains."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from shda.analysis.statistics import CONFIDENCE

LOSSES = ("L_s", "L_st")
ACROSS_STEPS, ACROSS_DOMAINS = "across steps", "across domains"


def with_ratio(traces: pd.DataFrame) -> pd.DataFrame:
    """Add ``ratio``, the paper's P_r: KTF's accuracy over NNt's final one."""
    baseline = traces["baseline_accuracy"]
    return traces.assign(ratio=traces["accuracy"] / baseline.where(baseline > 0))


def views(traces: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The points that are correlated for one target: the means of each step and of each domain.

    A domain's mean covers the last third of training, since rounding alone can move a single
    step's L_st by 30%.
    """
    traces, columns = with_ratio(traces), [*LOSSES, "ratio"]
    late = traces[3 * traces["step"] > 2 * traces["step"].max()]
    return {
        ACROSS_STEPS: traces.groupby("step", as_index=False)[columns].mean(),
        ACROSS_DOMAINS: late.groupby("delta", as_index=False)[columns].mean(),
    }


def spearman(traces: pd.DataFrame) -> pd.DataFrame:
    """Spearman's coefficient between each source loss and P_r, for each target and view.

    Steps of one training run are not independent, so only the view across domains has an interval.
    """
    rows = []
    for target, target_traces in [] if traces.empty else traces.groupby("target", sort=False):
        for view, points in views(target_traces).items():
            for loss in LOSSES:
                ranks = points[[loss, "ratio"]].dropna().rank()
                rho = ranks.corr().iloc[0, 1] if len(ranks) > 2 else np.nan
                bounds = rho_interval(rho, len(ranks)) if view == ACROSS_DOMAINS else (np.nan,) * 2
                rows.append((target, view, loss, rho, *bounds, len(ranks)))
    return pd.DataFrame(rows, columns=["target", "view", "loss", "rho", "low", "high", "points"])


def rho_interval(rho: float, n: int) -> tuple[float, float]:
    """Fisher's interval for a rank correlation, with the variance (1 + rho²/2) / (n - 3)."""
    if n < 4 or np.isnan(rho):
        return np.nan, np.nan
    # A perfect ranking would have an interval of no width. It gets that of one adjacent swap.
    limit = 1 - 12 / (n**3 - n)
    centre = np.clip(rho, -limit, limit)
    reach = ndtri((1 + CONFIDENCE) / 2) * np.sqrt((1 + centre**2 / 2) / (n - 3))
    low, high = np.tanh(np.arctanh(centre) + np.array([-reach, reach]))
    return min(float(low), rho), max(float(high), rho)
