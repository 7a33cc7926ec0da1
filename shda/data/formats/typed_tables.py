"""Parquet and NPY: tables whose columns have types."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from shda.data.formats.contents import Options, Table, check_size
from shda.errors import InputError


def read_parquet(path: Path, options: Options) -> Table:
    from pyarrow import parquet

    with path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, file.metadata.num_columns, options)
        table = file.read()
    columns = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in table.columns
    ]
    return Table(names=table.column_names, columns=columns, rows=np.arange(1, len(table) + 1))


def read_npy(path: Path, options: Options) -> Table:
    """Read one matrix as a table without a header: its columns are named 1, 2 and so on."""
    matrix = np.lib.format.open_memmap(path, mode="r")
    if matrix.ndim != 2:
        raise InputError(f"It must hold a matrix with a label column, not shape {matrix.shape}.")
    check_size(len(matrix), matrix.shape[1], options)
    return Table(
        names=[str(j + 1) for j in range(matrix.shape[1])],
        columns=[pa.chunked_array([column]) for column in np.ascontiguousarray(matrix.T)],
        rows=np.arange(1, len(matrix) + 1),
    )
