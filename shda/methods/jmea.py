"""JMEA: joint mean embedding alignment."""

from dataclasses import dataclass

import torch
from torch import Tensor

from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky
from shda.training.losses import averaging, cross_entropy, squared_distance, with_marginal
from shda.training.network import Batch, Network, Pass
from shda.training.projectors import MAX_ROWS, MAX_WIDTH, project, projector_layers


@dataclass(eq=False, repr=False, kw_only=True)
class JMEA(NeuralEstimator):
    """STN's projectors under two classifiers, which pick confident rows for the alignment.

    Minimises L_f + target_weight·L_h + ρ·(between·D_I + within·D_II) + τ·½‖weights‖². The
    transfer classifier f learns from both domains, and the target classifier h, which predicts,
    from the labelled target rows. D_I aligns source and target means, with h's choice of
    unlabelled rows. D_II aligns the labelled and unlabelled target means, with f's choice.

    Parameters
    ----------
    width : int
        Width of the common space.
    rho, between, within, target_weight : float
        The weights in the objective above.
    head_start : float
        Step r uses the share (r + head_start) / steps of the unlabelled rows.
    tau, learning_rate, steps
        The weight penalty, and Adam's rate and number of updates.

    See ``NeuralEstimator`` for the seed, device, precision and records.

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

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        return projector_layers(problem, self.width) | {
            "transfer_classifier": Layer(self.width, problem.n_classes),
            "classifier": Layer(self.width, problem.n_classes, sigma=0.02),
        }

    def _target_scores(self, network: Network) -> Tensor:
        return leaky(network.scores("classifier", project(network, "target")))

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        source, target = project(network, "source"), project(network, "target")
        f_source = leaky(network.scores("transfer_classifier", source))
        f = leaky(network.scores("transfer_classifier", target))
        h = leaky(network.scores("classifier", target))

        labelled = with_marginal(batch.labelled)
        chosen_by_f, chosen_by_h = self._choose(f, batch, step), self._choose(h, batch, step)
        # The 1 added to each class's weight shrinks its mean towards 0, as in the authors' code.
        n_chosen, class_weights = chosen_by_f.sum(dim=2, keepdim=True).tensor_split([1], dim=1)
        unlabelled = chosen_by_f / torch.cat([n_chosen.clamp(min=1), 1 + class_weights], dim=1)
        weights = [averaging(labelled + chosen_by_h), averaging(labelled) - unlabelled]
        target_means, gaps = (torch.cat(weights, dim=1) @ target).chunk(2, dim=1)

        losses = {
            "L_f": cross_entropy(torch.cat([f_source, f], dim=2), batch.supervised),
            "L_h": cross_entropy(h, batch.labelled),
            "D_I": squared_distance(batch.source_averaging @ source, target_means),
            "D_II": gaps.square().sum(dim=(1, 2)) * (n_chosen.flatten() > 0),
        }
        return Pass(losses, h, target, source)

    def _choose(self, scores: Tensor, batch: Batch, step: Tensor) -> Tensor:
        """The membership of the most confident unlabelled rows: a mask, then ramped soft labels."""
        probabilities = scores.softmax(dim=1)
        confidence = probabilities.detach().amax(dim=1, keepdim=True) * batch.unlabelled
        rank = confidence.argsort(dim=2, descending=True, stable=True).argsort(dim=2)
        n_unlabelled = batch.unlabelled.sum(dim=2, keepdim=True).double()
        quota = n_unlabelled * (step + self.head_start) // self.steps
        chosen = (rank < quota) * batch.unlabelled
        return with_marginal(step / self.steps * chosen * probabilities, chosen)

    def _loss_weights(self) -> dict[str, float]:
        return {
            "L_f": 1,
            "L_h": self.target_weight,
            "D_I": self.rho * self.between,
            "D_II": self.rho * self.within,
        }
