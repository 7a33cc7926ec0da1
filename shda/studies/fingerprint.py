"""Digests of code, data and settings: the names under which results are cached.

Code is read, never imported, so planning stays quick and free of torch.
"""

import ast
import hashlib
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from shda.core.files import checksum
from shda.errors import InputError
from shda.registry import METHODS, UNIVERSAL_METHODS

LAZY_NAMES = {m.class_name: m.module for m in [*METHODS.values(), *UNIVERSAL_METHODS.values()]}


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def slug(name: str) -> str:
    """A readable part of a path. It need not be unique, as a digest follows it."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9.]+", "_", plain.lower()).strip("_.")[:60] or "x"


def data_digest(path: Path) -> str:
    """A file's bytes, or the names, sizes and times of the files in a folder."""
    if path.is_file():
        return checksum(path)
    files = sorted(file for file in path.rglob("*") if file.is_file())
    return digest(
        [(str(f.relative_to(path)), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    )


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
def syntax(module: str) -> ast.Module:
    path = find_source(module)
    if path is None:
        raise InputError(
            f"Cannot find the module {module}. Put it in the working folder or on PYTHONPATH, "
            "or install it."
        )
    try:
        return ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from error


@cache
def code_digest(reference: str) -> str:
    """Digest the module of ``module:name``, and each module of ours or the user's that it uses."""
    start = reference.partition(":")[0]
    sources, waiting = {}, [start]
    syntax(start)
    while waiting:
        module = waiting.pop()
        if module not in sources and (path := find_source(module)):
            sources[module] = checksum(path)
            waiting += _own_imports(module, start.partition(".")[0])
    return digest(sources)


@cache
def _own_imports(module: str, package: str) -> list[str]:
    """Imports of shda, of ``package``, and of modules that are neither installed nor standard."""
    own = []
    for name in set(_imported_names(module)):
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or not (path := find_source(name)):
            continue
        if top == "shda":
            # Our packages' __init__ files only list names.
            if name not in ("shda", "shda.universal"):
                own.append(name)
        elif top == package or not {"site-packages", "dist-packages"} & set(path.parts):
            own.append(name)
    return own


def _imported_names(module: str) -> Iterator[str]:
    is_package = str(find_source(module)).endswith("__init__.py")
    parents = module.split(".")[: None if is_package else -1]
    for node in ast.walk(syntax(module)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = parents[: len(parents) + 1 - node.level] if node.level else []
            base = ".".join([*prefix, *filter(None, [node.module])])
            yield base
            for alias in node.names:
                lazy = base in ("shda", "shda.universal") and alias.name in LAZY_NAMES
                yield LAZY_NAMES[alias.name] if lazy else f"{base}.{alias.name}"
        elif isinstance(node, ast.Attribute) and node.attr in LAZY_NAMES:
            yield LAZY_NAMES[node.attr]
