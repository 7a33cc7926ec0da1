"""NumPy archives."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from shda.data.formats.contents import MAX_BYTES, Options, check_limit
from shda.errors import InputError


def read(path: Path, options: Options) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        check_limit(sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes")
    variables = {}
    with np.load(path, allow_pickle=False) as content:
        if {"format", "shape", "data"} <= set(content.files):
            raise InputError(
                "It is one sparse matrix of SciPy's, without labels. Save both with "
                "sklearn.datasets.dump_svmlight_file or scipy.io.savemat."
            )
        for name in content.files:
            try:
                variables[name] = np.asarray(content[name])
            except ValueError as error:
                raise InputError(
                    f"Cannot read the variable {name!r}: {error}. Pickles can run code and are "
                    "never loaded, so save text with .astype(str)."
                ) from error
    return variables
