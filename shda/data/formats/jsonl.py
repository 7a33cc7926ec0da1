"""JSON Lines: an object on each line."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from shda.data.formats.contents import Options, Table, as_text, check_size
from shda.data.formats.text import read_text
from shda.errors import InputError


def read(path: Path, options: Options) -> Table:
    records = {}
    for number, line in enumerate(read_text(path, options).lines(), start=1):
        try:
            if line.strip():
                records[number] = {**json.loads(line)}
                check_size(len(records), len(records[number]), options)
        except (json.JSONDecodeError, TypeError) as error:
            raise InputError(f"Row {number} is not one JSON object.") from error
    names = dict.fromkeys(name for record in records.values() for name in record)
    check_size(len(records), len(names), options)
    table = pa.table({name: _column([r.get(name) for r in records.values()]) for name in names})
    return Table.from_arrow(table, np.array(list(records)))


def _column(values: list[Any]) -> pa.Array:
    """A field may mix types, as labels do that are words or -1."""
    nested = any(isinstance(value, list | dict) for value in values)
    return pa.array(values if nested else list(map(as_text, values)))
