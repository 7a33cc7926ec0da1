"""UAN: the universal adaptation network."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shda.core.device import reverse_gradient
from shda.universal.layers import (
    BOTTLENECK_WIDTH,
    Discriminator,
    domain_loss,
    normalise_weights,
)
from shda.universal.loop import Minibatch
from shda.universal.neural import ROWS_PER_BLOCK, UniversalNetwork


class UAN(UniversalNetwork):
    """Adversarial alignment, with rows weighted by domain similarity and entropy.

    A second discriminator D', which does not affect the features, says how like the source a row
    is. With h_T the entropy of the prediction at temperature T, as a share of its maximum, a
    source row weighs h_10 - D' and a target row D' - h_1, which is also its known-ness score.

    Parameters
    ----------
    learning_rate : float
        The authors use 0.001 on Office-31 and VisDA, and 0.01 on Office-Home.
    rejection_margin : float
        A row is unknown if its score is below minus this. The paper's threshold is -0.5.
    double_softmax : bool
        Apply softmax twice in the cross-entropy, as the authors' code does. They set the
        threshold with it.
    discriminator_width : int
        Units in each of a discriminator's two hidden layers.
    steps, batch_size, horizon, backbone, random_state, device
        See :class:`shda.universal.neural.UniversalNetwork`.

    Attributes
    ----------
    source_weights_, target_weights_ : ndarray
        Each row's weight after training, before normalisation.

    References
    ----------
    You et al., "Universal Domain Adaptation", CVPR 2019.
    """

    learning_rate: float = 0.001
    rejection_margin: float = 0.5
    double_softmax: bool = True
    discriminator_width: int = 1024

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        return {
            "classifier": nn.Linear(BOTTLENECK_WIDTH, n_classes),
            "adversary": Discriminator(self.discriminator_width, rng),
            "observer": Discriminator(self.discriminator_width, rng),
        }

    def _losses(self, batch: Minibatch) -> dict[str, Tensor]:
        n = len(batch.y)
        logits = self.network_["classifier"](batch.z)
        domain = self.network_["observer"](batch.z.detach())
        with torch.no_grad():
            source = normalise_weights(source_weights(logits[:n], domain[:n]))
            target = normalise_weights(target_weights(logits[n:], domain[n:]))
        adversary = self.network_["adversary"](reverse_gradient(batch.z, batch.reversal))
        outputs = logits[:n].softmax(dim=1) if self.double_softmax else logits[:n]
        return {
            "source": F.cross_entropy(outputs, batch.y),
            "domain": domain_loss(adversary, n, torch.cat([source, target])),
            "observer": domain_loss(domain, n),
        }

    def _outputs(self, z: Tensor) -> tuple[Tensor, Tensor]:
        return self.network_["classifier"](z), self.network_["observer"](z)

    def _judge(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, domain = self._outputs(z)
        scores = target_weights(logits, domain)
        return logits.argmax(dim=1), scores, scores >= -self.rejection_margin

    def _record(self, z: Tensor, X_source: Any, y_source: np.ndarray) -> None:
        blocks = self._embed(X_source).split(ROWS_PER_BLOCK)
        weights = [source_weights(*self._outputs(block)) for block in blocks]
        self.source_weights_ = torch.cat(weights).numpy()
        self.target_weights_ = self._decision(z).scores


def source_weights(logits: Tensor, domain: Tensor) -> Tensor:
    return _scaled_entropy(logits / 10) - domain.sigmoid()


def target_weights(logits: Tensor, domain: Tensor) -> Tensor:
    return domain.sigmoid() - _scaled_entropy(logits)


def _scaled_entropy(logits: Tensor) -> Tensor:
    return torch.special.entr(logits.softmax(dim=1)).sum(dim=1) / math.log(logits.shape[1])
