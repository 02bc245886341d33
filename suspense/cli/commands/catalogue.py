"""`suspense catalogue`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from suspense.cli.options import AsJson, OntologyFile, StoryKind, run_inputs

group = typer.Typer(
    help="Make a catalogue of stories and their elements, for `suspense recommend`.",
    no_args_is_help=True,
)
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE.json", help="Where to save the catalogue.")
]
Source = Annotated[Path, typer.Argument(help="A catalogue, or a run's folder.")]


@group.command()
def build(
    run: Annotated[Path, typer.Argument(help="A folder that `suspense batch` wrote.")],
    output: Output,
    ontology: OntologyFile = None,
    kind: StoryKind = None,
) -> None:
    """Tag the stories of a run. The catalogue holds titles and figures, and no text."""
    from suspense.effects.building import build_catalogue
    from suspense.output import check_outputs
    from suspense.report.console import progress_bar
    from suspense.report.effects import show_catalogue

    check_outputs([output], run_inputs([run], ontology))
    with progress_bar("Finding elements") as progress:
        catalogue = build_catalogue(run, ontology=ontology, kind=kind, progress=progress)
    catalogue.save(output)
    show_catalogue(catalogue)


@group.command("import")
def import_tags(
    table: Annotated[Path, typer.Argument(help="Titles and tags: CSV, JSON Lines or Parquet.")],
    output: Output,
    title_column: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    tags_column: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    spoiler: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="A tag that gives a plot away.")
    ] = None,
) -> None:
    """Use your own tags, of any taxonomy: several to a cell, one to a row, or a column each."""
    from suspense.effects.importing import import_catalogue
    from suspense.output import check_outputs
    from suspense.report.effects import show_catalogue

    check_outputs([output], [table])
    catalogue = import_catalogue(
        table,
        title_column=title_column,
        tags_column=tags_column,
        id_column=id_column,
        spoilers=spoiler or (),
    )
    catalogue.save(output)
    show_catalogue(catalogue)


@group.command()
def show(catalogue: Source, as_json: AsJson = False) -> None:
    """List a catalogue's elements, with how many stories have each."""
    from suspense.effects.recommendation import open_catalogue
    from suspense.report.effects import show_catalogue

    opened = open_catalogue(catalogue)
    if as_json:
        print(json.dumps(opened.describe()))
    else:
        show_catalogue(opened, elements=True)


@group.command()
def evaluate(
    catalogue: Source,
    ratings: Annotated[
        Path,
        typer.Argument(help="A table with columns userId, movieId (or id) and rating, 0 to 5."),
    ],
    users: Annotated[
        str, typer.Option(metavar="tuning|reporting|all", help="Which half of the users.")
    ] = "reporting",
    queries: Annotated[int, typer.Option(help="How many of each kind for each user.")] = 20,
    seed: Annotated[int, typer.Option(help="Another seed draws other queries.")] = 0,
    embedder: Annotated[
        str | None,
        typer.Option(metavar="FILE|MODEL", help="Word vectors or a model, for the plot baseline."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check recommendations against people's ratings, beside baselines."""
    from suspense.effects.evaluation import evaluate_recommendations
    from suspense.report.console import progress_bar
    from suspense.report.recommendations import show_evaluation

    with progress_bar("Evaluating") as progress:
        evaluation = evaluate_recommendations(
            catalogue,
            ratings,
            users=users,
            queries=queries,
            seed=seed,
            embedder=embedder,
            progress=progress,
        )
    if as_json:
        print(json.dumps(evaluation.to_dict(), allow_nan=False))
    else:
        show_evaluation(evaluation)
