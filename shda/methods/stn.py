"""STN: the soft transfer network."""

import torch

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer
from shda.training.losses import cross_entropy, squared_distance
from shda.training.network import Batch, Network, Output, Terms
from shda.training.projectors import MAX_ROWS, MAX_WIDTH, project_and_classify, projector_layers


class STN(NeuralEstimator):
    """Projects both domains into one space, and aligns their means through soft labels.

    Minimises L_cls + β·D + τ·½‖weights‖². L_cls is one mean cross-entropy over the source and
    labelled target rows. D sums the squared distances between the domains' overall means and
    class means, where an unlabelled row counts with its class probability times step / steps.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    width : int
        Width of the common space.
    beta : float
        Weight of the alignment. With C > 10 classes it is multiplied by 10 / C.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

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
    masks_padding = True

    def layers(self, problem: Problem) -> dict[str, Layer]:
        classifier = Layer(self.width, problem.n_classes)
        return projector_layers(problem, self.width) | {"classifier": classifier}

    def forward(self, network: Network, domain: str) -> Output:
        return project_and_classify(network, domain)

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        scores = torch.cat([source.scores, target.scores], dim=2)
        soft_labels = batch.progress * target.scores.softmax(dim=1)
        source_means = batch.source_means(source.embeddings)
        target_means = batch.target_means(target.embeddings, soft_labels)
        return {
            "L_cls": (1, cross_entropy(scores, batch.supervised)),
            "D": (self.beta * batch.class_factor, squared_distance(source_means, target_means)),
        }
