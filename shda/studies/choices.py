"""The methods that a config names, with their settings."""

import ast
from dataclasses import dataclass, replace
from typing import Any

from shda.errors import InputError
from shda.registry import METHODS, UNIVERSAL_METHODS, Method, find_method
from shda.studies.config import Config, unknown
from shda.studies.datasets import Dataset
from shda.studies.fingerprint import syntax

VARIANTS: dict[str, Config] = {
    "hocn_without_source": {
        "class": "hocn",
        "label": "HoCN (β = 0)",
        "role": "baseline",
        "uses_source": False,
        "settings": {"beta": 0},
    },
    "source_only_normalised": {
        "class": "source_only",
        "label": "SourceOnly (normalised)",
        "role": "baseline",
        "settings": {"normalised": True},
    },
    "suan_w0_0": {
        "class": "suan",
        "label": "SUAN (w0 = 0)",
        "role": "paper",
        "settings": {"w0": 0},
    },
}


@dataclass(frozen=True)
class Choice:
    """A method under its config ``name``, set up for one target."""

    name: str
    label: str
    method: Method
    settings: dict[str, Any]


def choose(
    name: str, config: Config, target: Dataset | None = None, known: dict[str, Method] = METHODS
) -> Choice:
    entries = VARIANTS | config["estimators"]
    entry = VARIANTS.get(name, {}) | config["estimators"].get(name, {})
    if "class" not in entry and ":" not in name and name not in known:
        others = [key for key, value in entries.items() if "class" in value]
        raise InputError(unknown("method", name, [*known, *others]))
    method = find_method(entry.get("class", name), known)
    is_variant = "class" in entry and name not in known
    method = replace(
        method,
        role=entry.get("role", "user" if is_variant else method.role),
        uses_source=entry.get("uses_source", method.uses_source),
        neural=entry.get("gpu", method.neural),
    )
    by_target = entry.get("settings_by_target", {})
    settings = entry.get("settings", {}) | by_target.get(target.name if target else None, {})
    if method.module.startswith("shda."):
        settings = _checked(settings, method)
        if method.neural and known is METHODS:
            settings = {"precision": config["precision"]} | settings
    return Choice(
        name, entry.get("label", name if is_variant else method.class_name), method, settings
    )


def check_estimators(config: Config) -> None:
    """Catch a misspelt name under ``estimators``, whose settings would silently not apply."""
    for name, entry in config["estimators"].items():
        is_universal = (VARIANTS.get(name, {}) | entry).get("class", name) in UNIVERSAL_METHODS
        choose(name, config, known=UNIVERSAL_METHODS if is_universal else METHODS)
        for target in entry.get("settings_by_target", {}):
            if target not in config["datasets"]:
                raise InputError(unknown("dataset", target, config["datasets"]))


def _checked(settings: dict[str, Any], method: Method) -> dict[str, Any]:
    types = _declared_settings(method.module, method.class_name)
    checked = {}
    for key, value in settings.items():
        if key not in types:
            raise InputError(unknown(f"setting of {method.class_name}", key, types))
        try:
            # YAML reads 1e-4 as text, and 1 must name the same run as 1.0.
            checked[key] = float(value) if types[key] == "float" else value
        except (TypeError, ValueError):
            raise InputError(
                f"{method.class_name}'s setting {key} must be a number, not {value!r}."
            ) from None
    return checked


def _declared_settings(module: str, class_name: str) -> dict[str, str]:
    """The fields of a dataclass of ours and their types, without those that the workflow sets."""
    body = syntax(module).body
    origins = {
        alias.name: node.module or ""
        for node in body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    types: dict[str, str] = {}
    for node in body:
        if isinstance(node, ast.ClassDef) and node.name == class_name:
            for base in map(ast.unparse, node.bases):
                if (origin := origins.get(base, module)).startswith("shda."):
                    types |= _declared_settings(origin, base)
            for field in node.body:
                if isinstance(field, ast.AnnAssign):
                    types[ast.unparse(field.target)] = ast.unparse(field.annotation)
    return {
        name: kind
        for name, kind in types.items()
        if name not in ("random_state", "device") and not kind.startswith("ClassVar")
    }
