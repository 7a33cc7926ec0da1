"""A pretend GPU for a CPU-only torch. Values are real, and a storage carries its device's name.

    with fake_cuda() as gpu:
        shda.STN(device="cuda").fit(X, y)

It raises where CUDA would: on mixed devices, a generator of the wrong device, ``.numpy()``, the
fused optimisers' layout rules, a full memory and, during a capture, on host reads, copies and
shapes that depend on data. A capture changes nothing, and a replay reruns the recorded operators
on the same buffers. It models neither streams nor kernels.
"""

import weakref
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves, tree_map_only

from shda.core.device import warn_once

aten = torch.ops.aten
CPU = torch.device("cpu")
READS_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
OLDEST_WITH_KERNELS = (7, 5)
OLD_DRIVER = (
    "The NVIDIA driver on your system is too old (found version 12020). Please update your GPU "
    "driver."
)
NO_KERNELS = (
    "CUDA error: no kernel image is available for execution on the device\n"
    "CUDA kernel errors might be asynchronously reported at some other API call."
)


@contextmanager
def fake_cuda(count=1, total=80 * 2**30, capability=(9, 0), old_driver=False):
    """Pretend ``count`` GPUs, which share ``total`` bytes. Below (7, 5), one has no kernels.

    ``capability`` may be a list, with one for each GPU.
    """
    capabilities = capability if isinstance(capability, list) else [capability] * count
    gpu, stream = GPU(total, capabilities, old_driver), SimpleNamespace(wait_stream=lambda _: None)
    functions = {
        "is_available": lambda: not old_driver,
        "device_count": lambda: len(capabilities),
        "device": gpu.selected,
        "current_device": lambda: gpu.current,
        "get_device_capability": lambda device="cuda": gpu.properties(device).capability,
        "get_device_properties": gpu.properties,
        "get_per_process_memory_fraction": lambda device=None: gpu.fraction,
        "set_per_process_memory_fraction": lambda f, device=None: setattr(gpu, "fraction", f),
        "Stream": lambda: stream,
        "current_stream": lambda: stream,
        "stream": lambda stream: nullcontext(),
        "CUDAGraph": lambda: Graph(gpu),
        "graph": lambda graph, stream=None: graph.capture(),
        "manual_seed": lambda seed: None,
        "get_rng_state": lambda device: None,
        "set_rng_state": lambda state, device: None,
    }
    warn_once.cache_clear()
    with (
        patch.multiple(torch.cuda, **functions),
        patch.object(torch, "Generator", Generator),
        Kernels(gpu),
        Placement(gpu),
    ):
        yield gpu


@dataclass
class GPU:
    """The machine's state. Tests may read ``peak``, ``replays``, ``fraction`` and ``touched``."""

    total: int
    capabilities: list
    old_driver: bool
    fraction: float = 1.0
    current: int = 0
    used: int = 0
    peak: int = 0
    replays: int = 0
    touched: set = field(default_factory=set)
    capturing: "Graph | None" = None
    default: torch.device = CPU
    """Where an operator without inputs puts its result."""

    def named(self, device):
        device = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
        return torch.device("cuda", self.current) if device == torch.device("cuda") else device

    def properties(self, device):
        if self.old_driver:
            raise RuntimeError(OLD_DRIVER)
        index = self.named(device).index
        return SimpleNamespace(
            total_memory=self.total, uuid=f"fake{index}", capability=self.capabilities[index]
        )

    @contextmanager
    def selected(self, device):
        before, self.current = self.current, self.named(device).index
        try:
            yield
        finally:
            self.current = before

    def own(self, tensor, device):
        storage = tensor.untyped_storage()
        if device != CPU and not hasattr(storage, "place"):
            self.properties(device)
            size = storage.nbytes()
            if self.used + size > self.total * self.fraction:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            storage.place = device
            self.touched.add(device.index)
            self.used += size
            self.peak = max(self.peak, self.used)
            weakref.finalize(storage, lambda: setattr(self, "used", self.used - size))
        return tensor

    def wait_for_host(self, what):
        if self.capturing:
            raise RuntimeError(f"{what} is not permitted while a stream is capturing.")


class Graph:
    def __init__(self, gpu):
        self.gpu, self.calls, self.before = gpu, [], {}

    @contextmanager
    def capture(self):
        """Run the block, then undo its writes and spoil its results, as if it had not run."""
        self.gpu.capturing = self
        try:
            yield
        finally:
            self.gpu.capturing = None
            with unobserved():
                for storage, content in self.before.values():
                    storage.copy_(content)
                for tensor in tensors([outputs for *_, outputs in self.calls]):
                    tensor.fill_(torch.nan if tensor.is_floating_point() else 0)

    def record(self, operator, args, kwargs, written):
        for storage in (tensor.untyped_storage() for tensor in written):
            self.before.setdefault(id(storage), (storage, storage.clone()))
        # A scalar on the host is frozen into the kernel's arguments.
        frozen = tree_map_only(
            Tensor, lambda t: t.clone() if place(t) == CPU else t.detach(), (args, kwargs)
        )
        result = operator(*args, **kwargs)
        fresh = fresh_tensors(result, (args, kwargs))
        if fresh or written:
            outputs = [tensor.detach() for tensor in tensors(result)] if fresh else []
            self.calls.append((operator, *frozen, outputs))
        return result

    def replay(self):
        self.gpu.replays += 1
        with unobserved():
            for operator, args, kwargs, outputs in self.calls:
                for old, new in zip(outputs, tensors(operator(*args, **kwargs)), strict=False):
                    old.copy_(new)


class Generator(torch.Generator):
    """The CPU's generator, which remembers the device that it was made for."""

    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self.kind = torch.device(device).type


class Placement(TorchFunctionMode):
    """Answers ``.device``, and turns ``device=`` and ``.to()`` into calls on the CPU."""

    def __init__(self, gpu):
        super().__init__()
        self.gpu = gpu

    def __torch_function__(self, func, types, args=(), kwargs=None):
        gpu, kwargs = self.gpu, dict(kwargs or {})
        here = next((place(t) for t in tensors((args, kwargs)) if place(t) != CPU), CPU)
        if func == Tensor.device.__get__:
            return here
        if func == Tensor.is_cuda.__get__:
            return here != CPU
        if func is torch._C._nn._parse_to:
            return func(*args, **kwargs)
        if func in (Tensor.numpy, Tensor.__array__) and here != CPU:
            raise TypeError(f"can't convert {here} device type tensor to numpy.")
        if func is Tensor.tolist and here != CPU:
            gpu.wait_for_host("tolist")
        if func is Tensor.to:
            return self.move(args[0], here, *torch._C._nn._parse_to(*args[1:], **kwargs))
        if func in (Tensor.cpu, Tensor.cuda):
            return self.move(args[0], here, func.__name__)
        if kwargs.get("device") is not None:
            here, kwargs["device"] = gpu.named(kwargs["device"]), CPU
            if func in (torch.tensor, torch.as_tensor) and here != CPU:
                gpu.wait_for_host("A copy between host and device")
                return gpu.own(func(*args, **kwargs).clone(), here)
        generator = kwargs.get("generator")
        if generator is not None and getattr(generator, "kind", "cpu") != here.type:
            raise RuntimeError(f"Expected a '{here.type}' device type for generator.")
        before, gpu.default = gpu.default, here
        try:
            return func(*args, **kwargs)
        finally:
            gpu.default = before

    def move(self, tensor, here, device, dtype=None, non_blocking=False, layout=None):
        form = {"dtype": dtype or tensor.dtype, "memory_format": layout or torch.preserve_format}
        if device is None or self.gpu.named(device) == here:
            return tensor.to(**form)
        self.gpu.wait_for_host("A copy between host and device")
        with _disable_current_modes():
            return self.gpu.own(tensor.to(copy=True, **form), self.gpu.named(device))


class Kernels(TorchDispatchMode):
    """Checks each operator, those of the backward pass included, and records it in a capture."""

    def __init__(self, gpu):
        super().__init__()
        self.gpu = gpu

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        gpu, kwargs = self.gpu, kwargs or {}
        with torch._C.DisableTorchFunction():
            written = written_tensors(operator, args, kwargs)
            here = self.device_of(operator, tensors((args, kwargs)), written)
            if here == CPU:
                return operator(*args, **kwargs)
            self.check(operator, args, kwargs, here)
            if gpu.capturing:
                result = gpu.capturing.record(operator, args, kwargs, written)
            else:
                result = operator(*args, **kwargs)
            for tensor in fresh_tensors(result, (args, kwargs)):
                gpu.own(tensor, here)
            return result

    def device_of(self, operator, inputs, written):
        """Only a scalar that is read, a copy and an index may cross from the host."""
        places = {place(t) for t in inputs if t.dim() or place(t) != CPU}
        places |= {place(t) for t in written}
        if len(places) > 1:
            indexes = operator is aten.index.Tensor and place(inputs[0]) != CPU
            if operator is not aten.copy_.default and not indexes:
                raise RuntimeError(f"{operator}: expected tensors on one device, found {places}.")
            self.gpu.wait_for_host("A copy between host and device")
        return next((p for p in places if p != CPU), CPU if inputs else self.gpu.default)

    def check(self, operator, args, kwargs, here):
        if self.gpu.properties(here).capability < OLDEST_WITH_KERNELS:
            raise RuntimeError(NO_KERNELS)
        masks = any(t.dtype == torch.bool for t in tensors(args[1:]))
        if READS_VALUES & set(operator.tags) and (operator is not aten.index.Tensor or masks):
            self.gpu.wait_for_host(operator)
        if operator.__name__.startswith("_fused_"):
            check_fused(operator, args, kwargs)


def check_fused(operator, args, kwargs):
    """The rules of ATen's ``check_fast_path_restrictions``, which the CPU's kernels skip."""
    for group in zip(*filter(None, args[:4]), strict=True):
        forms = {
            (t.dtype, t.shape, tuple(s for s, n in zip(t.stride(), t.shape, strict=True) if n != 1))
            for t in group
        }
        dense = all(map(torch._prims_common.is_non_overlapping_and_dense_or_false, group))
        if len(forms) > 1 or not dense:
            raise RuntimeError(f"{operator}: tensors must have one dtype and layout: {forms}")
    for scalar in tensors([args[5:], kwargs.get("lr")]):
        if scalar.dtype != torch.float32 or place(scalar) == CPU:
            raise RuntimeError(f"{operator}: steps and rates must be float32 on the device.")


@contextmanager
def unobserved():
    with _disable_current_modes(), torch._C.DisableTorchFunction(), torch.no_grad():
        yield


def place(tensor):
    return CPU if tensor.is_mkldnn else getattr(tensor.untyped_storage(), "place", CPU)


def tensors(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, Tensor)]


def fresh_tensors(result, arguments):
    """The results that are not views of an argument."""
    old = {id(tensor.untyped_storage()) for tensor in tensors(arguments)}
    return [tensor for tensor in tensors(result) if id(tensor.untyped_storage()) not in old]


def written_tensors(operator, args, kwargs):
    return tensors(
        [
            args[index] if index < len(args) else kwargs.get(argument.name)
            for index, argument in enumerate(operator._schema.arguments)
            if argument.alias_info and argument.alias_info.is_write
        ]
    )
