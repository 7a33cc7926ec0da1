"""DANN: adversarial alignment of the whole domains."""

import numpy as np
from torch import Tensor, nn

from shda.core.device import reverse_gradient
from shda.universal.layers import BOTTLENECK_WIDTH, Discriminator, domain_loss
from shda.universal.loop import Minibatch
from shda.universal.neural import UniversalNetwork


class DANN(UniversalNetwork):
    """Minimises the source's cross-entropy while the features fool a domain discriminator.

    Every row is aligned, whether or not the other domain has its class.

    Parameters
    ----------
    threshold : float
        A row is unknown if its largest probability, the known-ness score, is below this.
    discriminator_width : int
        Units in each of a discriminator's two hidden layers.
    steps, batch_size, learning_rate, horizon, backbone, random_state, device
        See :class:`shda.universal.neural.UniversalNetwork`.

    References
    ----------
    Ganin et al., "Domain-Adversarial Training of Neural Networks", JMLR 2016.
    """

    threshold: float = 0.5
    discriminator_width: int = 1024

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        return {
            "classifier": nn.Linear(BOTTLENECK_WIDTH, n_classes),
            "adversary": Discriminator(self.discriminator_width, rng),
        }

    def _losses(self, batch: Minibatch) -> dict[str, Tensor]:
        domain = self.network_["adversary"](reverse_gradient(batch.z, batch.reversal))
        return {"source": self._source_loss(batch), "domain": domain_loss(domain, len(batch.y))}
