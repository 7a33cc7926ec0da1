"""Parquet."""

from pathlib import Path

from pyarrow import parquet

from shda.data.formats.contents import Options, Table, check_size


def read(path: Path, options: Options) -> Table:
    with path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, file.metadata.num_columns, options)
        return Table.from_arrow(file.read())
