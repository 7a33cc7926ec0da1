"""KTF: the knowledge transfer framework, whose source lies directly in the common space."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky, unit
from shda.training.losses import cross_entropy, squared_distance
from shda.training.network import Batch, Network, Pass

COMMON_WIDTH = 256


@dataclass(eq=False, repr=False, kw_only=True)
class KTF(NeuralEstimator):
    """Projects the target into the source's own space, and aligns the two there.

    Minimises L_l + β·L_s + μ·L_st + τ·½‖weights‖²: Eq. (3) of Yao et al., arXiv 2502.13573.
    L_l and L_s are the mean cross-entropies of the labelled target rows and of the source. L_st
    averages the squared distances between the domains' overall means and soft class means.
    Without a source, the noise has width 256.

    Parameters
    ----------
    beta, mu : float
        Weights of the source's risk and of the alignment.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    See ``NeuralEstimator`` for the seed, device, precision and records.
    """

    beta: float = 0.1
    mu: float = 1.0
    tau: float = 0.05
    learning_rate: float = 0.001
    steps: int = 600

    max_width = 20_000

    def _default_source(self, n_classes: int, target_width: int) -> tuple[np.ndarray, ...]:
        return self._noise_source(n_classes, COMMON_WIDTH)

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        width = problem.X_source.shape[1]
        return {
            "target": Layer(problem.X.shape[1], width, rows=problem.X),
            "classifier": Layer(width, problem.n_classes),
        }

    def _target_scores(self, network: Network) -> Tensor:
        return network.scores("classifier", unit(leaky(network.first("target"))))

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        target = unit(leaky(network.first("target")))
        scores = network.scores("classifier", target)
        means = batch.soft_target_means(target, scores.softmax(dim=1))
        losses = {
            "L_l": cross_entropy(scores, batch.labelled),
            "L_s": cross_entropy(network.scores("classifier", batch.source_rows), batch.source),
            "L_st": squared_distance(batch.source_row_means, means) / means.shape[1],
        }
        return Pass(losses, scores, target, batch.source_rows)

    def _loss_weights(self) -> dict[str, float]:
        return {"L_l": 1, "L_s": self.beta, "L_st": self.mu}
