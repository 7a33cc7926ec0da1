"""Progress of a long loop: lines in a job's log, or a bar on a terminal."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
QUIET_SECONDS = 5
log = logging.getLogger("shda")


def progress(items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    """Yield ``items``. A loop that ends within a few seconds shows nothing."""
    if not log.isEnabledFor(logging.INFO):
        yield from tqdm(
            items, total=total, unit=unit, delay=QUIET_SECONDS, leave=False, disable=None
        )
        return
    shown = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - shown > QUIET_SECONDS:
            shown = time.monotonic()
            log.info(f"{unit} {done:,} of {total:,}")
