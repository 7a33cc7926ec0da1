"""OSBP: open set adaptation by backpropagation."""

import numpy as np
from torch import Tensor, nn

from shda.core.device import reverse_gradient
from shda.errors import InputError
from shda.universal.layers import BOTTLENECK_WIDTH
from shda.universal.loop import Minibatch
from shda.universal.neural import UniversalNetwork


class OSBP(UniversalNetwork):
    """A classifier with one more output, whose probability r means "unknown".

    Beside the source's cross-entropy, the classifier minimises -(ln r + ln(1 - r)) / 2 on the
    target and the features maximise it. A row is unknown if that output is its largest, and
    its known-ness score is 1 - r.

    Parameters
    ----------
    steps, batch_size, learning_rate, horizon, backbone, random_state, device
        See :class:`shda.universal.neural.UniversalNetwork`.

    References
    ----------
    Saito et al., "Open Set Domain Adaptation by Backpropagation", ECCV 2018.
    """

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        if self.batch_size < 2:
            raise InputError("OSBP's setting batch_size must be at least 2, for its batch norm.")
        # The features maximise a loss with no upper bound. Without batch norm they diverge.
        output = nn.Linear(BOTTLENECK_WIDTH, n_classes + 1)
        return {"classifier": nn.Sequential(nn.BatchNorm1d(BOTTLENECK_WIDTH), nn.ReLU(), output)}

    def _losses(self, batch: Minibatch) -> dict[str, Tensor]:
        n = len(batch.y)
        target = reverse_gradient(batch.z[n:], 1.0)
        # Each domain has its own batch statistics, which a single row cannot give.
        target = target.repeat(2, 1) if len(target) == 1 else target
        log_p = self.network_["classifier"](target).log_softmax(dim=1)
        boundary = -(log_p[:, -1] + log_p[:, :-1].logsumexp(dim=1)).mean() / 2
        return {"source": self._source_loss(batch), "boundary": boundary}

    def _judge(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        p = self.network_["classifier"](z).softmax(dim=1)
        best, codes = p[:, :-1].max(dim=1)
        return codes, p[:, :-1].sum(dim=1), best >= p[:, -1]
