"""`suspense norms`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import AsJson, takes_settings

if TYPE_CHECKING:
    from suspense.settings import Settings

group = typer.Typer(help="Show the books that percentiles come from, or make norms from your own.")


@group.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@group.command()
def show(
    file: Annotated[
        Path | None, typer.Argument(help="A file of norms.  [default: the shipped ones]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Describe norms: their books, their genres and what is usual in them."""
    from suspense.norms import Norms, shipped_norms
    from suspense.report.norms import show_norms

    norms = Norms.load(file) if file else shipped_norms()["plot"]
    if as_json:
        print(json.dumps(norms.to_dict()))
    else:
        show_norms(norms)


@group.command()
@takes_settings
def build(
    books: Annotated[
        list[Path],
        typer.Argument(help="Books, folders of books, or a table with columns `file` and `genre`."),
    ],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE.json", help="Where to save the norms.")
    ],
    settings: "Settings",
    name: Annotated[str, typer.Option(help="What reports call the books.")] = "books of your own",
) -> None:
    """Make norms from your own books, for --norms. They hold titles and figures, and no text."""
    from suspense.manuscript.reference import build_norms, load_shelf, read_shelf
    from suspense.output import check_outputs
    from suspense.report.console import progress_bar
    from suspense.report.norms import show_norms

    shelf = read_shelf(books)
    check_outputs([out], [*filter(Path.is_file, books), *(file for file, _, _ in shelf)])
    stories, genres = load_shelf(shelf)
    with progress_bar(f"Reading {len(stories):,} books") as progress:
        norms = build_norms(stories, settings, genres=genres, name=name, progress=progress)
    norms.save(out)
    show_norms(norms)
