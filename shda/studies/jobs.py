"""A job: a function to call, described in JSON, with the files that it needs."""

import json
from dataclasses import dataclass, field
from typing import Any

from shda.studies.fingerprint import code_digest


@dataclass(frozen=True)
class Job:
    """``action`` is called as ``action(*outputs, **arguments)`` by ``python -m shda.job``.

    ``code`` names the other functions and classes that decide its result. ``seconds`` and
    ``megabytes`` are estimates.
    """

    action: str
    arguments: dict[str, Any]
    inputs: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    seconds: float = 10
    megabytes: float = 1000
    gpu: bool = False

    def to_json(self) -> str:
        code = {reference: code_digest(reference) for reference in [self.action, *self.code]}
        return json.dumps({"action": self.action, "arguments": self.arguments, "code": code})
