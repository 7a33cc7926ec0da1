"""A classifier trained on the source alone."""

import numpy as np
from torch import Tensor, nn

from shda.universal.layers import BOTTLENECK_WIDTH, NormalisedClassifier
from shda.universal.loop import Minibatch
from shda.universal.neural import UniversalNetwork


class SourceOnly(UniversalNetwork):
    """Minimises the source's cross-entropy, and rejects the rows that it is unsure of.

    Under ``fit_many``, runs with the same source and seed train one network between them.

    Parameters
    ----------
    normalised : bool
        Use S-UAN's classifier, which reads features scaled to length 2. This separates the
        effect of that classifier from the effect of adaptation.
    threshold : float
        A row is unknown if its largest probability, the known-ness score, is below this.
    steps, batch_size, learning_rate, horizon, backbone, random_state, device
        See :class:`shda.universal.neural.UniversalNetwork`.
    """

    normalised: bool = False
    threshold: float = 0.5

    trains_on_target = False

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        layer = NormalisedClassifier if self.normalised else nn.Linear
        return {"classifier": layer(BOTTLENECK_WIDTH, n_classes)}

    def _losses(self, batch: Minibatch) -> dict[str, Tensor]:
        return {"source": self._source_loss(batch)}
