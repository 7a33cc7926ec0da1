"""What a config still has to compute, and which cache files nothing uses."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from shda.core.files import CACHE, PARTIAL_PREFIX, RESULTS
from shda.planning.plan import Plan
from shda.store import hdf5

ABANDONED_AFTER_SECONDS = 3600
"""A younger temporary file may belong to a job that is running."""


@dataclass
class Progress:
    """One method's runs. ``measured`` and ``expected`` are the seconds of the finished ones."""

    done: int = 0
    failed: int = 0
    left: int = 0
    estimate: float = 0
    measured: float = 0
    expected: float = 0

    @property
    def seconds_left(self) -> float:
        """The estimate from the shapes, corrected by how it fared on the finished runs."""
        return self.estimate * (self.measured / self.expected if self.expected else 1)


def progress(plan: Plan) -> dict[str, Progress]:
    methods: dict[str, Progress] = defaultdict(Progress)
    for series in plan.series.values():
        own = methods[series.choice.method.label]
        for path, needed in Counter(series.files[name] for name in series.needed_by).items():
            seconds = plan.step_of(path).seconds
            if Path(path).exists():
                runs = hdf5.read_metadata(path, "runs")["runs"]
                failed = sum("error" in runs[name] for name in runs.keys() & series.needed_by)
                own.done, own.failed = own.done + needed - failed, own.failed + failed
                if not failed:
                    own.measured += sum(run["seconds"] for run in runs.values())
                    own.expected += seconds
            else:
                own.left += needed
                own.estimate += seconds
    return methods


def status_report(plan: Plan, cores: int) -> str:
    methods = progress(plan)
    done, failed, left, seconds = (
        sum(getattr(own, name) for own in methods.values())
        for name in ("done", "failed", "left", "seconds_left")
    )
    rows = [(name, own.done, own.left, own.seconds_left) for name, own in methods.items()]
    rows.append(("Total", done, left, seconds))
    width = max(map(len, [*methods, "Method"]))
    lines = [f"{'Method':{width}}  {'Done':>7}  {'Left':>7}  {'Core time left':>14}"]
    lines += [f"{name:{width}}  {a:7,}  {b:7,}  {_duration(time):>14}" for name, a, b, time in rows]
    if left:
        lines.append(f"About {_duration(seconds / cores)} of training left on {cores} cores.")
    if failed:
        lines.append(f"{failed:,} runs failed. The report has their messages.")
    if dropped := sum(map(len, plan.left_out.values())):
        lines.append(f"{dropped:,} tasks are left out for lack of data.")
    if files := plan.data_files():
        width = max(len(file.name) for file in files)
        lines += ["", f"{'Data file':{width}}  {'State':11}  {'Size':>9}"]
        for file in sorted(files, key=lambda file: file.state):
            size = "" if file.size is None else f"{file.size / 1e6:,.2f} MB"
            lines.append(f"{file.name:{width}}  {file.state:11}  {size:>9}".rstrip())
    return "\n".join(lines)


def _duration(seconds: float) -> str:
    for unit, length in [("h", 3600), ("min", 60)]:
        if seconds >= length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} s"


def unused_files(plans: Iterable[Plan]) -> list[Path]:
    """The files of the cache, logs included, that no plan and no folder of results needs."""
    used = set()
    for plan in plans:
        used |= {*plan.with_inputs(plan.run_files()), *(step.path for step in plan.steps.values())}
    for manifest in Path(RESULTS).glob("*/manifests/*.json"):
        used.update(json.loads(manifest.read_bytes())["cache"])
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
