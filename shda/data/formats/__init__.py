"""The file formats. A format is one reader, in a module of its own, and one entry of `FORMATS`.

Planning reads this table, so it imports no library.
"""

from dataclasses import dataclass
from pathlib import Path

from shda.errors import InputError


@dataclass(frozen=True)
class Format:
    """A kind of file.

    Attributes
    ----------
    reader : str
        ``module:function``. The function takes a path and ``Options``. It returns a ``Table``,
        a mapping from names to arrays, or finished ``Contents``.
    options : tuple of str
        The reading options that only some formats take, and this one does.
    has_blanks : bool
        Whether any label can be left empty. If not, ``-1`` is the usual way to give none.
    """

    name: str
    suffixes: tuple[str, ...]
    reader: str
    options: tuple[str, ...]
    has_blanks: bool = False


TABLE = ("where",)
ARRAYS = ("features",)
FORMATS = (
    Format("csv", ("csv", "txt", "zip", "gz"), "shda.data.formats.delimited:read", TABLE, True),
    Format("tsv", ("tsv", "tab"), "shda.data.formats.delimited:read", TABLE, True),
    Format("xlsx", ("xlsx", "xlsm"), "shda.data.formats.xlsx:read", (*TABLE, "sheet"), True),
    Format("parquet", ("parquet", "pq"), "shda.data.formats.parquet:read", TABLE, True),
    Format("npy", ("npy",), "shda.data.formats.npy:read", TABLE),
    Format("npz", ("npz",), "shda.data.formats.npz:read", ARRAYS),
    Format("hdf5", ("hdf5", "h5", "hdf"), "shda.data.formats.hdf5:read", ARRAYS),
    Format("mat", ("mat", "matlab"), "shda.data.formats.matlab:read", (*ARRAYS, "cell")),
    Format("svmlight", ("svm", "libsvm", "svm-light"), "shda.data.formats.svmlight:read", ()),
)
FORMAT_NAMES = ", ".join(kind.name for kind in FORMATS)


def find_format(path: str | Path, format: str | None = None) -> Format:
    """Return the format that ``format``, or else the file's suffix, stands for."""
    name = (format or Path(path).suffix).lower().removeprefix(".")
    for kind in FORMATS:
        if name in (kind.name, *kind.suffixes):
            return kind
    problem = f"Unknown format {format!r}" if format else "Its suffix names no known format"
    raise InputError(f"{path}: {problem}. Give the format (--format): {FORMAT_NAMES}.")
