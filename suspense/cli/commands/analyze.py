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
    from suspense.from_states import analyze_states
    from suspense.manuscript.findings import assess
    from suspense.output import check_outputs
    from suspense.report.terminal import show_findings

    check_outputs([csv, save], [file, norms])
    if table := table_options(from_states, state_columns, smoothing, settings):
        analysis = analyze_states(file, **table)
    else:
        check_norms(file, settings, norms, genre)
        analysis = analysis_of(file, settings, chapter_pattern)
    findings = assess(analysis, genre=genre, norms=norms)
    if save:
        analysis.save(save)
    if csv:
        analysis.to_csv(csv)
    if as_json:
        print(findings.to_json())
    else:
        show_findings(findings, full=full)
