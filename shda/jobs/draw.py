"""The job that draws a figure."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from shda.core.files import atomic_path
from shda.jobs.publish import read_inputs
from shda.plots import style


def figure(
    outputs: Sequence[str],
    inputs: Sequence[str],
    function: str,
    arguments: dict[str, Any],
    caption: str,
    note: str,
    **settings: Any,
) -> None:
    """Write an image in each format and, as the last output, its caption."""
    *images, text = outputs
    with style.settings(**settings):
        drawn = resolve_name(function)(*read_inputs(inputs), **arguments)
        if note:
            style.add_note(drawn, note)
        style.save(drawn, images)
    with atomic_path(text) as partial:
        partial.write_text(f"{caption} {drawn.get_label()}".strip() + "\n", encoding="utf-8")
