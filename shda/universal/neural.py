"""What the neural universal estimators share: inputs, bottleneck, training and inference."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shda.core.device import flush_denormals, resolve_device
from shda.errors import InputError
from shda.universal import loop
from shda.universal.base import Decision, UniversalEstimator
from shda.universal.layers import BOTTLENECK_WIDTH, NormalisedClassifier

# The root mean square of pooled ResNet-50 features, for which the learning rates were set.
FEATURE_SCALE = 0.6
ROWS_PER_BLOCK = 4096
BACKBONE_RATE = 0.1
PAPER_STEPS = 20_000
MAX_CATCH_UP = 100


@dataclass(eq=False, repr=False, kw_only=True)
class UniversalNetwork(UniversalEstimator):
    """A linear bottleneck on features, or on a backbone, under the heads of a method.

    A subclass implements ``_heads`` and ``_losses``, and has a ``threshold`` or a ``_judge``.

    Parameters
    ----------
    steps : int
        Steps of Nesterov SGD. The model is that of the last one.
    batch_size : int
        Rows from each domain in a step.
    learning_rate : float
        The first step's rate. A backbone gets a tenth of it.
    horizon : float
        The share of the steps over which the rate decays.
    backbone : torch.nn.Module or None
        Maps a batch of images to features. If given, a copy is fine-tuned, and ``X`` and
        ``X_source`` are torch datasets. Training uses a dataset's ``augmented()``, if it has one.
    random_state : int or None
    device : {"auto", "cpu", "cuda", "cuda:N"}

    Attributes
    ----------
    network_ : torch.nn.ModuleDict
        The bottleneck and the heads.
    backbone_ : torch.nn.Module
        The fine-tuned backbone, or the identity.
    """

    steps: int = 500
    batch_size: int = 36
    learning_rate: float = 0.01
    horizon: float = 0.5
    backbone: nn.Module | None = None
    random_state: int | None = None
    device: str = "auto"

    trains_on_target: ClassVar[bool] = True

    def transform(self, X: Any) -> np.ndarray:
        """Return the (n_rows, 256) learned features."""
        return self._embed(self._check_new_rows(X)).numpy()

    def _heads(self, n_classes: int, rng: np.random.Generator) -> dict[str, nn.Module]:
        """Return the modules that read the bottleneck, among them a ``classifier``."""
        raise NotImplementedError

    def _losses(self, batch: loop.Minibatch) -> dict[str, Tensor]:
        """Return the named terms, each with its weight, whose sum a step descends."""
        raise NotImplementedError

    def _judge(self, z: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the fields of a ``Decision``: by default, from the largest probability."""
        confidence, codes = self.network_["classifier"](z).softmax(dim=1).max(dim=1)
        return codes, confidence, confidence >= self.threshold

    def _record(self, z: Tensor, X_source: Any, y_source: np.ndarray) -> None:
        """Keep what the method reports after training. ``z`` is the target's features."""

    def _source_loss(self, batch: loop.Minibatch) -> Tensor:
        return F.cross_entropy(self.network_["classifier"](batch.z[: len(batch.y)]), batch.y)

    def _fit(self, X: Any, X_source: Any, y_source: np.ndarray) -> Decision:
        if self.horizon == 0:
            raise InputError(f"{type(self).__name__}'s setting horizon must be above 0.")
        device = resolve_device(self.device)
        rng = self._rng()
        # With streams of their own, all methods see the same batches under the same seed.
        batch_rng, dropout_rng = rng.spawn(2)
        self.scale_ = _feature_scale(X_source) if self.backbone is None else 1.0
        self.backbone_ = nn.Identity() if self.backbone is None else deepcopy(self.backbone)
        with loop.seeded(int(rng.integers(2**63)), device), flush_denormals():
            bottleneck = nn.Linear(self._feature_width(X_source, device), BOTTLENECK_WIDTH)
            heads = self._heads(len(self.classes_), dropout_rng)
            self.network_ = nn.ModuleDict({"bottleneck": bottleneck, **heads})
            loop.train(
                self.backbone_.to(device),
                self.network_.to(device),
                self._losses,
                self._batches(X, X_source, y_source, batch_rng, device),
                self._optimisers(),
                self.horizon * self.steps,
            )
            self.network_.cpu()
            z = self._embed(X)
            with torch.no_grad():
                self._record(z, X_source, y_source)
        return self._decision(z)

    def _optimisers(self) -> list[loop.SGD]:
        """A normalised classifier gains confidence only as its weights slowly grow.

        Its threshold was set for the paper's 20,000 steps, so in a shorter run it takes steps that
        are longer in proportion. Otherwise it would reject every row of a 500-step run.
        """
        catch_up = min(max(PAPER_STEPS / self.steps, 1), MAX_CATCH_UP)
        factors = [(self.backbone_, BACKBONE_RATE)] + [
            (module, catch_up if isinstance(module, NormalisedClassifier) else 1)
            for module in self.network_.values()
        ]
        return [loop.SGD(m.parameters(), factor * self.learning_rate) for m, factor in factors]

    def _decide(self, X: Any) -> Decision:
        return self._decision(self._embed(X))

    @torch.no_grad()
    def _decision(self, z: Tensor) -> Decision:
        blocks = [self._judge(block) for block in z.split(ROWS_PER_BLOCK)]
        decision = Decision(*(torch.cat(field).numpy() for field in zip(*blocks, strict=True)))
        if not np.isfinite(decision.scores).all():
            raise InputError(
                f"{type(self).__name__}'s scores are not finite. Lower learning_rate, and check "
                "that the target's features are on the source's scale."
            )
        return decision

    @torch.no_grad()
    def _embed(self, X: Any) -> Tensor:
        """Only a backbone is worth a device. Between calls the model rests on the CPU."""
        frozen = self.backbone is None
        device = resolve_device("cpu" if frozen else self.device)
        size = ROWS_PER_BLOCK if frozen else self.batch_size
        blocks = np.split(np.arange(len(X)), range(size, len(X), size))
        self.backbone_.to(device)
        z = [
            self.network_["bottleneck"](self.backbone_(inputs).flatten(1).cpu())
            for inputs in loop.load(self._inputs(X), blocks, device)
        ]
        self.backbone_.cpu()
        return torch.cat(z)

    @torch.no_grad()
    def _feature_width(self, X: Any, device: torch.device) -> int:
        if self.backbone is None:
            return X.shape[1]
        [first] = loop.load(X, [np.array([0])], device)
        return self.backbone_.to(device).eval()(first).numel()

    def _batches(
        self, X: Any, X_source: Any, y: np.ndarray, rng: np.random.Generator, device: torch.device
    ) -> Iterator[tuple[Tensor, Tensor]]:
        source_rows = loop.balanced_batches(y, self.batch_size, self.steps, rng)
        streams = [loop.load(self._inputs(X_source, training=True), source_rows, device)]
        if self.trains_on_target:
            target_rows = loop.shuffled_batches(len(X), self.batch_size, self.steps, rng)
            streams.append(loop.load(self._inputs(X, training=True), target_rows, device))
        classes = torch.from_numpy(y[source_rows]).to(device)
        return zip(map(torch.cat, zip(*streams, strict=True)), classes, strict=True)

    def _inputs(self, X: Any, training: bool = False) -> Any:
        if self.backbone is None:
            return torch.from_numpy(np.ascontiguousarray(X / self.scale_, dtype=np.float32))
        return X.augmented() if training and hasattr(X, "augmented") else X

    def _check_rows(self, X: Any, name: str) -> Any:
        is_dataset = isinstance(X, torch.utils.data.Dataset)
        if self.backbone is None:
            if is_dataset:
                raise InputError(f"{name} is a torch dataset, so give a backbone to fine-tune.")
            return super()._check_rows(X, name)
        if not isinstance(self.backbone, nn.Module):
            raise InputError(f"backbone must be a torch module, not {self.backbone!r}.")
        if not (is_dataset and hasattr(X, "__len__") and len(X) > 0):
            raise InputError(f"With a backbone, {name} must be a torch dataset that is not empty.")
        return X


def _feature_scale(X: np.ndarray) -> float:
    """The one divisor that brings features of any unit to ``FEATURE_SCALE``."""
    largest = float(max(X.max(), -X.min()))
    if largest == 0:
        return 1.0
    return largest * float(np.square(X / largest).mean(dtype=np.float64)) ** 0.5 / FEATURE_SCALE
