"""JMEA: joint mean embedding alignment."""

import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky
from shda.training.losses import averaging, cross_entropy, squared_distance, with_marginal
from shda.training.network import Batch, Network, Output, Terms
from shda.training.projectors import MAX_ROWS, MAX_WIDTH, project_and_classify, projector_layers


class JMEA(NeuralEstimator):
    """STN's projectors under two classifiers, which pick confident rows for the alignment.

    Minimises L_f + target_weight·L_h + ρ·(between·D_I + within·D_II) + τ·½‖weights‖². The
    transfer classifier f learns from both domains, and the target classifier h, which predicts,
    from the labelled target rows. D_I aligns source and target means, with h's choice of
    unlabelled rows. D_II aligns the labelled and unlabelled target means, with f's choice.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    width : int
        Width of the common space.
    rho, between, within, target_weight : float
        The weights in the objective above. With C > 10 classes, ρ is multiplied by 10 / C.
    head_start : float
        Step r uses the share (r + head_start) / steps of the unlabelled rows.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    References
    ----------
    Fang, Lu, Liu and Zhang. Semi-supervised heterogeneous domain adaptation: theory and
    algorithms. IEEE TPAMI 45(1), 2023.
    """

    width: int = 256
    rho: float = 0.0001
    between: float = 1.0
    within: float = 20.0
    target_weight: float = 0.5
    head_start: float = 100
    tau: float = 0.001
    learning_rate: float = 0.001
    steps: int = 300

    max_rows = MAX_ROWS
    max_width = MAX_WIDTH
    masks_padding = True

    def layers(self, problem: Problem) -> dict[str, Layer]:
        return projector_layers(problem, self.width) | {
            "transfer_classifier": Layer(self.width, problem.n_classes),
            "classifier": Layer(self.width, problem.n_classes, sigma=0.02),
        }

    def forward(self, network: Network, domain: str) -> Output:
        return project_and_classify(network, domain)

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        f_source = leaky(network.scores("transfer_classifier", source.embeddings))
        f, h = leaky(network.scores("transfer_classifier", target.embeddings)), target.scores
        source_means = batch.source_means(source.embeddings)
        between = between_domains(source_means, target.embeddings, self._choose(h, batch), batch)
        within = within_target(target.embeddings, self._choose(f, batch), batch)
        rho = self.rho * batch.class_factor
        return {
            "L_f": (1, cross_entropy(torch.cat([f_source, f], dim=2), batch.supervised)),
            "L_h": (self.target_weight, cross_entropy(h, batch.labelled)),
            "D_I": (rho * self.between, between),
            "D_II": (rho * self.within, within),
        }

    def _choose(self, scores: Tensor, batch: Batch) -> Tensor:
        """The membership of the most confident unlabelled rows: a mask, then ramped soft labels."""
        probabilities = scores.softmax(dim=1)
        confidence = probabilities.detach().amax(dim=1, keepdim=True) * batch.unlabelled
        rank = confidence.argsort(dim=2, descending=True, stable=True).argsort(dim=2)
        n_unlabelled = batch.unlabelled.sum(dim=2, keepdim=True).double()
        quota = n_unlabelled * (batch.step + self.head_start) // self.steps
        chosen = (rank < quota) * batch.unlabelled
        return with_marginal(batch.progress * chosen * probabilities, chosen)


def between_domains(source_means: Tensor, target: Tensor, chosen: Tensor, batch: Batch) -> Tensor:
    """D_I: the source's means against those of the labelled and the chosen target rows."""
    membership = with_marginal(batch.labelled) + chosen
    return squared_distance(source_means, averaging(membership) @ target)


def within_target(target: Tensor, chosen: Tensor, batch: Batch) -> Tensor:
    """D_II: the labelled rows' means against the chosen rows', or 0 if none is chosen."""
    n_chosen, class_weights = chosen.sum(dim=2, keepdim=True).tensor_split([1], dim=1)
    # The 1 added to each class's weight shrinks its mean towards 0, as in the authors' code.
    totals = torch.cat([n_chosen.clamp(min=1), 1 + class_weights], dim=1)
    gaps = (averaging(with_marginal(batch.labelled)) - chosen / totals) @ target
    return gaps.square().sum(dim=(1, 2)) * (n_chosen.flatten() > 0)
