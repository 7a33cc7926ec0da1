"""Checking a config against its schema, and filling in the defaults."""

import copy
import difflib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from shda.core.files import workflow_root
from shda.errors import InputError

Config = dict[str, Any]


def read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def resolve(config: Config) -> Config:
    """Return a checked copy of ``config``, with defaults and the catalogue of datasets."""
    schema = read_yaml(workflow_root() / "workflow/schemas/config.schema.yaml")
    config = json.loads(json.dumps(config, default=str))
    errors = list(Draft202012Validator(schema).iter_errors(config))
    # A misspelt key is often also a missing one. Its message is the more useful of the two.
    misspelt = [error for error in errors if error.validator == "additionalProperties"]
    if errors:
        raise InputError(_explain(best_match(misspelt or errors)))
    _fill_defaults(config, schema)
    catalogue = read_yaml(workflow_root() / "config/datasets.yaml")
    for section in ("files", "datasets", "class_splits"):
        config[section] = catalogue[section] | config[section]
    return config


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the nearest one or list them all."""
    known = list(known)
    if close := difflib.get_close_matches(name.lower(), known, n=1):
        return f"Unknown {kind} {name!r}. Did you mean {close[0]!r}?"
    return f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}."


def _explain(error: ValidationError) -> str:
    place = ".".join(str(part) for part in error.absolute_path)
    message = error.message
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        message = unknown("key", next(key for key in error.instance if key not in known), known)
    return f"In the config{', at ' + place if place else ''}: {message}"


def _fill_defaults(values: Config, schema: Config) -> None:
    for key, part in schema.get("properties", {}).items():
        if "default" in part:
            values.setdefault(key, copy.deepcopy(part["default"]))
        if isinstance(values.get(key), dict):
            _fill_defaults(values[key], part)
