"""`suspense batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from suspense.cli.options import (
    ChapterPattern,
    FromStates,
    Smoothing,
    StateColumns,
    table_options,
    takes_settings,
)
from suspense.errors import InputError

if TYPE_CHECKING:
    from suspense.settings import Settings

SOME_FAILED = 3


@takes_settings
def command(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Folders, globs, manuscripts, or tables (JSON Lines, CSV, Parquet; - for a pipe).",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the run's tables.")
    ],
    settings: "Settings",
    text_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Holds each story.  [default: text]")
    ] = None,
    id_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Names each story.  [default: id, or the row's number]"),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Send the stories' text to this Dask cluster."),
    ] = None,
    chapter_pattern: ChapterPattern = None,
    from_states: FromStates = False,
    state_columns: StateColumns = None,
    smoothing: Smoothing = None,
) -> None:
    """Score many stories into Parquet tables. The same command resumes a run that was stopped.

    The exit status is 3 if any story failed.
    """
    from suspense.report.batch import show_run
    from suspense.report.console import progress_bar
    from suspense.studies.batch import batch
    from suspense.studies.state_batch import batch_states

    table = table_options(from_states, state_columns, smoothing, settings)
    text: dict[str, Any] = {
        "text_column": text_column,
        "id_column": id_column,
        "chapter_pattern": chapter_pattern,
        "scheduler": scheduler,
    }
    if table and (given := [name for name, value in text.items() if value is not None]):
        raise InputError(f"--{given[0].replace('_', '-')} is for text. Leave out --from-states.")
    with progress_bar("Scoring stories") as progress:
        if table:
            run = batch_states(inputs, output, progress=progress, **table)
        else:
            run = batch(inputs, output, settings, progress=progress, **text)
    show_run(run)
    if run.failed:
        raise typer.Exit(SOME_FAILED)
