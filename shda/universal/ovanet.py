"""OVANet: a one-versus-all head for each class decides what is unknown."""

import math

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from shda.universal.layers import BOTTLENECK_WIDTH
from shda.universal.loop import Minibatch
from shda.universal.neural import UniversalNetwork


class OVANet(UniversalNetwork):
    """A classifier, and for each class k a two-way head that gives o_k = P(the row is of k).

    The loss is the source's cross-entropy, plus half of -ln o_y - ln(1 - o_k) for the hardest
    wrong class k, plus the heads' weighted mean entropy on the target.

    Parameters
    ----------
    entropy_weight : float
    threshold : float
        A row is unknown if o_k of its predicted class, the known-ness score, is below this.
    steps, batch_size, learning_rate, horizon, backbone, random_state, device
        See :class:`shda.universal.neural.UniversalNetwork`.

    References
    ----------
    Saito and Saenko, "OVANet: One-vs-All Network for Universal Domain Adaptation", ICCV 2021.
    """

    entropy_weight: float = 0.1
    threshold: float = 0.5

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        return {
            "classifier": nn.Linear(BOTTLENECK_WIDTH, n_classes),
            "one_versus_all": nn.Linear(BOTTLENECK_WIDTH, 2 * n_classes, bias=False),
        }

    def _log_odds(self, z: Tensor) -> Tensor:
        outside, inside = self.network_["one_versus_all"](z).chunk(2, dim=1)
        return inside - outside

    def _losses(self, batch: Minibatch) -> dict[str, Tensor]:
        odds = self._log_odds(batch.z)
        source, target, y = odds[: len(batch.y)], odds[len(batch.y) :], batch.y[:, None]
        hardest = source.scatter(1, y, -math.inf).amax(dim=1)
        return {
            "source": self._source_loss(batch),
            "one_versus_all": (F.softplus(-source.gather(1, y)[:, 0]) + F.softplus(hardest)).mean()
            / 2,
            "entropy": self.entropy_weight
            * (F.softplus(target) - target * target.sigmoid()).mean(),
        }

    def _judge(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        codes = self.network_["classifier"](z).argmax(dim=1)
        inside = self._log_odds(z).gather(1, codes[:, None])[:, 0].sigmoid()
        return codes, inside, inside >= self.threshold
