"""STN: the soft transfer network."""

from dataclasses import dataclass

import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky
from shda.training.losses import cross_entropy, squared_distance
from shda.training.network import Batch, Network, Pass
from shda.training.projectors import MAX_ROWS, MAX_WIDTH, project, projector_layers


@dataclass(eq=False, repr=False, kw_only=True)
class STN(NeuralEstimator):
    """Projects both domains into one space, and aligns their means through soft labels.

    Minimises L_cls + β·D + τ·½‖weights‖². L_cls is one mean cross-entropy over the source and
    labelled target rows. D sums the squared distances between the domains' overall means and
    class means, where an unlabelled row counts with its class probability times step / steps.

    Parameters
    ----------
    width : int
        Width of the common space.
    beta : float
        Weight of the alignment.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    References
    ----------
    Yao, Zhang, Li and Ye. Heterogeneous domain adaptation via soft transfer network.
    ACM Multimedia, 2019.
    """

    width: int = 256
    beta: float = 0.001
    tau: float = 0.001
    learning_rate: float = 0.001
    steps: int = 300

    max_rows = MAX_ROWS
    max_width = MAX_WIDTH

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        classifier = Layer(self.width, problem.n_classes)
        return projector_layers(problem, self.width) | {"classifier": classifier}

    def _target_scores(self, network: Network) -> Tensor:
        return leaky(network.scores("classifier", project(network, "target")))

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        source, target = project(network, "source"), project(network, "target")
        source_scores = leaky(network.scores("classifier", source))
        scores = leaky(network.scores("classifier", target))
        soft_labels = step / self.steps * scores.softmax(dim=1)
        losses = {
            "L_cls": cross_entropy(torch.cat([source_scores, scores], dim=2), batch.supervised),
            "D": squared_distance(
                batch.source_averaging @ source, batch.soft_target_means(target, soft_labels)
            ),
        }
        return Pass(losses, scores, target, source)

    def _loss_weights(self) -> dict[str, float]:
        return {"L_cls": 1, "D": self.beta}
