"""Spreading the jobs of one machine over its GPUs. Snakemake counts GPUs but assigns none."""

import getpass
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def claim_device(wanted: str, jobs_per_gpu: int) -> Iterator[str]:
    """Yield ``cpu``, or a GPU with room for this job, which gets an equal share of its memory."""
    import torch

    from shda.core.device import resolve_device, usable_gpus

    if resolve_device(wanted).type == "cpu":
        yield "cpu"
        return
    properties = map(torch.cuda.get_device_properties, range(usable_gpus()[0]))
    gpus = [str(one.uuid) for one in properties]
    with claim_slot(gpus, jobs_per_gpu, Path(tempfile.gettempdir())) as index:
        torch.cuda.set_per_process_memory_fraction(1 / jobs_per_gpu, index)
        yield f"cuda:{index}"


@contextmanager
def claim_slot(gpus: Sequence[str], slots: int, folder: Path) -> Iterator[int]:
    """Wait for a free slot, trying every GPU's first before any second, and yield its GPU.

    A slot is a lock on a local file, which the system releases when its process dies.
    """
    while True:
        for slot, (index, gpu) in product(range(slots), enumerate(gpus)):
            lock = FileLock(folder / f"shda-{getpass.getuser()}-{gpu}-{slot}.lock")
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                continue
            with held:
                yield index
            return
        time.sleep(0.2)
