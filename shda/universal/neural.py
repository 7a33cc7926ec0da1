"""What the neural universal estimators share: inputs, bottleneck, training and inference."""

import hashlib
from collections.abc import Iterable
from copy import deepcopy
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from shda.core.arrays import row_blocks
from shda.core.device import flush_denormals, resolve_device, seeded
from shda.core.problem import Shared
from shda.core.progress import progress
from shda.errors import InputError
from shda.universal import loop
from shda.universal.base import Decision, UniversalEstimator
from shda.universal.encoders import Rows, SampleSpace
from shda.universal.layers import BOTTLENECK_WIDTH, NormalisedClassifier, WideLinear

# The root mean square of pooled ResNet-50 features, for which the learning rates were set.
FEATURE_SCALE = 0.6
ROWS_PER_BLOCK = 4096
BACKBONE_RATE = 0.1
PAPER_STEPS = 20_000
MAX_CATCH_UP = 100


class UniversalNetwork(UniversalEstimator):
    """A linear bottleneck on features, or on a backbone, under the heads of a method.

    A subclass implements ``_heads`` and ``_losses``, and has a ``threshold`` or a ``_judge``.

    Parameters
    ----------
    steps : int
        Steps of Nesterov SGD. The model is that of the last one. The default is the papers' on
        Office-31. Scores depend on it strongly, so a shorter run says nothing about a method.
    batch_size : int
        Rows from each domain in a step.
    learning_rate : float
        The first step's rate. A backbone gets a tenth of it.
    horizon : float
        The share of the steps over which the rate decays. The papers keep it at 10,000 steps.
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

    steps: int = 20_000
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

    def _fit(self, X: Any, X_source: Any, y_source: np.ndarray, shared: Shared) -> Decision:
        if self.horizon == 0:
            raise InputError(f"{type(self).__name__}'s setting horizon must be above 0.")
        trainer: Any = self
        if not self.trains_on_target and isinstance(self.random_state, Integral):
            key = _fingerprint(X_source), y_source.tobytes(), self.random_state
            trainer = shared(dict).setdefault(key, self)
        if trainer is self:
            self._train(X, X_source, y_source)
        self.scale_, self.backbone_, self.network_ = (
            trainer.scale_,
            trainer.backbone_,
            trainer.network_,
        )
        z = self._embed(X)
        with torch.no_grad():
            self._record(z, X_source, y_source)
        return self._decision(z)

    def _train(self, X: Any, X_source: Any, y: np.ndarray) -> None:
        device, rng = resolve_device(self.device), self._rng()
        # With streams of their own, all methods see the same batches under the same seed.
        batch_rng, dropout_rng = rng.spawn(2)
        domains, rows = (
            [X_source],
            [loop.balanced_batches(y, self.batch_size, self.steps, batch_rng)],
        )
        if self.trains_on_target:
            domains.append(X)
            rows.append(loop.shuffled_batches(len(X), self.batch_size, self.steps, batch_rng))
        self.scale_ = _feature_scale(X_source) if self.backbone is None else 1.0
        self.backbone_ = nn.Identity() if self.backbone is None else deepcopy(self.backbone)

        with seeded(int(rng.integers(2**63)), device), flush_denormals(), torch.enable_grad():
            bottleneck = WideLinear(self._feature_width(X_source, device), BOTTLENECK_WIDTH)
            heads = self._heads(len(self.classes_), dropout_rng)
            self.network_ = nn.ModuleDict({"bottleneck": bottleneck, **heads}).to(device)
            prepare = self._on_features if self.backbone is None else self._on_images
            encoder, inputs = prepare(domains, rows, bottleneck, device)
            classes = torch.from_numpy(y[rows[0]]).to(device)
            optimisers = self._optimisers(encoder, heads)
            loop.train(
                encoder, inputs, classes, self._losses, optimisers, self.horizon * self.steps
            )
            if isinstance(encoder, SampleSpace):
                bottleneck.weight = nn.Parameter(encoder.weight())
        self.network_.cpu().eval()
        self.backbone_.eval()

    def _on_features(
        self,
        domains: list[Any],
        rows: list[np.ndarray],
        bottleneck: nn.Linear,
        device: torch.device,
    ) -> tuple[nn.Module, Iterable[Tensor]]:
        """All that a step reads is on the device beforehand."""
        X = torch.cat([self._scaled(domain) for domain in domains]).to(device)
        numbers = np.hstack([rows[0], *(target + len(domains[0]) for target in rows[1:])])
        cheaper = device.type == "cpu" and SampleSpace.pays(X, numbers.size, BOTTLENECK_WIDTH)
        encoder = (SampleSpace if cheaper else Rows)(X, bottleneck)
        return encoder, torch.from_numpy(numbers).to(device)

    def _on_images(
        self,
        domains: list[Any],
        rows: list[np.ndarray],
        bottleneck: nn.Linear,
        device: torch.device,
    ) -> tuple[nn.Module, Iterable[Tensor]]:
        for module in self.backbone_.to(device).train().modules():
            if getattr(module, "track_running_stats", False):
                module.eval()
        streams = [
            loop.load(loop.augmented(domain), batches, device)
            for domain, batches in zip(domains, rows, strict=True)
        ]
        encoder = nn.Sequential(self.backbone_, nn.Flatten(), bottleneck)
        return encoder, map(torch.cat, zip(*streams, strict=True))

    def _optimisers(self, encoder: nn.Module, heads: dict[str, nn.Module]) -> list[loop.SGD]:
        """A normalised classifier gains confidence only as its weights slowly grow.

        Its threshold was set for the paper's 20,000 steps, so in a shorter run it takes steps that
        are longer in proportion. Otherwise it would reject every row of a 500-step run.
        """
        catch_up = min(max(PAPER_STEPS / self.steps, 1), MAX_CATCH_UP)
        factors = dict.fromkeys(encoder.parameters(), 1.0)
        factors |= dict.fromkeys(self.backbone_.parameters(), BACKBONE_RATE)
        for head in heads.values():
            factor = catch_up if isinstance(head, NormalisedClassifier) else 1.0
            factors |= dict.fromkeys(head.parameters(), factor)
        return [
            loop.SGD((p for p in factors if factors[p] == factor), factor * self.learning_rate)
            for factor in set(factors.values())
        ]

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
        bottleneck = self.network_["bottleneck"]
        if self.backbone is None:
            blocks = row_blocks(X, ROWS_PER_BLOCK)
            return torch.cat([bottleneck(self._scaled(block)) for block in blocks])
        device = resolve_device(self.device)
        blocks = row_blocks(np.arange(len(X)), self.batch_size)
        self.backbone_.to(device)
        batches = progress(loop.load(X, blocks, device), len(blocks), "batch")
        z = [bottleneck(self.backbone_(images).flatten(1).cpu()) for images in batches]
        self.backbone_.cpu()
        return torch.cat(z)

    @torch.no_grad()
    def _feature_width(self, X: Any, device: torch.device) -> int:
        if self.backbone is None:
            return X.shape[1]
        [first] = loop.load(X, [np.array([0])], device)
        return self.backbone_.to(device).eval()(first).numel()

    def _scaled(self, X: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(X / self.scale_, dtype=np.float32))

    def _check_rows(self, X: Any, name: str) -> Any:
        is_dataset = isinstance(X, torch.utils.data.Dataset)
        if self.backbone is None:
            if is_dataset:
                raise InputError(f"{name} is a torch dataset, so give a backbone to fine-tune.")
            return super()._check_rows(X, name)
        if not isinstance(self.backbone, nn.Module):
            raise InputError(
                f"backbone must be a torch module, not {self.backbone!r}. "
                "shda.data.images.load_backbone makes one from a timm name."
            )
        if not (is_dataset and hasattr(X, "__len__") and len(X) > 0):
            raise InputError(f"With a backbone, {name} must be a torch dataset that is not empty.")
        return X


def _feature_scale(X: np.ndarray) -> float:
    """The one divisor that brings features of any unit to ``FEATURE_SCALE``."""
    largest = float(max(X.max(), -X.min()))
    if largest == 0:
        return 1.0
    return largest * float(np.square(X / largest).mean(dtype=np.float64)) ** 0.5 / FEATURE_SCALE


def _fingerprint(X: Any) -> Any:
    """Equal for equal features, and for the same dataset."""
    if isinstance(X, np.ndarray):
        return X.shape, hashlib.sha256(np.ascontiguousarray(X).data).digest()
    return id(X)
