"""KTF: the knowledge transfer framework, whose source lies directly in the common space."""

import numpy as np
import torch

from shda.core.arrays import COMMON_WIDTH
from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer
from shda.training.losses import class_factor, cross_entropy, squared_distance
from shda.training.network import Batch, Network, Output, Terms
from shda.training.optimisers import Adam, Optimiser
from shda.training.projectors import project_once_and_classify


class KTF(NeuralEstimator):
    """Projects the target into the source's own space, and aligns the two there.

    Minimises L_l + β·L_s + μ·L_st + τ·½‖weights‖²: Eq. (3) of Yao et al., arXiv 2502.13573.
    L_l and L_s are the mean cross-entropies of the labelled target rows and of the source. L_st
    averages the squared distances between the domains' overall means and soft class means.
    Without a source, the noise has width 256.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    beta, mu : float
        Weights of the source's risk and of the alignment.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates. The classifier's penalty is a
        sum over the classes, so with C > 10 classes τ is multiplied by 10 / C.
    """

    beta: float = 0.1
    mu: float = 1.0
    tau: float = 0.05
    learning_rate: float = 0.001
    steps: int = 600

    max_width = 20_000
    masks_padding = True

    def _default_source(self, n_classes: int, target_width: int) -> tuple[np.ndarray, ...]:
        return self._noise_source(n_classes, COMMON_WIDTH)

    def layers(self, problem: Problem) -> dict[str, Layer]:
        width = problem.X_source.shape[1]
        return {
            "target": Layer(problem.X.shape[1], width),
            "classifier": Layer(width, problem.n_classes),
        }

    def optimiser(self, device: torch.device) -> Optimiser:
        return Adam(self.learning_rate, self.tau * class_factor(len(self.classes_)), device)

    def forward(self, network: Network, domain: str) -> Output:
        if domain == "target":
            return project_once_and_classify(network, domain)
        return Output(network.rows(domain), network.scores("classifier", network.rows(domain)))

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        means = batch.target_means(target.embeddings, target.scores.softmax(dim=1))
        return {
            "L_l": (1, cross_entropy(target.scores, batch.labelled)),
            "L_s": (self.beta, cross_entropy(source.scores, batch.source)),
            "L_st": (self.mu, squared_distance(batch.source_row_means, means) / means.shape[1]),
        }
