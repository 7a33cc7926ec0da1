"""Digests of code, data and settings: the keys under which results are cached."""

import ast
import hashlib
import json
import os
import re
import sys
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from shda.core.files import checksum
from shda.errors import InputError
from shda.planning import source

MOST_BYTES_READ = 10**9
PLUMBING = {
    *source.LAZY_PACKAGES,
    "shda.core.files",
    "shda.core.lazy",
    "shda.core.progress",
    "shda.data.formats",
    "shda.errors",
    "shda.planning",
    "shda.planning.steps",
    "shda.registry",
    "shda.store",
    "shda.store.hdf5",
}
"""Modules that list names, move bytes or word messages. No number depends on them."""


def digest(*values: Any) -> str:
    text = json.dumps(values, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def slug(name: str) -> str:
    """A readable part of a path. It need not be unique, as a digest follows it."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9.]+", "_", plain.lower()).strip("_.")[:60] or "x"


def data_digest(path: Path) -> str:
    """A file's bytes, or those of the files in a folder and in its linked folders."""
    if path.is_file():
        return checksum(path)
    walk = os.walk(path, followlinks=True)
    return files_digest(path, [Path(parent, name) for parent, _, names in walk for name in names])


def files_digest(root: Path, files: list[Path]) -> str:
    """Names and bytes. Files too large to read at each start count by their sizes."""
    sizes = {file: file.stat().st_size for file in files}
    content: Any = checksum if sum(sizes.values()) <= MOST_BYTES_READ else sizes.get
    return digest({Path(os.path.relpath(file, root)).as_posix(): content(file) for file in files})


@cache
def code_digest(*references: str) -> str:
    """Digest the code behind each ``module:name``, without comments and docstrings."""
    return digest({module: _code(source.text(module), module) for module in modules(*references)})


def check_unchanged(*references: str) -> None:
    """A job would import the edited code, and store its results under the old code's key."""
    for module in modules(*references):
        now = Path(source.find_source(module) or "").read_bytes()
        if _code(now, module) != _code(source.text(module), module):
            raise InputError(f"{module} was edited during this run. Start the workflow again.")


@cache
def modules(*references: str) -> list[str]:
    """The modules of ``references``, and each of ours or the user's that they import in turn."""
    waiting = [reference.partition(":")[0] for reference in references]
    packages = {module.partition(".")[0] for module in waiting} | {"shda"}
    found = set(waiting)
    while waiting:
        module = waiting.pop()
        for name in [module, *source.imported_names(module)]:
            new = {one for one in set(_packages_of(name)) - found if _is_own(one, packages)}
            found |= new
            waiting += new
    return sorted(found)


def _packages_of(name: str) -> list[str]:
    """Importing ``a.b.c`` runs ``a`` and ``a.b`` too."""
    parts = name.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def _is_own(module: str, packages: set[str]) -> bool:
    top = module.partition(".")[0]
    if module in PLUMBING or top in sys.stdlib_module_names:
        return False
    return source.find_source(module) is not None and (top in packages or not _is_library(module))


def _is_library(module: str) -> bool:
    installed = {"site-packages", "dist-packages"} & set(
        Path(source.find_source(module) or "").parts
    )
    return bool(installed) and not module.startswith("shda.")


@cache
def _code(text: bytes, module: str) -> str:
    # Nobody edits a library's comments, and it has too many files to parse twice.
    if _is_library(module):
        return hashlib.sha256(text).hexdigest()
    tree = source.parse(text, module)
    _drop_text(tree)
    return digest(ast.unparse(tree))


def _drop_text(node: Any) -> None:
    """Remove the statements that are only a string."""
    for part in ("body", "orelse", "finalbody", "handlers"):
        if statements := getattr(node, part, None):
            statements[:] = [
                one
                for one in statements
                if not (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))
            ]
            for statement in statements:
                _drop_text(statement)
