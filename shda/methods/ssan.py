"""SSAN: the simultaneous semantic alignment network."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize, softplus

from shda.core.device import reverse_gradient
from shda.core.problem import Problem
from shda.errors import InputError
from shda.methods.neural import NeuralEstimator
from shda.training.layers import Layer, linear_scores
from shda.training.losses import averaging, count, cross_entropy, hard_labels
from shda.training.network import Batch, Network, Output, Terms
from shda.training.optimisers import Nesterov, Optimiser
from shda.training.projectors import MAX_ROWS, MAX_WIDTH, project_and_classify, projector_layers


class SSAN(NeuralEstimator):
    """Aligns the domains by class correlations, class centroids and a domain discriminator.

    Minimises L_src + (1 − α)·L_hard + α·L_soft + β·L_cent + γ·L_dom, and reports the last
    epoch. L_src and L_hard are the cross-entropies of the source and of the labelled target
    rows. L_soft teaches those rows their source class's softened predictions. L_cent pulls the
    domains' centroids together, and L_dom is adversarial.

    See ``NeuralEstimator`` for the seed, device, precision and records.

    Parameters
    ----------
    width : int
        Width of the common space.
    alpha, beta, gamma : float
        The weights in the objective above. L_soft and L_cent are sums over the classes, so with
        C > 10 classes their weights are multiplied by 10 / C.
    temperature : float
        Softens the source's predictions in L_soft.
    tau, learning_rate, steps
        The weight decay, and the rate and number of Nesterov updates.
    cooldown : float
        The last share of the steps, over which the rate falls to zero so that training settles.
        0 gives the authors' constant rate.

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
    masks_padding = True

    def layers(self, problem: Problem) -> dict[str, Layer]:
        layers = projector_layers(problem, self.width) | {
            "classifier": Layer(self.width, problem.n_classes),
            "discriminator": Layer(self.width, 1),
        }
        return {name: replace(layer, truncated=False) for name, layer in layers.items()}

    def optimiser(self, device: torch.device) -> Optimiser:
        if self.alpha > 1 or self.cooldown > 1 or self.temperature == 0:
            raise InputError("SSAN needs alpha <= 1, cooldown <= 1 and temperature > 0.")
        return Nesterov(self.learning_rate, self.tau, self.steps, self.cooldown, device)

    def forward(self, network: Network, domain: str) -> Output:
        return project_and_classify(network, domain)

    def losses(self, network: Network, batch: Batch, source: Output, target: Output) -> Terms:
        soft = soft_loss(source.scores / self.temperature, target.scores, batch)
        centroid = centroid_loss(source.embeddings, target, batch)
        return {
            "L_src": (1, cross_entropy(source.scores, batch.source)),
            "L_hard": (1 - self.alpha, cross_entropy(target.scores, batch.labelled)),
            "L_soft": (self.alpha * batch.class_factor, soft),
            "L_cent": (self.beta * batch.class_factor, centroid),
            "L_dom": (
                self.gamma,
                domain_loss(network, source.embeddings, target.embeddings, batch),
            ),
        }


def soft_loss(source_scores: Tensor, target_scores: Tensor, batch: Batch) -> Tensor:
    """The labelled rows' cross-entropy against their source class's mean prediction, summed."""
    profiles = batch.source_averaging[:, 1:] @ source_scores.softmax(dim=1).mT
    log_probabilities = averaging(batch.labelled) @ (target_scores.softmax(dim=1) + 1e-5).log().mT
    return -(profiles * log_probabilities).sum(dim=(1, 2))


def centroid_loss(source: Tensor, target: Output, batch: Batch) -> Tensor:
    """Squared distances among each class's source, target and pooled centroids.

    An unlabelled row joins a class if the classifier and the nearest prototype agree on it.
    """
    source_means = batch.source_averaging[:, 1:] @ source
    n_source = batch.source.sum(dim=2, keepdim=True)
    with torch.no_grad():
        prototypes = normalize(n_source * source_means + batch.labelled @ target.embeddings, dim=2)
        agreed = hard_labels(target.scores) * hard_labels(prototypes @ target.embeddings.mT)
        membership = torch.addcmul(batch.labelled, batch.unlabelled, agreed)
    # The pooled centroid lies between the other two, so one distance gives all three.
    share = n_source / (n_source + membership.sum(dim=2, keepdim=True))
    gaps = source_means - averaging(membership) @ target.embeddings
    return ((1 + share**2 + (1 - share) ** 2) * gaps.square()).sum(dim=(1, 2))


def domain_loss(network: Network, source: Tensor, target: Tensor, batch: Batch) -> Tensor:
    """The discriminator's log loss, which the projectors ascend with a rising ``strength``."""
    weight, bias = network.weights["discriminator"], network.biases["discriminator"]
    strength = (5 * batch.progress).tanh().clamp(min=1e-6)
    # Reversing one number per row, not the embeddings, gives the same gradients. The second
    # reversal hands the discriminator's weight its ordinary one.
    weight = reverse_gradient(weight, 1 / strength)
    products = torch.cat([linear_scores(source, weight), linear_scores(target, weight)], dim=2)
    logits = reverse_gradient(products, strength) + bias
    # The sign is 0 on padding.
    signs = torch.cat([batch.source.sum(dim=1, keepdim=True), -batch.all_target], dim=2)
    return (softplus(-signs * logits) * signs.abs()).sum(dim=(1, 2)) / count(signs.abs())
