"""`suspense fit`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from suspense.cli.options import AsJson, Device, Precision


def command(
    passages: Annotated[Path, typer.Argument(help="Labelled passages, as JSON Lines.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to save the reader.")
    ],
    model: Annotated[
        str,
        typer.Option(metavar="NAME|DIR", help="A causal language model, on the hub or on disk."),
    ] = "HuggingFaceTB/SmolLM2-135M",
    revision: Annotated[str | None, typer.Option(help="The model's revision on the hub.")] = None,
    states: Annotated[
        str | None,
        typer.Option(metavar="SPACE", help="plot, emotion or a TOML file.  [default: as labelled]"),
    ] = None,
    layer: Annotated[
        int | None, typer.Option(help="The layer to read.  [default: the best on held-out authors]")
    ] = None,
    novels: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Whole books, for the prior and to calibrate forecasts."),
    ] = None,
    members: Annotated[int, typer.Option(min=1, help="How many fits to average.")] = 1,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over a reader that is in the folder.")
    ] = False,
    device: Device = None,
    precision: Precision = None,
    as_json: AsJson = False,
) -> None:
    """Fit a reader for any language model and state space, to use with --reader."""
    from suspense import Story, fit
    from suspense.reading.heads import check_folder
    from suspense.report.console import staged_progress
    from suspense.report.fit import show_fit
    from suspense.story import story_files

    check_folder(output, replace)
    books = [Story.from_file(file) for file in story_files(novels)] if novels else []
    with staged_progress() as progress:
        heads = fit(
            passages,
            model=model,
            revision=revision,
            states=states,
            layer=layer,
            novels=books,
            members=members,
            device=device,
            precision=precision,
            progress=progress,
        )
    heads.save(output, replace=replace)
    if as_json:
        print(json.dumps({"layer": heads.layer, **heads.scores}))
    else:
        show_fit(heads, str(output))
