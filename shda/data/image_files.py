"""Which images a folder, a zip or a list holds, and their classes. It needs no torch."""

import os
import re
import zipfile
from functools import lru_cache
from pathlib import Path, PurePosixPath

from shda.errors import InputError

SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
NO_CLASS = ""
UNLABELLED_FOLDERS = ("unlabelled", "unlabeled")
LIST_LINE = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, SUFFIXES))}))(?:[\s,;]+(.*))?", re.I)


def list_images(
    path: str | Path, folder: str | None = None, *, loose: bool = False
) -> dict[str, list[str]]:
    """Return the sorted images of each class. Hidden and stray files are ignored.

    Images without a class are under ``NO_CLASS``. Beside classes they are left out, as a preview
    should be, unless ``loose``.
    """
    path = Path(path)
    inside = f"/{folder.strip('/')}/" if folder else "/"
    if _is_list(path):
        classes = {name: c for name, c in _listed(path).items() if inside in f"/{name}"}
    else:
        names = [name for name in _file_names(path) if _is_image(name) and inside in f"/{name}"]
        classes = _folder_classes(path, names)
    if not classes:
        where = f"{path}, under {folder}," if folder else path
        raise InputError(f"{where} has no images in class folders, such as mug/1.jpg, or loose.")
    found: dict[str, list[str]] = {}
    for name in sorted(classes):
        found.setdefault(classes[name], []).append(name)
    if len(found) > 1 and not loose:
        found.pop(NO_CLASS, None)
    by_value = _is_list(path) and all(name.isdecimal() for name in found if name)
    order = sorted(found, key=lambda name: (len(name) if by_value else 0, name))
    return {name: found[name] for name in order}


def files_read(path: str | Path, folder: str | None = None) -> list[Path]:
    """The files on disk whose bytes decide what ``list_images`` and ``read_bytes`` give."""
    path = Path(path)
    if not path.is_dir() and not _is_list(path):
        return [path]
    names = [name for names in list_images(path, folder).values() for name in names]
    return [path / n for n in names] if path.is_dir() else [path, *(path.parent / n for n in names)]


def read_bytes(path: Path, name: str) -> bytes:
    """Return the content of an image that ``list_images`` named."""
    if path.is_dir():
        # A name may lead through a zip, as in photos.zip/mug/1.jpg.
        archive = next((parent for parent in (path / name).parents if parent.is_file()), None)
        if archive:
            return _archive(archive).read((path / name).relative_to(archive).as_posix())
        return (path / name).read_bytes()
    return (path.parent / name).read_bytes() if _is_list(path) else _archive(path).read(name)


def holds_images(path: Path) -> bool:
    """Whether this is a folder, a zip of images without a table, or a list of images."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        names = _file_names(path)
        return any(map(_is_image, names)) and not any(n.endswith((".csv", ".tsv")) for n in names)
    if path.suffix.lower() == ".txt" and path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            found = LIST_LINE.fullmatch(lines.readline(1000).strip())
        # More cells than a class make it a table, whose rows are named after images.
        return found is not None and len(re.split(r"[\s,;]+", found[2] or "")) < 3
    return path.is_dir()


def _is_list(path: Path) -> bool:
    return path.suffix.lower() in (".txt", ".lst", ".list") and path.is_file()


def _is_image(name: str) -> bool:
    file = PurePosixPath(name)
    hidden = any(part.startswith((".", "__MACOSX")) for part in file.parts)
    return file.suffix.lower() in SUFFIXES and not hidden


def _listed(path: Path) -> dict[str, str]:
    """Each line has a path, from the list's own folder, and then perhaps a class."""
    classes: dict[str, str] = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), start=1):
        if not line.strip():
            continue
        if not (found := LIST_LINE.fullmatch(line.strip())):
            raise InputError(f"{path}: Line {number} is not an image's path and its class.")
        name = found[1].replace("\\", "/")
        label = NO_CLASS if found[2] in (None, "-1", "?") else found[2]
        if not (path.parent / name).is_file():
            raise InputError(f"{path}: Line {number} names {path.parent / name}, which is absent.")
        if classes.setdefault(name, label) != label:
            raise InputError(f"{path}: Line {number} gives {name} a second class.")
    return classes


def _folder_classes(path: Path, names: list[str]) -> dict[str, str]:
    """An image's class is its folder, unless that lies above other images or says it is none."""
    homes = {name: PurePosixPath(name).parent for name in names}
    places = {p for p in homes.values() if not {*map(str.lower, p.parts)} & {*UNLABELLED_FOLDERS}}
    places -= {PurePosixPath(), *(parent for place in places for parent in place.parents)}
    roots = sorted({str(place.parent) for place in places})
    if len(roots) > 1:
        raise InputError(
            f"{path} has class folders in {len(roots)} places, such as {roots[:5]}. "
            "Name one of them as the folder."
        )
    return {name: home.name if home in places else NO_CLASS for name, home in homes.items()}


def _file_names(path: Path) -> list[str]:
    if path.is_dir():
        return [
            Path(parent, name).relative_to(path).as_posix()
            for parent, _, names in os.walk(path, onerror=_refuse, followlinks=True)
            for name in names
        ]
    try:
        return [entry.filename for entry in _archive(path).infolist() if not entry.is_dir()]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is neither a folder nor a readable zip: {error}.") from error


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot list the images: {error}.") from error


def _archive(path: Path) -> zipfile.ZipFile:
    return _open_archive(path.resolve(), path.stat().st_mtime_ns, os.getpid())


@lru_cache(maxsize=4)
def _open_archive(path: Path, modified: int, process: int) -> zipfile.ZipFile:
    """Opening reads the whole index, so it is done once. Processes must not share a handle."""
    return zipfile.ZipFile(path)
