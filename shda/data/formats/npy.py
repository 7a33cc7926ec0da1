"""One NumPy matrix, read as a table without a header: its columns are named 1, 2 and so on."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from shda.data.formats.contents import Options, Table, check_size
from shda.errors import InputError


def read(path: Path, options: Options) -> Table:
    matrix = np.lib.format.open_memmap(path, mode="r")
    if matrix.ndim != 2:
        raise InputError(f"It must hold a matrix with a label column, not shape {matrix.shape}.")
    check_size(len(matrix), matrix.shape[1], options)
    columns = enumerate(np.ascontiguousarray(matrix.T), start=1)
    return Table.from_arrow(pa.table({str(j): column for j, column in columns}))
