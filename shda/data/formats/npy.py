"""One NumPy matrix."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from shda.data.formats.contents import Options, Table, check_size
from shda.errors import InputError


def read(path: Path, options: Options) -> Table:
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
