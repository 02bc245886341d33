"""`suspense diff`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import AsJson, ChapterPattern, Genre, NormsFile, takes_settings

if TYPE_CHECKING:
    from suspense.settings import Settings


@takes_settings
def command(
    old: Annotated[Path, typer.Argument(help="The earlier draft, or its saved analysis.")],
    new: Annotated[Path, typer.Argument(help="The later draft, or its saved analysis.")],
    settings: "Settings",
    as_json: AsJson = False,
    genre: Genre = None,
    norms: NormsFile = None,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """Line up two drafts' chapters, and show what rose and fell."""
    from suspense import Analysis, Story
    from suspense.manuscript.redraft import diff
    from suspense.report.console import progress_bar
    from suspense.report.diff import show_diff

    first, second = (
        Analysis.load(file)
        if file.suffix.lower() == ".json"
        else Story.from_file(file, chapter_pattern=chapter_pattern)
        for file in (old, new)
    )
    with progress_bar("Reading the drafts") as progress:
        redraft = diff(first, second, settings, genre=genre, norms=norms, progress=progress)
    if as_json:
        print(json.dumps(redraft.to_dict(), allow_nan=False))
    else:
        show_diff(redraft)
