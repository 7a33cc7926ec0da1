"""The methods that a config names, with their settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shda.errors import InputError, unknown
from shda.planning.config import Config, EstimatorEntry
from shda.planning.keys import data_digest
from shda.planning.source import Signature, signature
from shda.registry import METHODS, UNIVERSAL_METHODS, VARIANTS, Cost, Method, Role, find_method

PREDICTIONS = "shda.jobs.predictions:Predictions"
NUMBER = re.compile(r"[-+]?[0-9.]+[eE][-+]?[0-9]+")
NETWORKS = {"shda.methods.neural.NeuralEstimator", "shda.universal.neural.UniversalNetwork"}


@dataclass(frozen=True)
class Choice:
    """A method under its config ``name``.

    ``device`` is None if it takes none, and ``reads`` digests the files that it reads.
    """

    name: str
    method: Method
    entry: EstimatorEntry
    declared: Signature
    device: str | None
    precision: str
    reads: list[str]

    def settings(self, target: str, more: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that differ from the defaults, so that spelling one out changes no key."""
        given = self.method.settings | self.entry.settings
        given |= self.entry.settings_by_target.get(target, {}) | dict(more)
        if self.device and "precision" in self.declared.types and self.precision != "auto":
            given = {"precision": self.precision} | given
        if self.method.has_oracle:
            given = {"record_every": 1} | given
        checked = {key: self._checked(key, value) for key, value in given.items()}
        defaults = {
            key: self._checked(key, self.declared.defaults[key])
            for key in checked.keys() & self.declared.defaults
        }
        return {
            key: value
            for key, value in checked.items()
            if key not in defaults or repr(defaults[key]) != repr(value)
        }

    def _checked(self, key: str, value: Any) -> Any:
        name, kind = self.method.class_name, self.declared.types.get(key)
        if key == "random_state" or (key == "device" and self.device):
            raise InputError(f"The workflow sets {name}'s {key}, so the config cannot.")
        if kind is None and self.declared.complete:
            raise unknown(f"setting of {name}", key, self.declared.types)
        # YAML reads 1e-4 as text, and 1 must name the same run as 1.0.
        if kind == "float" or (
            isinstance(value, str) and NUMBER.fullmatch(value) and kind != "str"
        ):
            try:
                return float(value)
            except (TypeError, ValueError):
                raise InputError(
                    f"{name}'s setting {key} must be a number, not {value!r}."
                ) from None
        return list(value) if isinstance(value, tuple) else value


def choose(name: str, config: Config, known: Mapping[str, Method]) -> Choice:
    entry = config.estimators.get(name, EstimatorEntry())
    method = _method(name, entry, known, config)
    declared = signature(method.module, method.class_name)
    is_network = method.neural or not NETWORKS.isdisjoint(declared.ancestors)
    if entry.gpu and not is_network and method.module.startswith("shda."):
        raise InputError(f"{name} is no network, so it cannot use a GPU.")
    if known is UNIVERSAL_METHODS and (entry.uses_source is False or entry.predictions):
        raise InputError(
            f"{name} is universal, so it takes neither uses_source: false nor predictions."
        )
    device = None
    if entry.gpu or is_network:
        device = "cpu" if entry.gpu is False else config.device
    method = replace(
        method,
        label=entry.label or method.label or method.class_name,
        uses_source=method.uses_source if entry.uses_source is None else entry.uses_source,
    )
    return Choice(
        name, method, entry, declared, device, config.precision, list(map(_read, entry.reads))
    )


def _method(
    name: str, entry: EstimatorEntry, known: Mapping[str, Method], config: Config
) -> Method:
    if entry.predictions:
        return Method(PREDICTIONS, Role.USER, None, Cost(), label=name)
    paths = {method.path for method in known.values()}
    known = {**known, **{key: one for key, one in VARIANTS.items() if one.path in paths}}
    if entry.class_:
        method = find_method(entry.class_, known)
        if known.get(name) == method:
            return method
        return replace(method, role=Role.USER, label=name)
    if name in known or ":" in name:
        return find_method(name, known)
    own = [key for key, other in config.estimators.items() if other.class_ or other.predictions]
    raise unknown("method", name, [*known, *own])


def _read(path: str) -> str:
    if not Path(path).expanduser().exists():
        raise InputError(f"A method reads {path}, which does not exist.")
    return data_digest(Path(path).expanduser())


def check_estimators(config: Config) -> None:
    """Catch a misspelt name under ``estimators``, whose settings would silently not apply."""
    for name, entry in config.estimators.items():
        choice = choose(name, config, METHODS | UNIVERSAL_METHODS)
        for target in ["", *entry.settings_by_target]:
            if target and target not in config.datasets:
                raise unknown("dataset", target, config.datasets)
            choice.settings(target, {})
