"""Whether a table, a figure or the report is current, decided by content.

File times do not survive a copy. So each is stamped with what it was made from.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from shda.core.files import CACHE, atomic_path, checksum, workflow_root
from shda.errors import InputError
from shda.planning.keys import code_digest, digest
from shda.planning.outputs import Outputs


class Stamps:
    def __init__(self, outputs: Outputs) -> None:
        self.outputs, config = outputs, outputs.config
        package = Path(__file__).parents[1]
        files = [*workflow_root().glob("workflow/rules/*.smk"), *package.glob("analysis/*.*")]
        self.settings = digest(
            [config.alpha, config.margin, config.figures, bool(config.release)],
            [outputs.tables, outputs.figures],
            sorted(checksum(file) for file in files if file.suffix != ".py"),
        )

    @contextmanager
    def stamping(self, output: str, inputs: Sequence[str], *code: str) -> Iterator[None]:
        """Stamp ``output`` once the block has written it."""
        self.forget(output)
        stamp = {"inputs": list(inputs), "code": code, "digest": self._digest(inputs, code)}
        yield
        with atomic_path(self._path(output)) as partial:
            partial.write_text(json.dumps(stamp))

    def forget(self, output: str) -> None:
        self._path(output).unlink(missing_ok=True)

    @cached_property
    def outdated(self) -> list[str]:
        """The files of the config's folder that would come out differently now."""
        folder = Path(self.outputs.folder)
        names = ["config", *self.outputs.plan.results]
        manifests = {name: folder / f"manifests/{name}.json" for name in names}
        found = [
            path
            for name, path in manifests.items()
            if path.exists() and path.read_text() != self.outputs.manifest(name)
        ]
        published = [*folder.glob("tables/*"), *folder.glob("figures/*"), folder / "report.html"]
        found += [path for path in published if path.exists() and not self._is_current(path)]
        return [path.as_posix() for path in found]

    def _is_current(self, output: Path) -> bool:
        try:
            stamp = json.loads(self._path(output).read_bytes())
            return stamp["digest"] == self._digest(stamp["inputs"], stamp["code"])
        except (FileNotFoundError, InputError):
            return False

    def _digest(self, inputs: Sequence[str], code: Sequence[str]) -> str:
        # The name of a file in the cache says what it holds.
        contents = [
            Path(p).exists() if p.startswith(CACHE + "/") else checksum(Path(p)) for p in inputs
        ]
        return digest(self.settings, code_digest(*code), contents)

    def _path(self, output: str | Path) -> Path:
        return Path(self.outputs.folder, ".stamps", f"{Path(output).stem}.json")
