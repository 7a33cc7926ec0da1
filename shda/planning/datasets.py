"""From the datasets of a config to cached domains, and the steps that write them."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shda.core.files import CACHE, in_data_folder
from shda.core.questions import SourceKind
from shda.data.formats import find_format
from shda.errors import InputError, unknown
from shda.planning.config import Config, DatasetEntry
from shda.planning.files import DataFile, Files, State
from shda.planning.keys import code_digest, digest, slug
from shda.planning.steps import Step
from shda.studies.datasets import Cut, Dataset, Items, Noise, Pictures
from shda.studies.options import ClassSplit

READ = "shda.data.readers:read_domain"
TRIALS_PER_SPLIT_FILE = 10
DIGITS = {"pixels": 64, "profiles": 16, "spectrum": 40, "faded": 64}
UNKNOWN_SHAPE = (1, 1, 1)
Shape = tuple[int, int, int]


class Datasets:
    """Names domains on demand, and adds the step of each to ``steps``, under its key."""

    def __init__(self, config: Config, steps: dict[str, Step]) -> None:
        self.config, self.steps, self.files = config, steps, Files(config, steps)
        self.named: dict[str, Dataset] = {}
        self.benchmarks: set[str] = set()
        self._started: set[str] = set()
        self._stored = {
            path.stem.rpartition("-")[2]: path.as_posix()
            for path in sorted(Path(CACHE).glob("domains/*-*-*.h5"))
        }

    def __getitem__(self, name: str) -> Dataset:
        if name not in self.config.datasets:
            raise unknown("dataset", name, self.config.datasets)
        if name not in self.named:
            if name in self._started:
                raise InputError(f"The dataset {name!r} is made from itself.")
            self._started.add(name)
            self.named[name] = self._declared(name, self.config.datasets[name])
        return self.named[name]

    def with_pictures(self, name: str, backbone: str) -> Dataset:
        dataset, entry = self[name], self.config.datasets[name]
        if not entry.images or entry.rows:
            raise InputError(f"To tune a backbone, {name!r} must have `images`, and no `rows`.")
        file, weights = self._file(entry), self.files.backbone(backbone)
        folder, classes = entry.images.folder, entry.images.classes
        key = digest(file.content, folder, classes, backbone)
        pictures = Pictures(file.path, folder, classes, backbone, weights.path, key)
        lacks = dataset.lacks + tuple(f.name for f in (file, weights) if f.state != State.AT_HAND)
        return replace(dataset, pictures=pictures, lacks=lacks)

    def source(self, name: str, target: Dataset) -> Dataset:
        return self.noise(Noise(), target) if name == "noise" else self[name]

    def noise(self, noise: Noise, target: Dataset) -> Dataset:
        rows = noise.rows or self.config.noise_rows
        sizes = [rows] if isinstance(rows, int) else list(rows)
        name = f"{noise.distribution}_{target.classes}x{'to'.join(map(str, sizes))}x{noise.width}"
        name += f"_delta{noise.delta:g}" if noise.distribution == "scaled" else ""
        settings = vars(noise) | {"classes": target.classes, "rows": sizes if sizes[1:] else rows}
        shape = (target.classes * sum(sizes) // len(sizes), noise.width, target.classes)
        drawn = self._add("noise", name, shape, ["shda.data.noise:draw"], settings)
        kind = SourceKind.INDICATORS if noise.distribution == "indicators" else SourceKind.NOISE
        return replace(drawn, label="Noise", kind=kind)

    def injected(self, real: Dataset, alpha: float, unit_rows: bool) -> Dataset:
        if alpha == 0:
            return real
        settings = {"alpha": alpha, "unit": unit_rows}
        mixed = self._derive(
            "inject_noise", real, f"{real.name}_noise{alpha:g}", "shda.data.noise:inject", settings
        )
        kind = SourceKind.MIXED if real.kind == SourceKind.REAL else real.kind
        return replace(mixed, nonzero=1, kind=kind)

    def half(self, whole: Dataset, which: int) -> Dataset:
        name = f"{whole.name}_half{which + 1}"
        half = self._derive("subset", whole, name, "shda.data.subsets:half", {"which": which})
        return _cut(half, Cut("halves", which, which + 1), whole.rows // 2)

    def class_split(self, name: str) -> ClassSplit:
        if name not in self.config.class_splits:
            raise unknown("class split", name, self.config.class_splits)
        return self.config.class_splits[name]

    def skips(self, benchmark: str) -> bool:
        self.benchmarks.add(benchmark)
        return benchmark in self.config.skip_benchmarks

    def splits(self, target: Dataset, trial: int) -> str:
        """The path of the file that holds the trial's split."""
        first = trial - trial % TRIALS_PER_SPLIT_FILE
        trials = list(range(first, first + TRIALS_PER_SPLIT_FILE))
        code = ("shda.data.splits:splits",)
        key = digest(
            code_digest(*code), target.key, float(target.labelled), target.has_splits, first
        )
        if key not in self.steps:
            path = f"{CACHE}/splits/{slug(target.name)}-{key}-trials_{first}_to_{trials[-1]}.h5"
            arguments = {"domain": target.path, "labelled": target.labelled, "trials": trials}
            arguments["as_given"] = target.has_splits
            self.steps[key] = Step("splits", path, arguments, [target.path], code)
        return self.steps[key].path

    def _declared(self, name: str, entry: DatasetEntry) -> Dataset:
        dataset = self._origin(name, entry)
        if entry.items:
            # Which variable holds the labels tells items apart only within one file.
            filters = {
                key: value for key, value in dataset.items.filters.items() if key != "labels"
            }
            items = replace(dataset.items, collection=entry.items, filters=filters, declared=True)
            dataset = replace(dataset, items=items)
        if entry.pca:
            dataset = self._derive(
                "pca", dataset, name, "shda.data.pca:reduce", {"width": entry.pca}
            )
            dataset = replace(dataset, width=entry.pca, nonzero=1)
        if entry.rows:
            start, stop = entry.rows
            settings = {"start": start, "stop": stop, "shuffle": entry.shuffle}
            dataset = self._derive(
                "subset", dataset, name, "shda.data.subsets:rows_of_each_class", settings
            )
            rows = dataset.classes * len(range(dataset.rows // dataset.classes)[start:stop])
            dataset = _cut(
                dataset, Cut("shuffled" if entry.shuffle else "file", start, stop or inf), rows
            )
        own = entry.model_dump(include={"labelled", "nonzero"}, exclude_none=True)
        own["has_splits"] = dataset.has_splits and not entry.labelled
        return replace(dataset, name=name, origin=name, label=entry.label or name, **own)

    def _origin(self, name: str, entry: DatasetEntry) -> Dataset:
        """The release's file, or a ready one, stands in for the entry's own origin."""
        if entry.release and self.config.release:
            file = self.files.local(Path(self.config.release, "Datasets_Labels", entry.release))
            code = ["shda.data.release:read_release", find_format(entry.release).reader]
            return replace(self._read(name, entry.shape, file, code, {}), has_splits=True)
        if entry.ready and (ready := in_data_folder(entry.ready)):
            code = [READ, find_format(ready).reader]
            return self._read(
                name, entry.shape, self.files.local(ready), code, {"features": "X", "labels": "y"}
            )
        if entry.from_:
            shape: dict[str, Any] = dict(
                zip(("rows", "width", "classes"), entry.shape or (), strict=False)
            )
            return replace(self[entry.from_], **shape)
        if entry.digits:
            size = entry.shape or (1797, DIGITS[entry.digits], 10)
            digits = self._add(
                "domain", name, size, ["shda.data.digits:digits"], {"view": entry.digits}
            )
            return replace(digits, items=Items("digits", 1797))
        file = self._file(entry)
        if entry.images and entry.shape:
            weights = (
                [] if file.state == State.OPTIONAL else [self.files.backbone(entry.images.backbone)]
            )
            settings = entry.images.model_dump(exclude_none=True)
            code = ["shda.data.backbones:extract"]
            return self._add(
                "extract_features", name, entry.shape, code, settings, [file, *weights]
            )
        reader = find_format(file.name, entry.format)
        settings = entry.reading | {"format": reader.name}
        return self._read(name, entry.shape, file, [READ, reader.reader], settings)

    def _file(self, entry: DatasetEntry) -> DataFile:
        if entry.file:
            return self.files.download(entry.file)
        return self.files.local(Path(entry.path or ""), entry.images, entry.optional)

    def _read(
        self,
        name: str,
        shape: Shape | None,
        file: DataFile,
        code: list[str],
        settings: dict[str, Any],
    ) -> Dataset:
        if shape is None and file.state == State.AT_HAND:
            if stored := self._stored.get(_key(code, settings, [file.content])):
                metadata = resolve_name("shda.store.hdf5:read_metadata")(stored, "domain")
                rows, width = metadata["shape"]
                shape = (rows, width, len(metadata["classes"]))
            else:
                domain = resolve_name(code[0])(file.path, **settings)
                shape = (domain.X.shape[0], domain.X.shape[1], len(domain.classes))
        return self._add("domain", name, shape or UNKNOWN_SHAPE, code, settings, [file])

    def _derive(
        self, rule: str, parent: Dataset, name: str, function: str, settings: dict[str, Any]
    ) -> Dataset:
        shape = (parent.rows, parent.width, parent.classes)
        new = self._add(rule, name, shape, [function], settings, parent=parent)
        return replace(parent, name=name, key=new.key, path=new.path, lacks=new.lacks)

    def _add(
        self,
        rule: str,
        name: str,
        shape: Shape,
        code: list[str],
        settings: dict[str, Any],
        files: Sequence[DataFile] = (),
        parent: Dataset | None = None,
    ) -> Dataset:
        """The domain that the first function of ``code`` makes of a parent or of files, if any."""
        key = _key(code, settings, [parent.key] if parent else [file.content for file in files])
        inputs = (
            [parent.path]
            if parent
            else [f.path for f in files if f.path.startswith(f"{CACHE}/downloads/")]
        )
        arguments = {"function": code[0], "settings": settings, "classes": shape[2]}
        arguments |= (
            {"parent": parent.path} if parent else {"files": {f.path: f.content for f in files}}
        )
        seconds = 10 + shape[0] * (0.3 if rule == "extract_features" else 0.01)
        # Only sparse data is much wider than 4,096.
        megabytes = 1500 + 32e-6 * shape[0] * min(shape[1], 4096)
        # A domain that is stored, or already planned, keeps the name that it had then.
        path = self._stored.get(key, f"{CACHE}/domains/{slug(name)}-{rule}-{key}.h5")
        step = self.steps.setdefault(
            key, Step(rule, path, arguments, inputs, tuple(code), seconds, megabytes)
        )
        lacks = parent.lacks if parent else tuple(f.name for f in files if f.state != State.AT_HAND)
        filters = {f"where {column}": value for column, value in settings.get("where", {}).items()}
        filters |= {
            option: settings[option] for option in ("sheet", "folder") if option in settings
        }
        if "labels" in settings and "features" in settings:
            filters["labels"] = settings["labels"]
        folded = {
            option.casefold(): value.casefold().strip(" /") for option, value in filters.items()
        }
        items = Items(files[0].content if files else key, shape[0], folded)
        absent = any(file.state == State.OPTIONAL for file in files)
        lacks = () if key in self._stored else lacks
        return Dataset(name, name, step.path, key, *shape, items, lacks=lacks, absent=absent)


def _key(code: list[str], settings: dict[str, Any], contents: list[str]) -> str:
    return digest(code[0], code_digest(*code), settings, contents)


def _cut(dataset: Dataset, cut: Cut, rows: int) -> Dataset:
    items = replace(dataset.items, cuts=(*dataset.items.cuts, cut))
    return replace(dataset, rows=rows, items=items, has_splits=False)
