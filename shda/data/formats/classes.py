"""From labels as they were typed to named, ordered classes."""

import re
import unicodedata
from collections.abc import Iterable

WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,14})([.,]0+)?|[-+]?[0-9]\.[0-9]+e[-+][0-9]+")
NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


def class_name(label: str) -> str:
    """Drop stray spaces, and spell 1, +1 and 1.0 alike. 007 and 1.10 stay as they are."""
    name = unicodedata.normalize("NFC", " ".join(label.split()))
    if WHOLE_NUMBER.fullmatch(name) and (value := float(name.replace(",", "."))).is_integer():
        return str(int(value))
    return name


def loose_name(name: str) -> str:
    """What is left of a class name without letter case, full-width forms and a final stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".") or name


def sort_classes(names: Iterable[str]) -> list[str]:
    """Sort distinct names, by value if all are numbers."""
    ordered = sorted(set(names))
    return sorted(ordered, key=float) if all(map(NUMBER.fullmatch, ordered)) else ordered
