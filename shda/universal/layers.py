"""The layers and loss terms that the universal networks share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

BOTTLENECK_WIDTH = 256
# Below this many multiplications, a product does not repay oneDNN's change of layout.
LARGE_PRODUCT = 4_000_000


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``F.linear``, through oneDNN on a CPU: on AMD's, torch's default is half as fast."""
    large = len(rows) * weight.numel() >= LARGE_PRODUCT
    if large and rows.device.type == "cpu" and torch.backends.mkldnn.is_available():
        return F.linear(rows.to_mkldnn(), weight, bias).to_dense()
    return F.linear(rows, weight, bias)


class WideLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class NormalisedClassifier(nn.Linear):
    """S-UAN's classifier: a linear layer on features scaled to length 2."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(2 * F.normalize(input, dim=1))


class Discriminator(nn.Module):
    """The logit of "this row is from the source": two hidden layers, each with dropout 0.5."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.hidden = nn.ModuleList([WideLinear(BOTTLENECK_WIDTH, width), WideLinear(width, width)])
        self.output = nn.Linear(width, 1)
        self.rng = rng

    def forward(self, z: Tensor) -> Tensor:
        for layer in self.hidden:
            z = layer(z).relu_()
            if self.training:
                z = z * self._dropout_mask(z)
        return self.output(z)[:, 0]

    def _dropout_mask(self, z: Tensor) -> Tensor:
        """One random bit for each unit, where torch would draw a whole number."""
        words = self.rng.bit_generator.random_raw(z.numel() // 64 + 1)
        bits = np.unpackbits(np.asarray(words).view(np.uint8), count=z.numel())
        return torch.from_numpy(bits * np.float32(2)).view(z.shape).to(z.device, non_blocking=True)


def normalise_weights(weights: Tensor, cutoff: float = 0.0) -> Tensor:
    """Map a batch's weights to [0, 1], scale them to mean 1, and zero those below ``cutoff``."""
    least, most = weights.aminmax()
    spread = (weights - least) / (most - least + 1e-10)
    scaled = spread / (spread.mean() + 1e-10)
    return scaled * (scaled >= cutoff)


def domain_loss(logits: Tensor, n_source: int, weights: Tensor | float = 1) -> Tensor:
    """The discriminator's mean cross-entropy on the source rows, plus that on the target rows."""
    losses = weights * F.softplus(torch.cat([-logits[:n_source], logits[n_source:]]))
    return losses[:n_source].mean() + losses[n_source:].mean()
