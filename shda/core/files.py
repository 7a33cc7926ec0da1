"""Where files are, what they hold, and writing them so that a crash leaves none half done."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RESULTS = "results"
CACHE = f"{RESULTS}/cache"
PARTIAL_PREFIX = ".partial-"


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and rename it to ``path`` on success."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def checksum(path: Path, kind: str = "sha256") -> str:
    """Return ``sha256:HEX``, or ``git-blob:HEX`` with the SHA-1 by which git names the file."""
    start = (
        hashlib.sha256() if kind == "sha256" else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    )
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}"


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed package, or the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundle" if (package / "bundle").is_dir() else package.parent


def in_data_folder(name: str) -> Path | None:
    """Find a file or folder by name in ``SHDA_DATA``."""
    folder = os.environ.get("SHDA_DATA")
    path = Path(folder or "").expanduser() / name
    return path if folder and path.exists() else None


def here_or_bundled(name: str) -> str:
    """Let a path such as ``config/paper.yaml`` mean the package's own, if it is not here."""
    bundled = workflow_root() / name
    is_ours = name.startswith(("config/", "profiles/")) and bundled.exists()
    return str(bundled) if is_ours and not Path(name).exists() else name
