"""`suspense regress`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from suspense.cli.options import AsJson, KeepNoise, MetadataFile, RunFolders, run_inputs


def _columns(flag: str, meaning: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{meaning} Repeatable.")


def command(
    runs: RunFolders,
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="The number to explain.")],
    log1p: Annotated[
        bool, typer.Option("--log1p", help="The outcome is a count: explain log(1 + it).")
    ] = False,
    suspense: Annotated[
        bool, typer.Option("--suspense", help="Add suspense and the other information measures.")
    ] = False,
    dynamics: Annotated[
        bool, typer.Option("--dynamics", help="Add the dynamics of distance and volume.")
    ] = False,
    measures: Annotated[
        list[str] | None,
        _columns("--measure", "Use this in place of speed, volume and circuitousness.", "NAME"),
    ] = None,
    covariates: Annotated[list[str] | None, _columns("--covariate", "A numeric control.")] = None,
    counts: Annotated[
        list[str] | None, _columns("--count", "A control taken as log(1 + it).")
    ] = None,
    fixed_effects: Annotated[
        list[str] | None, _columns("--fixed-effect", "A category, such as genre or year.")
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Stories that share this are not independent."),
    ] = None,
    topics: Annotated[
        int | None,
        typer.Option(help="LDA topics to control for.  [default: 100, or a fifth of the stories]"),
    ] = None,
    keep_noise: KeepNoise = False,
    metadata: MetadataFile = None,
    as_json: AsJson = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each coefficient.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plot the coefficients: PNG, SVG or PDF.")
    ] = None,
    resamples: Annotated[int, typer.Option(help="For the lasso's intervals.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="For topics, folds and the bootstrap.")] = 0,
) -> None:
    """Test which measures go with ratings, sales or citations, across a batch."""
    from suspense.output import check_outputs, write_csv
    from suspense.report.console import progress_bar
    from suspense.report.figures import check_figure_path
    from suspense.report.regression import plot_coefficients, show_regression
    from suspense.studies.regress import regress

    check_outputs([csv, plot], run_inputs(runs, metadata))
    check_figure_path(plot)
    with progress_bar("Fitting") as progress:
        regression = regress(
            runs,
            outcome,
            suspense=suspense,
            dynamics=dynamics,
            measures=measures or (),
            covariates=covariates or (),
            counts=counts or (),
            fixed_effects=fixed_effects or (),
            cluster=cluster,
            topics=topics,
            log1p=log1p,
            keep_noise=keep_noise,
            metadata=metadata,
            resamples=resamples,
            seed=seed,
            progress=progress,
        )
    if csv:
        write_csv(csv, regression.coefficients.reset_index())
    if plot:
        plot_coefficients(regression, plot)
    if as_json:
        print(json.dumps(regression.to_dict(), allow_nan=False))
    else:
        show_regression(regression)
