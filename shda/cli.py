"""The `shda` command. Each subcommand imports what it needs, so that help appears at once."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from shda.core.files import here_or_bundled, workflow_root
from shda.data.formats import FORMAT_NAMES
from shda.errors import InputError

if TYPE_CHECKING:
    from shda.planning.plan import Plan

CORES = os.cpu_count() or 1

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Print what the user can mend as one message, and exit with status 1."""
    try:
        yield
    except (InputError, OSError, MemoryError) as error:
        cause = "Out of memory. " if isinstance(error, MemoryError) else ""
        typer.echo(f"Error: {cause}{error}", err=True)
        raise typer.Exit(1) from error


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"shda {version('shda')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool,
        Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Semi-supervised heterogeneous domain adaptation."""


def _text(metavar: str, help: str, *names: str) -> typer.models.OptionInfo:
    return Option(*names, metavar=metavar, help=help, show_default=False)


File = Annotated[Path, Argument(metavar="FILE", help="A table, a matrix, or a folder of images.")]
Output = Annotated[Path, _text("OUT.csv", "The .csv, .tsv or .xlsx to write.", "--output", "-o")]
LabelColumn = Annotated[
    str | None, _text("NAME", "The column or variable with the labels; -1 is the last column.")
]
Unlabelled = Annotated[
    list[str] | None,
    _text("TEXT", "A label that counts as empty, such as NA. Repeatable. '' says that none does."),
]
FormatName = Annotated[str | None, _text("NAME", f"One of {FORMAT_NAMES}.")]
Delimiter = Annotated[str | None, _text("MARK", "The character between cells.")]
DecimalMark = Annotated[str | None, _text("MARK", "The decimal mark: . or ,")]
Encoding = Annotated[str | None, _text("NAME", "A code page other than Windows-1252.")]
Sheet = Annotated[str | None, _text("NAME", "The sheet of a workbook.")]
Features = Annotated[str | None, _text("NAME", "The variable with the features.")]
Cell = Annotated[int | None, _text("N", "The entry of a MATLAB cell array, from 0.")]


def _print(text: str) -> None:
    """Labels may have letters that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    typer.echo(text.encode(encoding, "backslashreplace").decode(encoding))


@app.command(no_args_is_help=True)
def label(
    file: File,
    output: Output,
    label_column: LabelColumn = None,
    id_column: Annotated[
        list[str] | None, _text("NAME", "A column to keep, but not as a feature. Repeatable.")
    ] = None,
    method: Annotated[
        str | None, _text("NAME", "One method alone: a built-in one, or package.module:Class.")
    ] = None,
    text_model: Annotated[
        str | None, _text("NAME", "A sentence-transformers model, for free text.")
    ] = None,
    backbone: Annotated[str | None, _text("NAME", "A timm model, for images.")] = None,
    save: Annotated[Path | None, _text("MODEL", "Keep the model, for shda predict.")] = None,
    source: Annotated[
        Path | None, _text("FILE", "A fully labelled source domain, for a method that uses one.")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The random seed.")] = 0,
    suggest: Annotated[
        int, Option(min=0, max=1000, metavar="N", help="How many rows to suggest labelling next.")
    ] = 10,
    unlabelled: Unlabelled = None,
    merge_similar: Annotated[
        bool | None,
        _text("", "Whether Cat and cat are one class.", "--merge-similar/--keep-similar"),
    ] = None,
    format: FormatName = None,
    delimiter: Delimiter = None,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    features: Features = None,
    cell: Cell = None,
    source_label_column: Annotated[str | None, _text("NAME", "The source's labels.")] = None,
    source_id_column: Annotated[list[str] | None, _text("NAME", "A source identifier.")] = None,
    source_features: Annotated[str | None, _text("NAME", "The source's features.")] = None,
    source_cell: Annotated[int | None, _text("N", "The source's cell entry.")] = None,
    source_format: Annotated[str | None, _text("NAME", "The source's format.")] = None,
) -> None:
    """Fill in the empty labels of FILE.

    Writes the same table with the labels, a confidence, and marks on the predicted rows and on
    those to review. Prints a cross-validated accuracy. Edit the output, and run this on it again.
    """
    from shda.data.formats.contents import Options
    from shda.labelling.command import Request, label_file
    from shda.labelling.report import report

    # The libraries' many objects live until the end, so spare the collector from visiting them.
    gc.freeze()
    both = Options(encoding=encoding, unlabelled=unlabelled or (), merge_similar=merge_similar)
    request = Request(
        file=file,
        output=output,
        options=replace(
            both,
            labels=label_column,
            id_columns=id_column or (),
            format=format,
            delimiter=delimiter,
            decimal=decimal,
            sheet=sheet,
            features=features,
            cell=cell,
        ),
        save=save,
        method=method,
        text_model=text_model,
        backbone=backbone,
        source=source,
        source_options=replace(
            both,
            labels=source_label_column,
            id_columns=source_id_column or (),
            format=source_format,
            features=source_features,
            cell=source_cell,
        ),
        seed=seed,
        n_suggestions=suggest,
    )
    with plain_errors():
        _print(report(label_file(request)))


@app.command(no_args_is_help=True)
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from shda label --save.")],
    file: File,
    output: Output,
    label_column: LabelColumn = None,
    unlabelled: Unlabelled = None,
    format: FormatName = None,
    delimiter: Delimiter = None,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    features: Features = None,
    cell: Cell = None,
) -> None:
    """Label the rows of FILE with a saved model. Labels that FILE has are kept."""
    from shda.data.formats.contents import Options
    from shda.labelling.command import Request, predict_file
    from shda.labelling.report import predict_report

    options = Options(
        labels=label_column,
        unlabelled=unlabelled or (),
        format=format,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        features=features,
        cell=cell,
    )
    with plain_errors():
        request = Request(file=file, output=output, options=options)
        _print(predict_report(predict_file(request, model)))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow in this folder. All arguments go to Snakemake.

    Without --configfile this is the demo. Targets go first: shda run fig16 --cores 8 --configfile
    config/paper.yaml. Paths under config/ and profiles/ that are not here mean the package's own.
    """
    os.execv(sys.executable, _snakemake(context.args))


def _snakemake(given: list[str]) -> list[str]:
    arguments = []
    for argument in given:
        option, equals, value = argument.rpartition("=")
        arguments.append(option + equals + here_or_bundled(value))
    if not any(a.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for a in arguments):
        arguments += ["--cores", "all"]
    snakefile = f"--snakefile={workflow_root() / 'Snakefile'}"
    return [sys.executable, "-m", "snakemake", snakefile, *arguments]


def _plan(configfile: str, changes: list[str] | None = None) -> "Plan":
    from shda.planning.config import read_config
    from shda.planning.plan import Plan

    return Plan(read_config(Path(here_or_bundled(configfile)), changes or []))


Changes = Annotated[list[str] | None, _text("KEY=VALUE", "A change to the config.", "--config")]


@app.command()
def status(
    config: Annotated[str, Argument(metavar="[CONFIG]")] = "config/config.yaml",
    configfile: Annotated[str | None, _text("CONFIG", "The same, as Snakemake spells it.")] = None,
    changes: Changes = None,
    cores: Annotated[int, Option(min=1, metavar="N", help="For the estimate.")] = CORES,
) -> None:
    """Count a config's runs, done and left, estimate the time to go, and list its data files."""
    from shda.planning.upkeep import status_report

    with plain_errors():
        typer.echo(status_report(_plan(configfile or config, changes), cores))


@app.command(no_args_is_help=True)
def export(
    config: Annotated[str, Argument(metavar="CONFIG")],
    output: Annotated[Path, _text("DIR", "The folder to write.", "--output", "-o")],
    changes: Changes = None,
) -> None:
    """Write a config's tasks and splits for a method in another language, without test labels."""
    import subprocess

    from shda.jobs.export import export

    with plain_errors():
        plan = _plan(config, changes)
        settings = ["--config", *changes] if changes else []
        prepare = _snakemake(["prepare", "--quiet", "--configfile", config, *settings])
        if status := subprocess.call(prepare):
            raise typer.Exit(status)
        typer.echo(f"Wrote {export(plan, output):,} tasks, listed in {output / 'tasks.csv'}.")


@app.command(no_args_is_help=True)
def prune(
    configs: Annotated[list[str], Argument(metavar="CONFIG...", help="The configs to keep.")],
    delete: Annotated[bool, Option("--delete", help="Delete the files that are listed.")] = False,
) -> None:
    """List the files in results/cache that neither the configs nor any results were made from."""
    from shda.planning import upkeep

    with plain_errors():
        files = upkeep.unused_files([_plan(config) for config in configs])
        total = f"{len(files):,} unused files, {sum(f.stat().st_size for f in files) / 1e6:.1f} MB"
        for file in files:
            typer.echo(file)
        if delete:
            upkeep.delete(files)
    typer.echo(f"Deleted {total}." if delete else f"{total}. Add --delete to delete them.")
