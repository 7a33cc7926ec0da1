"""SSAN: the simultaneous semantic alignment network."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize, softplus

from shda.core.device import reverse_gradient
from shda.core.problem import Problem
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, leaky
from shda.training.losses import averaging, count, cross_entropy
from shda.training.network import Batch, Network, Pass
from shda.training.optimisers import Nesterov, Optimiser
from shda.training.projectors import MAX_ROWS, MAX_WIDTH, project, projector_layers


@dataclass(eq=False, repr=False, kw_only=True)
class SSAN(NeuralEstimator):
    """Aligns the domains by class correlations, class centroids and a domain discriminator.

    Minimises L_src + (1 − α)·L_hard + α·L_soft + β·L_cent + γ·L_dom, and reports the last
    epoch. L_src and L_hard are the cross-entropies of the source and of the labelled target
    rows. L_soft teaches those rows their source class's softened predictions. L_cent pulls the
    domains' centroids together, and L_dom is adversarial.

    Parameters
    ----------
    width : int
        Width of the common space.
    alpha, beta, gamma : float
        The weights in the objective above.
    temperature : float
        Softens the source's predictions in L_soft.
    tau, learning_rate, steps
        The weight decay, and the rate and number of Nesterov updates.
    cooldown : float
        The last share of the steps, over which the rate falls to zero so that training settles.
        0 gives the authors' constant rate.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    References
    ----------
    Li, Xie, Wu, Zhao, Liu and Ding. Simultaneous semantic alignment network for heterogeneous
    domain adaptation. ACM Multimedia, 2020.
    """

    width: int = 256
    alpha: float = 0.1
    beta: float = 0.004
    gamma: float = 0.1
    temperature: float = 5.0
    tau: float = 0.001
    learning_rate: float = 0.1
    steps: int = 1000
    cooldown: float = 0.3

    max_rows = MAX_ROWS
    max_width = MAX_WIDTH

    def _layers(self, problem: Problem) -> dict[str, Layer]:
        layers = projector_layers(problem, self.width) | {
            "classifier": Layer(self.width, problem.n_classes),
            "discriminator": Layer(self.width, 1),
        }
        return {name: replace(layer, truncated=False) for name, layer in layers.items()}

    def _optimiser(self, device: torch.device) -> Optimiser:
        return Nesterov(self.learning_rate, self.tau, self.steps, self.cooldown, device)

    def _target_scores(self, network: Network) -> Tensor:
        return leaky(network.scores("classifier", project(network, "target")))

    def _forward(self, network: Network, batch: Batch, step: Tensor) -> Pass:
        source, target = project(network, "source"), project(network, "target")
        source_scores = leaky(network.scores("classifier", source))
        scores = leaky(network.scores("classifier", target))
        by_class = batch.source_averaging[:, 1:]
        profiles = by_class @ (source_scores / self.temperature).softmax(dim=1).mT
        log_probabilities = averaging(batch.labelled) @ (scores.softmax(dim=1) + 1e-5).log().mT
        losses = {
            "L_src": cross_entropy(source_scores, batch.source),
            "L_hard": cross_entropy(scores, batch.labelled),
            "L_soft": -(profiles * log_probabilities).sum(dim=(1, 2)),
            "L_cent": centroid_loss(by_class @ source, target, scores, batch),
            "L_dom": domain_loss(network, source, target, batch, (5 * step / self.steps).tanh()),
        }
        return Pass(losses, scores, target, source)

    def _loss_weights(self) -> dict[str, float]:
        return {
            "L_src": 1,
            "L_hard": 1 - self.alpha,
            "L_soft": self.alpha,
            "L_cent": self.beta,
            "L_dom": self.gamma,
        }


def centroid_loss(source_means: Tensor, target: Tensor, scores: Tensor, batch: Batch) -> Tensor:
    """Squared distances among each class's source, target and pooled centroids.

    An unlabelled row joins a class if the classifier and the nearest prototype agree on it.
    """
    n_source = batch.source.sum(dim=2, keepdim=True)
    with torch.no_grad():
        prototypes = normalize(n_source * source_means + batch.labelled @ target, dim=2)
        vote = scores.max(dim=1, keepdim=True).indices
        agreed = vote == (target @ prototypes.mT).max(dim=2).indices[:, None]
        membership = batch.labelled.scatter_add(1, vote, agreed * batch.unlabelled)
    # The pooled centroid lies between the other two, so one distance gives all three.
    share = n_source / (n_source + membership.sum(dim=2, keepdim=True))
    gaps = source_means - averaging(membership) @ target
    return ((1 + share**2 + (1 - share) ** 2) * gaps.square()).sum(dim=(1, 2))


def domain_loss(
    network: Network, source: Tensor, target: Tensor, batch: Batch, reversal: Tensor
) -> Tensor:
    """The discriminator's log loss, which the projectors ascend with the factor ``reversal``."""
    weight, bias = network.weights["discriminator"], network.biases["discriminator"]

    def logits(embeddings: Tensor) -> Tensor:
        # Reversing one number per row, not the embeddings, gives the same gradients. The second
        # reversal hands the discriminator's weight its ordinary one.
        strength = reversal.clamp(min=1e-6)
        return (
            reverse_gradient(embeddings @ reverse_gradient(weight, 1 / strength), strength) + bias
        )

    is_source = batch.source.sum(dim=1)[..., None]
    total = (softplus(-logits(source)) * is_source).sum(dim=(1, 2))
    total = total + softplus(logits(target)).sum(dim=(1, 2))
    return total / (count(batch.source) + target.shape[1])
