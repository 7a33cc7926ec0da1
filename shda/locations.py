"""Where the workflow's files, the user's data and the results are."""

import os
from pathlib import Path

RESULTS = "results"
CACHE = f"{RESULTS}/cache"


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed package, or the checkout."""
    package = Path(__file__).resolve().parent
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
