"""The figures, under the papers' numbers: what draws each, from which tables."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Figure:
    """A config has the figure if it has one of its ``tables``. ``function`` is in shda.plots."""

    function: str
    tables: list[str]
    caption: str
    arguments: dict[str, Any] = field(default_factory=dict)


def _curves(study: str, xlabel: str, caption: str) -> Figure:
    return Figure("accuracy:curves", [f"runs_{study}"], caption, {"xlabel": xlabel})


def _bars(study: str, caption: str) -> Figure:
    return Figure("accuracy:bars", [f"runs_{study}"], caption)


ORDER = "Order of the source's classes (1 is the true one)"
FIGURES = {
    "fig02": _bars("text_vs_noise", "Accuracy with a real source, and with noise in its place."),
    "fig05": Figure("orders:draw", ["orders"], "The class index that each order assigns."),
    "fig06": _curves("permutation", ORDER, "Accuracy when the source's classes are permuted."),
    "fig08": _curves("cross_dataset", "Source", "Accuracy with sources from other datasets."),
    "fig10": _curves("injection", "Share of noise, α", "Accuracy as noise replaces the source."),
    "fig12": _curves("noise_scale", "Scale δ", "Accuracy by the noise's means and covariances."),
    "fig13": _curves("noise_count", "Noise rows per class", "Accuracy by the amount of noise."),
    "fig14": _curves("noise_width", "Noise width", "Accuracy by the width of the noise."),
    "fig15": _curves(
        "noise_distribution",
        "Noise distribution",
        "Accuracy by the noise's distribution. Only the Gaussian has classes that differ.",
    ),
    "fig16": Figure(
        "ktf:correlation",
        ["traces", "spearman"],
        "KTF's gain over NNt against its source losses: across training steps, as in the paper, "
        "and across noise domains at the last step.",
    ),
    "fig17": Figure("ktf:embeddings", ["embeddings"], "t-SNE maps of KTF's common space."),
    "fig18": Figure("ktf:alignment", ["alignment"], "Cosines between KTF's class means."),
    "fig19": _curves("homogeneous", ORDER, "Permuted classes under one shared projector."),
    "control": _bars(
        "control",
        "Each method with a real source, with noise and with bare class indicators, beside "
        "methods that use no source.",
    ),
    "comparison": _bars("comparison", "The methods side by side, on the same splits."),
    "uda_tasks": Figure("universal:tasks", ["runs_uda_tasks"], "Universal adaptation, by task."),
    "uda_fig07": Figure(
        "universal:gains", ["uda_recalls"], "Recall per class, less that of source-only training."
    ),
    "uda_fig08": Figure("universal:embeddings", ["uda_embeddings"], "t-SNE of learned features."),
    "uda_fig09": Figure(
        "universal:sweeps",
        ["runs_uda_private", "runs_uda_common"],
        "Scores by the number of target-private and of common classes. The H-score is undefined "
        "when either is zero.",
        {"risks": False},
    ),
    "uda_fig10": Figure(
        "universal:sweeps",
        ["runs_uda_target_size", "runs_uda_overlap"],
        "Target risk along the sweeps of the bound's two properties.",
        {"risks": True},
    ),
    "uda_fig11": Figure(
        "universal:weights", ["uda_weights"], "Row weights on common and on private classes."
    ),
    "uda_fig12": Figure(
        "universal:thresholds", ["uda_thresholds"], "S-UAN's scores by its rejection threshold."
    ),
    "uda_w0": Figure("universal:tasks", ["runs_uda_w0"], "S-UAN with w0 = 1 and with w0 = 0."),
}
STAND_INS = {"uda_fig08": "ImageNet-Caltech", "uda_fig12": "tasks, which include VisDA-2017"}
