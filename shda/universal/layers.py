"""The layers and loss terms that the universal networks share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

BOTTLENECK_WIDTH = 256


class NormalisedClassifier(nn.Linear):
    """S-UAN's classifier: a linear layer on features scaled to length 2."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(2 * F.normalize(input, dim=1))


class Discriminator(nn.Module):
    """The logit of "this row is from the source": two hidden layers, each with dropout 0.5."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.hidden = nn.ModuleList([nn.Linear(BOTTLENECK_WIDTH, width), nn.Linear(width, width)])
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
        return torch.from_numpy(bits * np.float32(2)).view(z.shape).to(z.device)


def normalise_weights(weights: Tensor, cutoff: float = 0.0) -> Tensor:
    """Map a batch's weights to [0, 1], scale them to mean 1, and zero those below ``cutoff``."""
    least, most = weights.aminmax()
    spread = (weights - least) / (most - least + 1e-10)
    scaled = spread / (spread.mean() + 1e-10)
    return scaled * (scaled >= cutoff)


def domain_loss(logits: Tensor, n_source: int) -> Tensor:
    """The discriminator's mean cross-entropy on the source rows, plus that on the target rows."""
    return -F.logsigmoid(logits[:n_source]).mean() - F.logsigmoid(-logits[n_source:]).mean()


def weighted_domain_loss(
    discriminator: nn.Module, z: Tensor, source_weights: Tensor, target_weights: Tensor
) -> Tensor:
    """``domain_loss`` with a weight on each row. Rows of weight 0 are never computed."""
    weights = torch.cat(
        [source_weights / len(source_weights), target_weights / len(target_weights)]
    )
    rows = weights.nonzero()[:, 0]
    logits = discriminator(z.index_select(0, rows))
    is_source = (rows < len(source_weights)).to(logits.dtype)
    return F.binary_cross_entropy_with_logits(logits, is_source, weights[rows], reduction="sum")
