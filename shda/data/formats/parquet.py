"""Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from shda.data.formats.contents import Options, Table, check_size


def read(path: Path, options: Options) -> Table:
    with path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, file.metadata.num_columns, options)
        table = file.read()
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    return Table(names=table.column_names, columns=columns, rows=np.arange(1, len(table) + 1))
