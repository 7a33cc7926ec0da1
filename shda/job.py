"""Runs one job of the workflow: ``python -m shda.job DESCRIPTION OUTPUT...``.

The description is the JSON of a ``Job``, or the path of a file that holds it.
"""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name

from shda.errors import InputError
from shda.studies.fingerprint import code_digest


def run(description: str, *outputs: str) -> None:
    job = json.loads(description if description.startswith("{") else Path(description).read_bytes())
    for reference, planned in job["code"].items():
        if code_digest(reference) != planned:
            raise InputError(
                f"The code of {reference} is not the code that this job was planned with. "
                "Start the workflow again."
            )
    resolve_name(job["action"])(*outputs, **job["arguments"])
    print(f"Wrote {outputs[0]}")


if __name__ == "__main__":
    try:
        run(*sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
