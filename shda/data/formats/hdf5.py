"""HDF5."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from shda.data.formats.contents import Options, check_cells
from shda.errors import InputError


def read(path: Path, options: Options) -> dict[str, Any]:
    """Read every dataset, named by its path within the file."""
    with h5py.File(path, "r", locking=False) as file:
        if "X" in file and "obs" in file:
            raise InputError(
                "It is AnnData. Save it as a table: "
                'adata.to_df().assign(label=adata.obs["NAME"]).to_parquet("cells.parquet").'
            )
        if any("pandas_type" in getattr(file.get(name), "attrs", ()) for name in file):
            raise InputError("It is a pandas store. Save the table with to_parquet instead.")
        names: list[str] = []
        file.visit(names.append)
        datasets = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
        check_cells(sum(dataset.size or 0 for dataset in datasets.values()))
        return {name: np.asarray(dataset[()]) for name, dataset in datasets.items()}
