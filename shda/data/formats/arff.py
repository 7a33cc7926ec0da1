"""Weka's ARFF."""

from pathlib import Path

import pyarrow as pa
from scipy.io.arff import loadarff

from shda.data.formats.contents import Options, Table, as_text, check_size
from shda.data.formats.text import read_text
from shda.errors import InputError


def read(path: Path, options: Options) -> Table:
    try:
        data, meta = loadarff(read_text(path, options).lines())
    except (NotImplementedError, ValueError) as error:
        raise InputError(
            f"{error}. ARFF must be dense, with ASCII categories and no string attribute. Save "
            "any other as CSV."
        ) from error
    check_size(len(data), len(meta.names()), options)
    columns = {name: data[name] for name in meta.names()}
    for name, values in columns.items():
        if values.dtype.kind != "f":
            columns[name] = [None if t in ("?", "NaT") else t for t in map(as_text, values)]
    return Table.from_arrow(pa.table(columns))
