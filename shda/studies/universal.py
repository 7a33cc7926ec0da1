"""The experiments of S-UAN's paper, under its figure numbers."""

from collections.abc import Callable, Collection, Iterator
from itertools import accumulate, pairwise, permutations
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from shda.errors import InputError
from shda.studies.datasets import Catalogue
from shda.studies.options import ClassSplit, Model, Options, Pair, Size, Some, Text
from shda.studies.study import UNIVERSAL, Figure, Study, Table, Task, direction

WEIGHTED = {"uan", "suan"}


class Benchmark(Model):
    split: Text
    tasks: Some[Pair] | None = None
    domains: Annotated[Some[Text], Field(min_length=2)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.tasks is None) == (self.domains is None):
            raise ValueError("A benchmark needs either tasks or domains.")
        return self


class UniversalOptions(Options):
    """With a ``backbone``, the networks tune it on the images. Without, the features are frozen."""

    backbone: Text | None = None


class BenchmarkOptions(UniversalOptions):
    benchmarks: Annotated[dict[Text, Benchmark], Field(min_length=1)]


class W0Options(BenchmarkOptions):
    methods: Some[Text] = ["suan", "suan_w0_0"]


class SplitTask(Model):
    task: Pair
    split: Text


class TaskOptions(UniversalOptions, SplitTask):
    pass


class AnalysisOptions(TaskOptions):
    """Figures 8 and 12 take the paper's own tasks, if these are named and at hand."""

    stands_in: bool = True
    fig08: SplitTask | None = None
    fig12: SplitTask | None = None


class SizesOptions(TaskOptions):
    sizes: Some[tuple[Size, Size, Size]]


def _task(
    options: UniversalOptions,
    data: Catalogue,
    pair: Pair,
    split: ClassSplit,
    panel: str = "",
    level: str = "",
) -> Task:
    tuned = options.backbone
    source, target = (data.with_pictures(name, tuned) if tuned else data[name] for name in pair)
    name = direction(source, target)
    return Task(panel or name, level or name, source, target, split=split)


def _resized(split: ClassSplit, sizes: tuple[int, ...]) -> ClassSplit:
    """Cut a split's class order at other places."""
    groups = dict(split)
    parts: Any = sizes
    if all(isinstance(names, list) for names in groups.values()):
        order = [name for names in groups.values() for name in names]
        if sum(sizes) > len(order):
            raise InputError(f"The sizes {sizes} need more than the split's {len(order)} classes.")
        parts = [order[start:stop] for start, stop in pairwise(accumulate(sizes, initial=0))]
    return ClassSplit(**dict(zip(groups, parts, strict=True)))


def benchmarks(options: BenchmarkOptions, data: Catalogue) -> Iterator[Task]:
    for name, benchmark in options.benchmarks.items():
        if not data.skips(name):
            for pair in benchmark.tasks or permutations(benchmark.domains or (), 2):
                yield _task(options, data, pair, data.class_split(benchmark.split), panel=name)


def analysis(options: AnalysisOptions, data: Catalogue) -> Iterator[Task]:
    """A task for one figure alone has that figure's name as its level."""
    for level, one in [("", options), ("uda_fig08", options.fig08), ("uda_fig12", options.fig12)]:
        if one:
            yield _task(options, data, one.task, data.class_split(one.split), level=level)


def _sweep(
    name: str, level: Callable[[int, int, int], int], figure: Figure, *tables: Table
) -> Study:
    """A study over the numbers of common, source-private and target-private classes."""

    def tasks(options: SizesOptions, data: Catalogue) -> Iterator[Task]:
        for sizes in options.sizes:
            split = _resized(data.class_split(options.split), sizes)
            yield _task(options, data, options.task, split, level=str(level(*sizes)))

    return _study(name, SizesOptions, tasks, [figure], list(tables))


def _study(
    name: str, options: Any, tasks: Any, figures: list[Figure], tables: list[Table]
) -> Study:
    return Study(name, options, tasks, figures=figures, tables=tables, kind=UNIVERSAL, fixed=True)


def _has_weights(methods: Collection[str]) -> bool:
    return not WEIGHTED.isdisjoint(methods)


TASKS = _study(
    "uda_tasks",
    BenchmarkOptions,
    benchmarks,
    [Figure("uda_tasks", "shda.plots.universal:tasks", "Universal adaptation, by task.")],
    [Table("uda_means"), Table("uda_comparisons"), Table("uda_leaderboard")],
)
W0 = _study(
    "uda_w0",
    W0Options,
    benchmarks,
    [Figure("uda_w0", "shda.plots.universal:tasks", "S-UAN with w0 = 1 and with w0 = 0.")],
    [Table("uda_w0_means"), Table("uda_w0_comparisons")],
)
ANALYSIS = _study(
    "uda_analysis",
    AnalysisOptions,
    analysis,
    [
        Figure(
            "uda_fig07",
            "shda.plots.universal:gains",
            "Recall per class, less that of source-only training.",
            ["uda_recalls"],
        ),
        Figure(
            "uda_fig08",
            "shda.plots.universal:embeddings",
            "t-SNE of learned features.",
            ["uda_embeddings"],
            stands_in_for="ImageNet-Caltech",
        ),
        Figure(
            "uda_fig11",
            "shda.plots.universal:weights",
            "Row weights on common and on private classes.",
            ["uda_weights"],
        ),
        Figure(
            "uda_fig12",
            "shda.plots.universal:thresholds",
            "S-UAN's scores by its rejection threshold.",
            ["uda_thresholds"],
            stands_in_for="tasks, which include VisDA-2017",
        ),
    ],
    [
        Table("uda_recalls", lambda methods: "source_only" in methods and len(methods) > 1),
        Table("uda_embeddings", _has_weights),
        Table("uda_weights", _has_weights),
        Table("uda_thresholds", lambda methods: "suan" in methods),
    ],
)

FIGURE_9 = Figure(
    "uda_fig09",
    "shda.plots.universal:sweeps",
    "Scores by the number of target-private and of common classes. The H-score is undefined when "
    "either is zero.",
    ["runs_uda_private", "runs_uda_common"],
    {
        "risks": False,
        "axes": {
            "uda_private": ["a", "Target-private classes"],
            "uda_common": ["b", "Common classes"],
        },
    },
)
FIGURE_10 = Figure(
    "uda_fig10",
    "shda.plots.universal:sweeps",
    "Target risk along the sweeps of the bound's two properties.",
    ["runs_uda_target_size", "runs_uda_overlap"],
    {
        "risks": True,
        "axes": {
            "uda_target_size": ["a", "Target classes"],
            "uda_overlap": ["b", "Common classes"],
        },
    },
)
BOUND = Table("uda_bound")
PRIVATE = _sweep("uda_private", lambda common, source, target: target, FIGURE_9)
COMMON = _sweep("uda_common", lambda common, source, target: common, FIGURE_9)
TARGET_SIZE = _sweep(
    "uda_target_size", lambda common, source, target: common + target, FIGURE_10, BOUND
)
OVERLAP = _sweep("uda_overlap", lambda common, source, target: common, FIGURE_10, BOUND)
