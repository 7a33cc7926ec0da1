"""Reading Python modules without importing them, so that planning is quick and free of torch."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import shda
from shda.errors import InputError
from shda.registry import UNIVERSAL_METHODS

LAZY_NAMES = shda.MODULES | {m.class_name: m.module for m in UNIVERSAL_METHODS.values()}
LAZY_PACKAGES = ("shda", "shda.universal")


@cache
def find_source(module: str) -> Path | None:
    """Look in the working folder and then on ``sys.path``, as a job does."""
    parts = module.split(".")
    roots = [Path(__file__).parents[2]] if parts[0] == "shda" else map(Path, ["", *sys.path])
    for root in roots:
        base = root.joinpath(*parts)
        for path in (base / "__init__.py", base.with_suffix(".py")):
            if path.is_file():
                return path
    return None


@cache
def text(module: str) -> bytes:
    if (path := find_source(module)) is None:
        raise InputError(
            f"Cannot find the module {module}. Put it in the working folder or on PYTHONPATH, "
            "or install it."
        )
    return path.read_bytes()


def parse(source: bytes, module: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{find_source(module)}, line {error.lineno}: {error.msg}.") from error


@cache
def syntax(module: str) -> ast.Module:
    return parse(text(module), module)


@cache
def imported_names(module: str) -> dict[str, str]:
    """Each dotted name that the module imports, with the name that it has there."""
    return dict(_imports(module))


def _imports(module: str) -> Iterator[tuple[str, str]]:
    is_package = str(find_source(module)).endswith("__init__.py")
    parents = module.split(".")[: None if is_package else -1]
    for node in ast.walk(syntax(module)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias.asname or alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = parents[: len(parents) + 1 - node.level] if node.level else []
            base = ".".join([*prefix, *filter(None, [node.module])])
            for alias in node.names:
                home = LAZY_NAMES.get(alias.name, base) if base in LAZY_PACKAGES else base
                yield f"{home}.{alias.name}", alias.asname or alias.name
        elif isinstance(node, ast.Attribute) and node.attr in LAZY_NAMES:
            yield f"{LAZY_NAMES[node.attr]}.{node.attr}", ast.unparse(node)


@dataclass
class Signature:
    """A class's settings: their annotations and, where they are literals, their defaults.

    It is ``complete`` if the class takes no other settings.
    """

    types: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    ancestors: list[str] = field(default_factory=list)
    complete: bool = False

    def add(self, name: str, annotation: ast.expr | None, default: ast.expr | None) -> None:
        kind = ast.unparse(annotation) if annotation else ""
        if "ClassVar" not in kind:
            self.types[name] = kind
            self.defaults.pop(name, None)
            with suppress(ValueError):
                self.defaults[name] = ast.literal_eval(default or ast.Name("required"))


@cache
def signature(module: str, name: str) -> Signature:
    """Read the arguments of a class's ``__init__`` or, if it has none, its dataclass fields."""
    classes = (node for node in syntax(module).body if isinstance(node, ast.ClassDef))
    found = next((node for node in classes if node.name == name), None)
    own = Signature(ancestors=[f"{module}.{name}"])
    if found is None:
        return own
    origins = {local: dotted for dotted, local in imported_names(module).items()}
    for base in map(ast.unparse, reversed(found.bases)):
        home, _, parent = origins.get(base, f"{module}.{base}").rpartition(".")
        if (
            not home.startswith("sklearn.base")
            and (home, parent) != (module, name)
            and find_source(home)
        ):
            inherited = signature(home, parent)
            own.types |= inherited.types
            own.defaults |= inherited.defaults
            own.ancestors += inherited.ancestors
    own.complete = module.startswith("shda.") or any(a.startswith("shda.") for a in own.ancestors)
    for node in found.body:
        if isinstance(node, ast.AnnAssign):
            own.add(ast.unparse(node.target), node.annotation, node.value)
        elif isinstance(node, ast.FunctionDef) and node.name == "__init__":
            return _of_arguments(node.args, own.ancestors)
    return own


def _of_arguments(given: ast.arguments, ancestors: list[str]) -> Signature:
    own = Signature(ancestors=ancestors, complete=given.kwarg is None)
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
    arguments = zip(given.args + given.kwonlyargs, defaults + given.kw_defaults, strict=True)
    for argument, default in list(arguments)[1:]:
        own.add(argument.arg, argument.annotation, default)
    return own
