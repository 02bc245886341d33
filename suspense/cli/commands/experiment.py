"""`suspense experiment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from suspense.cli.options import AsJson, ChapterPattern, takes_settings
from suspense.errors import InputError

if TYPE_CHECKING:
    from suspense.settings import Settings
    from suspense.studies.experiments import Experiment

NOT_REPRODUCED = 3

group = typer.Typer(
    help="Test a hypothesis: an effect, its interval, a figure, a manifest and the methods.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

OneStory = Annotated[
    Path, typer.Argument(help="A manuscript, a folder of chapter files, or a saved analysis.")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="DIR", help="Save the tables, figure, methods and manifest here."
    ),
]
Measure = Annotated[str, typer.Option(metavar="NAME", help="Any column of the analysis.")]
Seed = Annotated[int, typer.Option(help="Of everything random.")]


@group.command("endings")
@takes_settings
def endings(
    books: Annotated[
        list[Path],
        typer.Argument(help="Manuscripts, saved analyses, folders of either, or a batch run."),
    ],
    settings: "Settings",
    output: Output = None,
    as_json: AsJson = False,
    about: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="A row for each book, named in its column `file`."),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Also test each group, such as a genre.")
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Books that share this, such as an author, are alike."),
    ] = None,
    measure: Measure = "suspense",
    other_sizes: Annotated[
        str, typer.Option(metavar="N,N|none", help="Read again in scenes of these many words.")
    ] = "80,180",
    seed: Seed = 0,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """Are chapter endings more suspenseful than other paragraph endings?"""
    arguments: dict[str, Any] = locals() | {"other_sizes": _sizes(other_sizes)}
    _run("endings", **arguments)


@group.command("ablate")
@takes_settings
def ablate(
    story: OneStory,
    settings: "Settings",
    output: Output = None,
    as_json: AsJson = False,
    passage: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The words to take out.")
    ] = None,
    scenes: Annotated[
        str | None, typer.Option(metavar="N[-M]", help="Or whole scenes, counted from 1.")
    ] = None,
    replacement: Annotated[str, typer.Option(metavar="TEXT", help="What to put there.")] = "",
    twist: Annotated[
        str | None,
        typer.Option(metavar="TEXT|N", help="The later scene to watch.  [default: the top twist]"),
    ] = None,
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to watch there.  [default: reversal]")
    ] = None,
    horizon: Annotated[int, typer.Option(help="How many of the next scenes to average.")] = 5,
    placebos: Annotated[int, typer.Option(help="How many other passages to try removing.")] = 19,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """Remove or replace a passage, and measure the change downstream."""
    _run("ablate", **locals())


@group.command("shuffle")
@takes_settings
def shuffle(
    story: OneStory,
    settings: "Settings",
    output: Output = None,
    as_json: AsJson = False,
    shuffles: Annotated[int, typer.Option(help="The model reads each one in full.")] = 19,
    seed: Seed = 0,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """Set every measure against the same scenes in random orders."""
    _run("shuffle", **locals())


@group.command("ratings")
@takes_settings
def ratings(
    table: Annotated[
        Path, typer.Argument(help="A `rating` for each `text`, or for each `scene` or `chapter`.")
    ],
    settings: "Settings",
    output: Output = None,
    as_json: AsJson = False,
    story: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The manuscript or analysis whose scenes were rated."),
    ] = None,
    measure: Measure = "suspense",
    rating_columns: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Averaged.  [default: rating]")
    ] = None,
    numbered_from: Annotated[
        int | None, typer.Option(metavar="0|1", help="The number of the first scene or chapter.")
    ] = None,
    block: Annotated[
        int | None, typer.Option(help="The bootstrap's block length.  [default: from the data]")
    ] = None,
    seed: Seed = 0,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """How well does a measure agree with your own readers' ratings?"""
    _run("ratings", **locals())


@group.command("replay")
@takes_settings
def replay(
    manifest: Annotated[Path, typer.Argument(help="A manifest.json, or its folder.")],
    settings: "Settings",
    output: Output = None,
    as_json: AsJson = False,
    inputs: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A file or folder where inputs are now. May repeat."),
    ] = None,
) -> None:
    """Run an experiment again. The exit status is 3 if its results are not the recorded ones."""
    from suspense.report.experiments import show_replay

    if output and output.resolve() in (manifest.resolve(), manifest.resolve().parent):
        raise InputError(f"{output} holds the manifest, which would be overwritten. Name another.")
    found = _call("replay", output, manifest=manifest, settings=settings, inputs=inputs or ())
    _report(found.experiment, output, as_json)
    show_replay(found)
    if not found.reproduced:
        raise typer.Exit(NOT_REPRODUCED)


def _sizes(given: str) -> list[int]:
    sizes = [] if given.lower() == "none" else given.replace(",", " ").split()
    if not all(size.isdecimal() for size in sizes):
        raise InputError(f"--other-sizes is {given!r}. Give numbers, as in 80,180, or none.")
    return [int(size) for size in sizes]


def _run(name: str, output: Path | None, as_json: bool, **arguments: Any) -> None:
    _report(_call(name, output, **arguments), output, as_json)


def _call(name: str, output: Path | None, **arguments: Any) -> Any:
    from suspense.report.console import progress_bar
    from suspense.report.experiments import check_folder
    from suspense.studies import experiments

    if output:
        check_folder(output)
    with progress_bar("Reading") as progress:
        return getattr(experiments, name)(**arguments, progress=progress)


def _report(experiment: "Experiment", output: Path | None, as_json: bool) -> None:
    from suspense.report.console import printable
    from suspense.report.experiments import experiment_json, save_experiment, show_experiment

    if output:
        save_experiment(experiment, output)
    if as_json:
        print(experiment_json(experiment))
        return
    show_experiment(experiment)
    files = "the tables, figure, methods and manifest"
    print(printable(f"\nSaved {files} in {output}." if output else f"\nTo save {files}: -o DIR."))
