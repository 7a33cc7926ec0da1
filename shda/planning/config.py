"""The config, as checked types. config/README.md explains each key."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, ValidationError, create_model, model_validator

from shda.core.files import workflow_root
from shda.errors import InputError
from shda.registry import UNIVERSAL_METHODS
from shda.studies import STUDIES
from shda.studies.options import (
    ClassSplit,
    Count,
    Labelled,
    Model,
    Positive,
    Repeats,
    Size,
    Some,
    Text,
)

PAPERS_METHODS = ("svmt", "nnt", "shfa", "cdls", "ddacl", "tnt", "stn", "ssan", "jmea")
CATALOGUE = ("files", "datasets", "class_splits")


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .-]{0,99}", name) or name.lower() == "cache":
        raise ValueError('Use letters, digits, spaces and . _ -, and not the name "cache".')
    return name


FileName = Annotated[str, AfterValidator(_folder_name)]


class EstimatorEntry(Model):
    class_: Text | None = Field(default=None, alias="class")
    predictions: Text | None = None
    label: Text | None = None
    uses_source: bool | None = None
    gpu: bool | None = None
    settings: dict[str, Any] = {}
    settings_by_target: dict[str, dict[str, Any]] = {}
    reads: list[Text] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.predictions and self.model_fields_set - {"predictions", "label", "uses_source"}:
            raise ValueError("A folder of predictions takes only label and uses_source.")
        return self


class FileEntry(Model):
    urls: list[Text]
    checksum: Annotated[str, Field(pattern="^(sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40})$")]
    size: Count | None = None
    elsewhere: Text | None = None


class Images(Model):
    backbone: Text = "resnet50.tv_in1k"
    folder: Text | None = None
    classes: Some[Text] | None = None


class Reading(Model):
    """The options of ``read_domain``."""

    features: Text | None = None
    labels: Text | None = None
    cell: Size | None = None
    id_columns: list[Text] = []
    where: dict[str, Text] = {}
    format: Text | None = None
    sheet: Text | None = None
    delimiter: Text | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Text | None = None
    unlabelled: list[str] | str = []
    merge_similar: bool | None = None


class DatasetEntry(Reading):
    path: Text | None = None
    file: Text | None = None
    from_: Text | None = Field(default=None, alias="from")
    digits: Literal["pixels", "profiles", "spectrum", "faded"] | None = None
    images: Images | None = None
    release: Text | None = None
    ready: Text | None = None
    pca: Count | None = None
    rows: tuple[Size, Count | None] | None = None
    shuffle: bool = False
    items: Text | None = None
    optional: bool = False
    label: Text | None = None
    labelled: Labelled | None = None
    shape: tuple[Count, Count, Count] | None = None
    nonzero: Annotated[float, Field(gt=0, le=1)] | None = None

    @property
    def reading(self) -> dict[str, Any]:
        return self.model_dump(include=set(Reading.model_fields), exclude_defaults=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_file = self.path or self.file
        if sum(bool(origin) for origin in (self.file, self.path, self.digits, self.from_)) != 1:
            raise ValueError("It needs exactly one of: file, path, digits, from.")
        if (self.file or self.images) and not self.shape:
            raise ValueError("Downloads and images need a `shape`: [rows, features, classes].")
        if self.images and not has_file:
            raise ValueError("`images` needs a `path` or a `file`.")
        if self.reading and (self.images or not has_file):
            raise ValueError(f"{', '.join(self.reading)} is only for reading a file of features.")
        if self.optional and not self.path:
            raise ValueError("`optional` is for a `path`.")
        if self.shuffle and not self.rows:
            raise ValueError("`shuffle` is for choosing `rows`. Methods always get shuffled rows.")
        if self.rows and self.rows[1] and self.rows[0] >= self.rows[1]:
            raise ValueError("`rows` must start before it stops.")
        return self


class FigureSettings(Model):
    width: Positive | None = None
    font_size: Positive | None = None
    formats: Some[Literal["png", "pdf", "svg", "eps"]] = ["png", "pdf"]
    oracle: bool = False


_OPTIONS: dict[str, Any] = {name: (study.options, None) for name, study in STUDIES.items()}
Studies = create_model("Studies", __base__=Model, **_OPTIONS)


class Config(Model):
    """A config of the shda workflow."""

    name: FileName
    studies: Studies  # type: ignore[valid-type]
    trials: Repeats = 10
    methods: Some[Text] = [*PAPERS_METHODS, "graph_self_training"]
    also: list[Text] = []
    universal_methods: Some[Text] = list(UNIVERSAL_METHODS)
    estimators: dict[str, EstimatorEntry] = {}
    datasets: dict[str, DatasetEntry] = {}
    files: dict[FileName, FileEntry] = {}
    class_splits: dict[str, ClassSplit] = {}
    class_pairs: dict[str, dict[str, dict[Text, Text]]] = {}
    release: Text | None = None
    skip_benchmarks: list[Text] = []
    skip_missing: bool = False
    noise_rows: Count = 100
    margin: Positive = 1.0
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    figures: FigureSettings = FigureSettings()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    trials_per_job: Count = 10
    threads: Count = 1
    jobs_per_gpu: Count = 4

    @property
    def options(self) -> dict[str, Any]:
        """The options of each study that the config has."""
        return {name: options for name, options in vars(self.studies).items() if options}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.options:
            raise ValueError("`studies` is empty.")
        if "noise" in self.datasets:
            raise ValueError("The name noise is taken: it stands for a drawn source.")
        return self


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def read_config(path: Path, changes: Sequence[str]) -> Any:
    """A config file with changes such as ``trials=5``, merged as Snakemake's --config does."""
    config = read_yaml(path)
    if changes and isinstance(config, dict):
        from snakemake.cli import parse_config
        from snakemake.utils import update_config

        try:
            update_config(config, parse_config(changes))
        except ValueError as error:
            raise InputError(str(error)) from error
    return config


def catalogue() -> dict[str, Any]:
    return read_yaml(workflow_root() / "config/datasets.yaml")


def load(given: Any) -> Config:
    """Check a config, and add the catalogue's files, datasets and class splits to its own."""
    if isinstance(given, dict):
        public, own = catalogue(), {key: given.get(key, {}) for key in CATALOGUE}
        given = given | {k: public[k] | v for k, v in own.items() if isinstance(v, dict)}
    try:
        return Config.model_validate(given)
    except ValidationError as errors:
        error = errors.errors()[0]
        place = ".".join(map(str, error["loc"]))
        message = error["msg"].removeprefix("Value error, ")
        raise InputError(f"In the config{', at ' + place if place else ''}: {message}") from None
