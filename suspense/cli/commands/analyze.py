"""`suspense analyze`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import (
    AsJson,
    ChapterPattern,
    FromStates,
    Genre,
    NormsFile,
    Smoothing,
    StateColumns,
    StoryFile,
    analysis_of,
    check_norms,
    table_options,
    takes_settings,
)

if TYPE_CHECKING:
    from suspense.settings import Settings


@takes_settings
def command(
    file: StoryFile,
    settings: "Settings",
    as_json: AsJson = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a table with a row for each scene.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Save the analysis, to open without the model."),
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a report, which holds the whole text."),
    ] = None,
    share: Annotated[
        bool, typer.Option("--share", help="Keep only short quotations in the --html report.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the main figure as PNG, SVG or PDF.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="List every chapter, finding and note.")
    ] = False,
    genre: Genre = None,
    norms: NormsFile = None,
    chapter_pattern: ChapterPattern = None,
    from_states: FromStates = False,
    state_columns: StateColumns = None,
    smoothing: Smoothing = None,
) -> None:
    """Measure a story's suspense, twists, predictability and shape."""
    import suspense
    from suspense.manuscript.findings import assess
    from suspense.output import check_outputs
    from suspense.report.extras import show_extras
    from suspense.report.figures import check_figure_path
    from suspense.report.terminal import show_findings

    if share and not html:
        raise suspense.InputError("--share shortens the report alone. Name one with --html.")
    check_figure_path(plot)
    check_outputs([csv, save, html, plot], [file, norms])
    if table := table_options(from_states, state_columns, smoothing, settings):
        # Here, since its optimiser takes half a second to import.
        from suspense.from_states import analyze_states

        analysis = analyze_states(file, **table)
    else:
        check_norms(file, settings, norms, genre)
        analysis = analysis_of(file, settings, chapter_pattern)
    findings = assess(analysis, genre=genre, norms=norms)
    if save:
        analysis.save(save)
    if csv:
        analysis.to_csv(csv)
    if html:
        suspense.save_html(findings, html, share=share)
    if plot:
        suspense.save_plot(findings, plot)
    if as_json:
        print(findings.to_json())
    else:
        show_findings(findings, full=full)
        show_extras(analysis, full=full)
