"""The bytes and the encoding of a text file, which may be gzipped or alone in a zip archive."""

import gzip
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import chardet

from shda.data.formats.contents import Options, chunks, listing
from shda.errors import InputError

# Cells hold too few words to tell code pages apart, so the only one on offer is the commonest.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}")
"""Western words have no three accented letters in a row."""


@dataclass(frozen=True)
class Text:
    data: bytes
    encoding: str

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")


def read_text(path: Path, options: Options) -> Text:
    with _open(path) as stream:
        data = b"".join(chunks(stream))
    encoding = (
        options.encoding
        or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError("It is not text. Give its format (--format) or encoding (--encoding).")
    if encoding.lower() == "windows-1252" and not options.encoding and OTHER_SCRIPT.search(data):
        raise InputError(
            "It is not UTF-8, and its letters do not look Western. Save it as UTF-8, or name its "
            "encoding, such as --encoding cp1251, shift_jis, gbk or cp1252."
        )
    return Text(data, encoding.lower())


def _open(path: Path) -> io.IOBase:
    if path.suffix.lower() == ".gz":
        return gzip.open(path)
    if not zipfile.is_zipfile(path):
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        tables = [name for name in names if name.lower().endswith((".csv", ".tsv"))]
        if len(tables) != 1:
            raise InputError(
                "It is a zip archive, which must hold exactly one CSV or TSV file, but holds "
                f"{listing(map(repr, names))}."
            )
        return archive.open(tables[0])  # type: ignore[return-value]
