"""`suspense cuts`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import AsJson, ChapterPattern, Genre, NormsFile, takes_settings

if TYPE_CHECKING:
    from suspense.settings import Settings


@takes_settings
def command(
    file: Annotated[
        Path,
        typer.Argument(help="A manuscript, a folder of chapter files, or - for standard input."),
    ],
    settings: "Settings",
    episodes: Annotated[int | None, typer.Option(help="How many episodes to make.")] = None,
    words: Annotated[int | None, typer.Option(help="Or, about how long each should be.")] = None,
    min_words: Annotated[
        int | None, typer.Option(help="The shortest episode.  [default: 25% under the mean]")
    ] = None,
    max_words: Annotated[
        int | None, typer.Option(help="The longest episode.  [default: 25% over the mean]")
    ] = None,
    as_json: AsJson = False,
    genre: Genre = None,
    norms: NormsFile = None,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """Find the paragraph breaks that end a serial's episodes on the strongest cliffhangers."""
    from suspense import InputError, Story, find_cuts
    from suspense.report.console import progress_bar
    from suspense.report.cuts import show_cuts

    if file.suffix.lower() == ".json":
        raise InputError(f"{file.name} is a saved analysis. Cuts need the manuscript itself.")
    story = Story.from_file(file, chapter_pattern=chapter_pattern)
    with progress_bar(f"Reading {story.words:,} words") as progress:
        cuts = find_cuts(
            story,
            settings,
            episodes=episodes,
            words=words,
            min_words=min_words,
            max_words=max_words,
            genre=genre,
            norms=norms,
            progress=progress,
        )
    if as_json:
        print(json.dumps(cuts.to_dict(), allow_nan=False))
    else:
        show_cuts(cuts)
