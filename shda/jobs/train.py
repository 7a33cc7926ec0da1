"""The training job: fit a block of runs, and store them."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pkgutil import resolve_name
from typing import Any

import numpy as np

from shda.analysis.scores import scores
from shda.core.fitting import fit_many
from shda.core.problem import Run
from shda.errors import InputError
from shda.jobs.gpu import claim_device
from shda.planning.steps import Block
from shda.store import hdf5

MOST_SHARED_ROWS = 0.1
"""The share of a target's distinct rows that its source may hold too, by chance."""
log = logging.getLogger("shda")


def train(output: str, block: Block, jobs_per_gpu: int) -> None:
    protocol = resolve_name(block.protocol)(block)
    if block.compare_rows:
        _check_distinct(next(iter(protocol.runs.values())))
    try:
        estimator = resolve_name(block.estimator)(
            **block.settings | getattr(protocol, "settings", {})
        )
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(f"Cannot create the method {block.estimator}: {error}") from error
    jobs_per_gpu = 1 if block.pictures else jobs_per_gpu
    with claim_device(block.device, jobs_per_gpu) if block.device else nullcontext() as device:
        if device and hasattr(estimator, "device"):
            estimator.device = device
        results = list(_fit(estimator, protocol, list(block.runs)))

    records = {}
    arrays: dict[str, np.ndarray] = {}
    for name, _, record, own in results:
        run = block.runs[name]
        records[name] = {"source": run.source_name, "trial": run.trial, **record}
        if "order" not in protocol.description and run.order > 1:
            records[name]["order"] = run.order
        arrays |= {f"{name}/{key}": array for key, array in own.items()}
    model = next((model for _, model, _, own in results if own), estimator)
    settings = model.get_params(deep=False) if hasattr(model, "get_params") else block.settings
    settings = settings | {"backbone": block.pictures[0].backbone} if block.pictures else settings
    device = getattr(model, "device_", None) or getattr(model, "device", "cpu")
    metadata = {
        "method": block.method,
        "estimator": block.estimator,
        "settings": {key: value for key, value in settings.items() if key != "random_state"},
        "target": block.target_name,
        "device": str(device).partition(":")[0],
        "precision": getattr(model, "precision_", "native"),
        "reading": {} if block.pictures else _reading_notes(block),
        "files": {"target": block.target, "runs": {n: vars(run) for n, run in block.runs.items()}},
    }
    hdf5.write(output, "runs", metadata | protocol.description | {"runs": records}, arrays)


def _fit(
    estimator: Any, protocol: Any, names: list[str]
) -> Iterator[tuple[str, Any, dict[str, Any], dict[str, np.ndarray]]]:
    """Yield each run's name, model, record and arrays. If the block fails, its runs go alone."""
    start = time.perf_counter()
    try:
        models = fit_many(estimator, [protocol.runs[name] for name in names])
        seconds = (time.perf_counter() - start) / len(names)
        kept = [protocol.arrays(name, model) for name, model in zip(names, models, strict=True)]
    except Exception as error:
        if _is_the_machines(error):
            raise
        if len(names) > 1:
            for name in names:
                yield from _fit(estimator, protocol, [name])
            return
        plain = isinstance(error, InputError)
        message = str(error) if plain else f"{type(error).__name__}: {error}"
        log.error(f"Run {names[0]} failed. {message}", exc_info=not plain)
        yield names[0], None, {"seconds": time.perf_counter() - start, "error": message}, {}
        return
    for name, model, arrays in zip(names, models, kept, strict=True):
        record = scores(arrays) | {"seconds": seconds}
        if hasattr(model, "open_share_"):
            record["open_share"] = 100 * model.open_share_
        yield name, model, record, arrays


def _reading_notes(block: Block) -> dict[str, list[str]]:
    """What the reader said of each domain, such as the columns that it set aside."""
    run = next(iter(block.runs.values()))
    paths = {block.target_name: block.target} | (
        {str(run.source_name): run.source} if run.source else {}
    )
    notes = {name: hdf5.read_metadata(path, "domain")["notes"] for name, path in paths.items()}
    return {name: own["reading"] for name, own in notes.items() if "reading" in own}


def _is_the_machines(error: Exception) -> bool:
    """Such an error may not happen again, so it fails the job and is not stored."""
    of_a_gpu = type(error).__name__ in ("OutOfMemoryError", "AcceleratorError")
    from_torch = isinstance(error, RuntimeError) and (
        "CUDA" in str(error) or "allocate" in str(error)
    )
    return of_a_gpu or from_torch or isinstance(error, OSError | MemoryError | ImportError)


def _check_distinct(run: Run) -> None:
    """Planning knows which files hold the same items, but not that one is a copy of another."""
    dense = isinstance(run.X, np.ndarray) and isinstance(run.X_source, np.ndarray)
    if not dense or run.X.shape[1] != run.X_source.shape[1]:
        return
    counts = Counter(hash(row.tobytes()) for row in run.X.astype(np.float32))
    distinct = {row for row, count in counts.items() if count == 1}
    shared = distinct & {hash(row.tobytes()) for row in run.X_source.astype(np.float32)}
    if len(shared) > MOST_SHARED_ROWS * len(run.X):
        raise InputError(
            f"{len(shared):,} of the target's rows are in its source too, which gives away their "
            "labels. If they are different items after all, give each dataset its own `items`."
        )
