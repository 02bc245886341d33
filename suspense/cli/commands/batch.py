"""`suspense batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import ChapterPattern, takes_settings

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
) -> None:
    """Score many stories into Parquet tables. The same command resumes a run that was stopped.

    The exit status is 3 if any story failed.
    """
    from suspense.report.batch import show_run
    from suspense.report.console import progress_bar
    from suspense.studies.batch import batch

    with progress_bar("Scoring stories") as progress:
        run = batch(
            inputs,
            output,
            settings,
            text_column=text_column,
            id_column=id_column,
            chapter_pattern=chapter_pattern,
            scheduler=scheduler,
            progress=progress,
        )
    show_run(run)
    if run.failed:
        raise typer.Exit(SOME_FAILED)
