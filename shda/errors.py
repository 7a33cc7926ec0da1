"""The errors that name a cause which the user can mend."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad data, settings or files. Commands print the message without a traceback."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Say that a name is unknown, and suggest the nearest one or list them all."""
    known = list(known)
    if close := difflib.get_close_matches(name.lower(), known, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {close[0]!r}?")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")


class OutOfMemory(InputError, MemoryError):
    """A single run does not fit on its device."""
