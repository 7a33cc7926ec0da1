"""NAF: the noise adaptation framework, on feature vectors."""

import numpy as np
from torch.linalg import vector_norm

from shda.core.arrays import gaussian_mixture
from shda.core.problem import Problem
from shda.errors import InputError
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, unit
from shda.training.losses import cross_entropy, hard_labels
from shda.training.network import Batch, Network, Output, Terms
from shda.training.projectors import project_once_and_classify

NOISE_SHAPE = 50, 1024
"""The authors' rows per class, and width."""


class NAF(NeuralEstimator):
    """Projects noise and the target into one space, and aligns the directions of their means.

    Minimises L_l + β·L_s + μ·L_st + τ·½‖weights‖². L_l and L_s are the mean cross-entropies of the
    labelled target rows and of the source. L_st is the mean distance between the domains' overall
    and class means, each a running average scaled to length 1. An unlabelled row joins the class
    that is predicted for it. Without a source, the noise has 50 rows per class and width 1,024.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    width : int
        Width of the common space.
    beta, mu : float
        Weights of the source's risk and of the alignment.
    renewal : float
        The current step's share in the running means, in (0, 1].
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    References
    ----------
    Yao, Song, Li, Yuan, Wu and Zhang. Semi-supervised noise adaptation: transferring knowledge
    from noise domain. ICML 2026, arXiv 2606.00558.
    """

    width: int = 256
    beta: float = 1.0
    mu: float = 1.0
    renewal: float = 0.7
    tau: float = 0.001
    learning_rate: float = 0.003
    steps: int = 300

    masks_padding = True

    def _default_source(self, n_classes: int, target_width: int) -> tuple[np.ndarray, ...]:
        rows, width = NOISE_SHAPE
        return gaussian_mixture([rows] * n_classes, width, self._rng("noise"))

    def layers(self, problem: Problem) -> dict[str, Layer]:
        if not 0 < self.renewal <= 1:
            raise InputError(f"NAF needs 0 < renewal <= 1, not {self.renewal}.")
        return {
            "source": Layer(problem.X_source.shape[1], self.width),
            "target": Layer(problem.X.shape[1], self.width),
            "classifier": Layer(self.width, problem.n_classes),
        }

    def forward(self, network: Network, domain: str) -> Output:
        return project_once_and_classify(network, domain)

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        source_means = batch.source_means(source.embeddings)
        target_means = batch.target_means(target.embeddings, hard_labels(target.scores))
        gaps = unit(batch.running("source", source_means, self.renewal))
        gaps = gaps - unit(batch.running("target", target_means, self.renewal))
        return {
            "L_l": (1, cross_entropy(target.scores, batch.labelled)),
            "L_s": (self.beta, cross_entropy(source.scores, batch.source)),
            "L_st": (self.mu, vector_norm(gaps, dim=2).mean(dim=1)),
        }
