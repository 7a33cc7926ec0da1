"""From the datasets of a config to cached domains, and the jobs that build them."""

from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shda.core.files import CACHE, in_data_folder
from shda.errors import InputError
from shda.studies.config import Config, unknown
from shda.studies.fingerprint import code_digest, data_digest, digest, slug
from shda.studies.jobs import Job

BUILD_DOMAIN = "shda.studies.prepare:build_domain"
BUILD_SPLITS = "shda.studies.prepare:build_splits"
READ = "shda.data.readers:read_domain"
EXTRACT = "shda.data.images:extract_features"
ORIGINS = ("file", "path", "digits", "from")
READER_SETTINGS = ("features", "labels", "cell", "id_columns", "where", "format")
TRIALS_PER_SPLIT_FILE = 10


@dataclass(frozen=True)
class Dataset:
    """A domain that a job will build. ``key`` digests all that decides its content."""

    name: str
    key: str
    rows: int
    width: int
    classes: int
    label: str = ""
    labelled: float = 3
    nonzero: float = 1.0

    @property
    def path(self) -> str:
        return f"{CACHE}/domains/{slug(self.name)}-{self.key}.h5"


class Datasets:
    """Names domains on demand, and adds the job of each to ``jobs``."""

    def __init__(self, config: Config, jobs: dict[str, Job]) -> None:
        self.config, self.jobs = config, jobs
        self._named: dict[str, Dataset | None] = {}

    def __getitem__(self, name: str) -> Dataset:
        if name not in self.config["datasets"]:
            raise InputError(unknown("dataset", name, self.config["datasets"]))
        if name not in self._named:
            self._named[name] = None
            self._named[name] = self._declared(name, self.config["datasets"][name])
        if (dataset := self._named[name]) is None:
            raise InputError(f"The dataset {name!r} is made from itself.")
        return dataset

    def noise(self, distribution: str, classes: int, rows: Any, width: int, **more: Any) -> Dataset:
        settings = {"distribution": distribution, "classes": classes, "rows": rows, "width": width}
        sizes = [rows] if isinstance(rows, int) else rows
        name = f"{distribution}_{classes}x{'to'.join(map(str, sizes))}x{width}"
        name += "".join(f"_{key}{value:g}" for key, value in more.items())
        shape = (classes * sum(sizes) // len(sizes), width, classes)
        return self._build(name, shape, "shda.data.derived:draw_noise", settings | more)

    def member(self, family: Dataset, delta: float) -> Dataset:
        """The noise of a family's shape at one scale."""
        return self.noise(**self.jobs[family.path].arguments["settings"], delta=delta)

    def injected(self, real: Dataset, alpha: float, unit_rows: bool) -> Dataset:
        if alpha == 0:
            return real
        settings = {"alpha": float(alpha), "unit_rows": unit_rows}
        name = f"{real.name}_noise{alpha:g}"
        return replace(self._derive(real, name, "derived:inject_noise", settings), nonzero=1)

    def half(self, whole: Dataset, which: int) -> Dataset:
        name = f"{whole.name}_half{which + 1}"
        return self._derive(whole, name, "derived:half", {"which": which}, rows=whole.rows // 2)

    def splits(self, target: Dataset, trial: int) -> str:
        """The path of the file that holds the trial's split."""
        first = trial - trial % TRIALS_PER_SPLIT_FILE
        trials = list(range(first, first + TRIALS_PER_SPLIT_FILE))
        key = digest(target.key, float(target.labelled))
        path = f"{CACHE}/splits/{slug(target.name)}-{key}-trials_{first}_to_{trials[-1]}.h5"
        arguments = {"domain": target.path, "labelled": target.labelled, "trials": trials}
        self.jobs[path] = Job(BUILD_SPLITS, arguments, [target.path], megabytes=_memory(target))
        return path

    def provenance(self) -> list[Config]:
        """The origin of each dataset that was asked for by name."""
        rows = []
        for name, dataset in self._named.items():
            assert dataset
            made = self.jobs[dataset.path].arguments
            origin = Path(made.get("file") or made.get("parent") or "").name
            steps = ", ".join(f"{key}={value}" for key, value in made["settings"].items())
            rows.append(
                {"dataset": name, "from": origin, "checksum": made.get("checksum", "")}
                | {"built_by": f"{made['builder']}({steps})"}
            )
        return rows

    def _declared(self, name: str, entry: Config) -> Dataset:
        if sum(origin in entry for origin in ORIGINS) != 1:
            raise InputError(f"The dataset {name!r} needs exactly one of: {', '.join(ORIGINS)}.")
        if "release" in entry and self.config["release"]:
            path = Path(self.config["release"], "Datasets_Labels", entry["release"])
            dataset = self._local(name, entry, path, "shda.data.release:read_release", {})
        elif "ready" in entry and (ready := in_data_folder(entry["ready"])):
            dataset = self._local(name, entry, ready, READ, {"features": "X", "labels": "y"})
        else:
            dataset = self._processed(self._origin(name, entry), name, entry)
        kept = {key: entry[key] for key in ("labelled", "nonzero") if key in entry}
        return replace(dataset, label=entry.get("label", name), **kept)

    def _origin(self, name: str, entry: Config) -> Dataset:
        if "from" in entry:
            return self[entry["from"]]
        if "digits" in entry:
            shape = entry.get("shape", (1797, 64, 10))
            return self._build(name, shape, "shda.data.digits:digits", {"view": entry["digits"]})
        builder, settings = READ, {key: entry[key] for key in READER_SETTINGS if key in entry}
        if "images" in entry:
            builder, settings = EXTRACT, entry["images"]
        if "path" in entry:
            return self._local(name, entry, Path(entry["path"]), builder, settings)
        file = entry["file"]
        if file not in self.config["files"]:
            raise InputError(unknown("file", file, self.config["files"]))
        if "shape" not in entry:
            raise InputError(f"The dataset {name!r} is downloaded, so it needs its `shape`.")
        urls, checksum = (self.config["files"][file][key] for key in ("urls", "checksum"))
        path = f"{CACHE}/downloads/{digest(checksum)}/{file}"
        self.jobs[path] = Job("shda.data.download:download", {"urls": urls, "expected": checksum})
        return self._build(name, entry["shape"], builder, settings, checksum, file=path)

    def _local(
        self, name: str, entry: Config, given: Path, builder: str, settings: Config
    ) -> Dataset:
        path = given.expanduser() if given.expanduser().exists() else in_data_folder(given.name)
        if path is None:
            raise InputError(
                f"The dataset {name!r} needs {given}, which is neither there nor in SHDA_DATA."
            )
        shape = entry.get("shape") or _read_shape(path, builder, settings)
        return self._build(name, shape, builder, settings, data_digest(path), file=str(path))

    def _processed(self, dataset: Dataset, name: str, entry: Config) -> Dataset:
        if "pca" in entry:
            width = entry["pca"]
            dataset = self._derive(dataset, name, "pca:reduce", {"width": width}, width=width)
            dataset = replace(dataset, nonzero=1)
        if "rows" in entry:
            start, stop = entry["rows"]
            settings = {"start": start, "stop": stop, "shuffle": entry.get("shuffle", False)}
            rows = dataset.classes * len(range(dataset.rows // dataset.classes)[start:stop])
            dataset = self._derive(dataset, name, "derived:rows_of_each_class", settings, rows=rows)
        return dataset

    def _derive(
        self, parent: Dataset, name: str, builder: str, settings: Config, **changes: Any
    ) -> Dataset:
        shape = (parent.rows, parent.width, parent.classes)
        built = self._build(
            name, shape, f"shda.data.{builder}", settings, parent.key, parent=parent.path
        )
        return replace(parent, name=name, key=built.key, **changes)

    def _build(
        self, name: str, shape: Any, builder: str, settings: Config, content: str = "", **given: str
    ) -> Dataset:
        """``content`` identifies what is ``given``: a parent domain, or a file."""
        key = digest(builder, code_digest(builder), code_digest(BUILD_DOMAIN), settings, content)
        dataset = Dataset(name, key, *shape)
        arguments = {"builder": builder, "settings": settings, "classes": dataset.classes, **given}
        if "file" in given and ":" in content:
            arguments["checksum"] = content
        inputs = [path for path in given.values() if path in self.jobs]
        seconds = 10 + dataset.rows * (0.3 if builder == EXTRACT else 0.01)
        self.jobs[dataset.path] = Job(
            BUILD_DOMAIN, arguments, inputs, [builder], seconds, _memory(dataset)
        )
        return dataset


def _memory(dataset: Dataset) -> float:
    # Only sparse data is much wider than this.
    return 1500 + 32e-6 * dataset.rows * min(dataset.width, 4096)


def _read_shape(path: Path, builder: str, settings: Config) -> tuple[int, ...]:
    if builder == EXTRACT:
        raise InputError(f"The images in {path} need a `shape`: [images, features, classes].")
    domain = resolve_name(builder)(path, **settings)
    return (*domain.X.shape, len(domain.classes))
