"""S-UAN: universal adaptation with class weights from a register of target margins."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shda.core.device import reverse_gradient
from shda.universal.layers import (
    BOTTLENECK_WIDTH,
    Discriminator,
    NormalisedClassifier,
    domain_loss,
    normalise_weights,
)
from shda.universal.loop import Minibatch
from shda.universal.neural import UniversalNetwork


def margin_vector(probabilities: Tensor) -> Tensor:
    """For each class, the mean lead over the runner-up among the rows that it wins, or 0."""
    top, classes = probabilities.topk(2, dim=1)
    wins = F.one_hot(classes[:, 0], probabilities.shape[1]).to(top.dtype)
    return (top[:, 0] - top[:, 1]) @ wins / (wins.sum(dim=0) + 1e-6)


class MarginRegister(nn.Module):
    """The mean margin vector of all the target batches that it was given."""

    mean: Tensor

    def __init__(self, n_classes: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(n_classes))
        self.count = 0

    def forward(self, probabilities: Tensor) -> Tensor:
        self.count += 1
        return self.mean.lerp_(margin_vector(probabilities), 1 / self.count)


class SUAN(UniversalNetwork):
    """Adversarial alignment of the classes that the target is confidently assigned to.

    The loss is the source's cross-entropy, plus a weighted domain loss through gradient
    reversal. A source row weighs its class's entry in the target margin register, and a target
    row its largest probability. Both register and domain loss wait behind a gate, which is open
    on the steps whose source batch is classified well.

    Parameters
    ----------
    w0 : float
        Normalised weights below this become 0: 1 keeps those at or above the batch's mean, and 0
        keeps all. The authors use 1 on Office-31 and VisDA, and 0 on Office-Home.
    cut_target : bool
        Whether ``w0`` applies to the target too. In the authors' last revision it does not.
    epsilon : float
        The gate is open when the source batch's error is below this. Their last revision has 0.4.
    threshold : float
        A row is unknown if its largest probability, the known-ness score, is below this.
    discriminator_width : int
        Units in each of a discriminator's two hidden layers.
    steps, batch_size, learning_rate, horizon, backbone, random_state, device
        See :class:`shda.universal.neural.UniversalNetwork`.

    Attributes
    ----------
    register_ : ndarray of shape (n_classes,)
        The target margin register, in the order of ``classes_``.
    open_share_ : float
        The share of steps on which the gate was open. At 0, nothing was adapted.
    source_weights_, target_weights_ : ndarray
        Each row's weight after training, before normalisation.

    References
    ----------
    Yin et al., "Unveiling Class-Labeling Structure for Universal Domain Adaptation",
    arXiv:2010.04873, 2020.
    """

    w0: float = 1.0
    cut_target: bool = True
    epsilon: float = 0.1
    threshold: float = 0.5
    discriminator_width: int = 1024

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        return {
            "classifier": NormalisedClassifier(BOTTLENECK_WIDTH, n_classes),
            "adversary": Discriminator(self.discriminator_width, rng),
            "register": MarginRegister(n_classes),
        }

    def _losses(self, batch: Minibatch) -> dict[str, Tensor]:
        n = len(batch.y)
        logits = self.network_["classifier"](batch.z)
        losses = {"source": F.cross_entropy(logits[:n], batch.y)}
        with torch.no_grad():
            if int((logits[:n].argmax(dim=1) != batch.y).sum()) / n >= self.epsilon:
                return losses
            probabilities = logits[n:].softmax(dim=1)
            register = self.network_["register"](probabilities)
            source = normalise_weights(register[batch.y], self.w0)
            target = normalise_weights(probabilities.amax(dim=1), self.w0 if self.cut_target else 0)
            weights = torch.cat([source, target])
            # About half of the rows weigh nothing, and need not pass through the discriminator.
            rows = weights.nonzero()[:, 0]
        z = reverse_gradient(batch.z.index_select(0, rows), batch.reversal)
        domain = torch.zeros_like(weights).index_copy(0, rows, self.network_["adversary"](z))
        return losses | {"domain": domain_loss(domain, n, weights)}

    def _record(self, z: Tensor, X_source: Any, y_source: np.ndarray) -> None:
        register = self.network_["register"]
        assert isinstance(register, MarginRegister)
        self.register_, self.open_share_ = register.mean.numpy(), register.count / self.steps
        self.source_weights_ = self.register_[y_source]
        self.target_weights_ = self._decision(z).scores
