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
        ``module:function``, which takes a path and ``Options``. It returns a ``Table``, or a
        mapping from names to arrays.
    options : tuple of str
        The reading options that only some formats take, and this one does.
    unlabelled : str
        The usual label of an unlabelled row, if a label cannot always be left empty.
    first_class : int
        The number of the first column of a one-hot matrix.
    signature : str
        A regular expression for a line that gives the format away under another suffix.
    """

    name: str
    suffixes: tuple[str, ...]
    reader: str
    options: tuple[str, ...] = ("where",)
    unlabelled: str = ""
    first_class: int = 0
    signature: str = ""


ARRAYS = ("features",)
FORMATS = (
    Format("csv", ("txt", "dat", "data", "zip", "gz"), "shda.data.formats.delimited:read"),
    Format("tsv", ("tab",), "shda.data.formats.delimited:read"),
    Format("xlsx", ("xlsm",), "shda.data.formats.xlsx:read", ("where", "sheet")),
    Format("parquet", ("pq",), "shda.data.formats.parquet:read"),
    Format(
        "jsonl", ("ndjson", "json"), "shda.data.formats.jsonl:read", signature=r'\{\s*"[^"]*"\s*:'
    ),
    Format("arff", (), "shda.data.formats.arff:read", signature=r"(?i)@relation\s"),
    Format("npy", (), "shda.data.formats.npy:read", unlabelled="-1"),
    Format("npz", (), "shda.data.formats.npz:read", ARRAYS, "-1"),
    Format("safetensors", (), "shda.data.formats.safetensors:read", ARRAYS, "-1"),
    Format("hdf5", ("h5", "hdf", "h5ad"), "shda.data.formats.hdf5:read", ARRAYS, "-1"),
    Format("mat", ("matlab",), "shda.data.formats.matlab:read", (*ARRAYS, "cell"), "-1", 1),
    Format(
        "svmlight",
        ("svm", "libsvm", "svm-light"),
        "shda.data.formats.svmlight:read",
        options=(),
        unlabelled="0",
        signature=r"[^\s,;]+(\s+(qid|\d+):[-+.\deE]+)+\s*(#.*)?$",
    ),
)
FORMAT_NAMES = ", ".join(kind.name for kind in FORMATS)


def find_format(path: str | Path, format: str | None = None) -> Format:
    """Return the format that ``format``, or else the file's suffix, stands for."""
    name = Path(path).name.lower()
    suffixes = [Path(name.removesuffix(".gz")).suffix, Path(name).suffix]
    for suffix in [format.lower()] if format else suffixes:
        for kind in FORMATS:
            if suffix.removeprefix(".") in (kind.name, *kind.suffixes):
                return kind
    problem = f"Unknown format {format!r}" if format else "Its suffix names no known format"
    raise InputError(f"{path}: {problem}. Give the format (--format): {FORMAT_NAMES}.")
