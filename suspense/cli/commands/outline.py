"""`suspense outline`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[
        Path,
        typer.Argument(help="A manuscript, a folder of chapter files, or - for standard input."),
    ],
    chapter_pattern: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX", help="Lines that start with this head chapters, in place of detection."
        ),
    ] = None,
    scene_words: Annotated[int, typer.Option(help="The usual length of a scene, in words.")] = 120,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what will be read and what is left out. Needs no model."""
    from suspense.report.outline import show_outline
    from suspense.story import Story

    outline = Story.from_file(file, chapter_pattern=chapter_pattern).recut(scene_words).outline()
    if as_json:
        print(json.dumps(outline, ensure_ascii=False, indent=1))
    else:
        show_outline(outline)
