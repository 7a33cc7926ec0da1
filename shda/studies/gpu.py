"""Spreading the jobs of one machine over its GPUs. Snakemake counts GPUs but assigns none."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from shda.errors import InputError


@contextmanager
def claim_device(wanted: str, jobs_per_gpu: int) -> Iterator[str]:
    """Yield ``cpu``, or a GPU with room for this job, which gets an equal share of its memory."""
    import torch

    count = 0 if wanted == "cpu" else torch.cuda.device_count()
    if wanted == "cuda" and not count:
        raise InputError(
            f"The config asks for device: cuda, but torch {torch.__version__} sees no CUDA "
            "device. Check the driver and CUDA_VISIBLE_DEVICES, or set device: cpu."
        )
    if not count:
        yield "cpu"
        return
    gpus = [str(torch.cuda.get_device_properties(index).uuid) for index in range(count)]
    # Slurm gives a job step its GPU whole. A workflow inside an allocation shares as usual.
    sharers = 1 if "SLURM_STEP_ID" in os.environ and count == 1 else jobs_per_gpu
    with claim_slot(gpus, jobs_per_gpu, Path(tempfile.gettempdir())) as index:
        torch.cuda.set_per_process_memory_fraction(1 / sharers, index)
        yield f"cuda:{index}"


@contextmanager
def claim_slot(gpus: Sequence[str], slots: int, folder: Path) -> Iterator[int]:
    """Wait for a free slot, trying every GPU's first before any second, and yield its GPU.

    A slot is a lock on a local file, which the system releases when its process dies.
    """
    while True:
        for slot in range(slots):
            for index, gpu in enumerate(gpus):
                with (folder / f"shda-{os.getuid()}-{gpu}-{slot}.lock").open("a") as file:
                    try:
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        continue
                    yield index
                    return
        time.sleep(0.2)
