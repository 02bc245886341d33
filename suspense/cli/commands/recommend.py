"""`suspense recommend`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import AsJson, takes_settings

if TYPE_CHECKING:
    from suspense.settings import Settings

Names = list[str] | None


@takes_settings
def command(
    catalogue: Annotated[
        Path, typer.Argument(help="A file that `suspense catalogue` wrote, or a run's folder.")
    ],
    settings: "Settings",
    like: Annotated[
        Names,
        typer.Option(metavar="STORY", help="A title, an id or a manuscript. Repeat for more."),
    ] = None,
    dislike: Annotated[Names, typer.Option(metavar="STORY", help="The same, to avoid.")] = None,
    top: Annotated[
        int | None, typer.Option(help="How many to list.  [default: 10, or every candidate]")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="profile|paper", help="Whole profiles, or the published score.")
    ] = "profile",
    require: Annotated[
        Names, typer.Option(metavar="ELEMENT", help="List only stories that have this.")
    ] = None,
    exclude: Annotated[
        Names, typer.Option(metavar="ELEMENT", help="List no story that has this.")
    ] = None,
    candidates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Rank only these ids or titles: a table, or one a line."),
    ] = None,
    blend: Annotated[
        str | None,
        typer.Option(metavar="COLUMN|TABLE", help="Mix in another score, such as popularity."),
    ] = None,
    score_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="In the table to blend.  [default: score]")
    ] = None,
    weight: Annotated[
        float | None, typer.Option(help="The other score's share, from 0 to 1.  [default: 0.5]")
    ] = None,
    spoilers: Annotated[
        bool, typer.Option("--spoilers", help="Name twists and endings in explanations too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find stories that do to a reader what some others did, whatever they are about."""
    from suspense.effects.recommendation import recommend
    from suspense.report.console import progress_bar
    from suspense.report.recommendations import show_recommendations

    with progress_bar("Reading") as progress:
        found = recommend(
            catalogue,
            like or (),
            dislike or (),
            method=method,
            top=top,
            require=require or (),
            exclude=exclude or (),
            candidates=candidates,
            blend=blend,
            score_column=score_column,
            weight=weight,
            spoilers=spoilers,
            settings=settings,
            progress=progress,
        )
    if as_json:
        print(json.dumps(found.to_dict(), allow_nan=False))
    else:
        show_recommendations(found)
