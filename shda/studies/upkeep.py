"""What a config still has to compute, and which cache files no config uses."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shda import store
from shda.core.files import CACHE, PARTIAL_PREFIX
from shda.studies.costs import START_SECONDS
from shda.studies.plan import Plan

ABANDONED_AFTER_SECONDS = 3600
"""A younger temporary file may belong to a job that is running."""


@dataclass
class Progress:
    """One method's runs. ``measured`` and ``expected`` are the seconds of the finished ones."""

    done: int = 0
    left: int = 0
    jobs_left: int = 0
    estimate: float = 0
    measured: float = 0
    expected: float = 0

    @property
    def seconds_left(self) -> float:
        """The estimate from the shapes, corrected by how it fared on the finished runs."""
        correction = self.measured / self.expected if self.expected else 1
        return self.jobs_left * START_SECONDS + correction * self.estimate


def progress(plan: Plan) -> dict[str, Progress]:
    methods: dict[str, Progress] = defaultdict(Progress)
    for series in plan.series.values():
        own = methods[series.choice.label]
        for path, needed in Counter(series.files[name] for name in series.needed_by).items():
            seconds = plan.job(path).seconds - START_SECONDS
            if Path(path).exists():
                runs = store.read_metadata(path, "runs")["runs"]
                own.done += needed
                own.measured += sum(run["seconds"] for run in runs.values())
                own.expected += seconds
            else:
                own.left += needed
                own.jobs_left += 1
                own.estimate += seconds
    return methods


def status_report(plan: Plan, cores: int) -> str:
    methods = progress(plan)
    rows = [(name, own.done, own.left, own.seconds_left) for name, own in methods.items()]
    done, left, seconds = (sum(column) for column in list(zip(*rows, strict=True))[1:])
    width = max(map(len, [*methods, "Method"]))
    lines = [f"{'Method':{width}}  {'Done':>7}  {'Left':>7}  {'Core time left':>14}"]
    for name, n_done, n_left, time_left in [*rows, ("Total", done, left, seconds)]:
        lines.append(f"{name:{width}}  {n_done:7,}  {n_left:7,}  {_duration(time_left):>14}")
    if left:
        lines.append(f"About {_duration(seconds / cores)} of training left on {cores} cores.")
    return "\n".join(lines)


def _duration(seconds: float) -> str:
    for unit, length in [("h", 3600), ("min", 60)]:
        if seconds >= length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} s"


def unused_files(plans: Iterable[Plan]) -> list[Path]:
    """The files of the cache, logs included, that none of the plans reads or would write."""
    used = {path for plan in plans for path in plan.jobs}
    used |= {f"{CACHE}/logs/{path.removeprefix(CACHE + '/')}.log" for path in used}
    recent = time.time() - ABANDONED_AFTER_SECONDS
    return [
        path
        for kind in ("downloads", "domains", "splits", "runs", "logs")
        for path in sorted(Path(CACHE, kind).rglob("*"))
        if path.is_file()
        and path.as_posix() not in used
        and not (path.name.startswith(PARTIAL_PREFIX) and path.stat().st_mtime > recent)
    ]


def delete(files: Iterable[Path]) -> None:
    """Delete cache files, and the folders that this empties."""
    for path in files:
        path.unlink()
        for folder in path.parents:
            if folder == Path(CACHE) or any(folder.iterdir()):
                break
            folder.rmdir()
