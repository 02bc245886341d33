"""`suspense compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from suspense.cli.options import AsJson, KeepNoise, MetadataFile, RunFolders, run_inputs

GATE_FAILED = 4


def command(
    runs: RunFolders,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="The column that makes the groups; repeat it to cross several.  "
            "[default: system, or each of several runs]",
        ),
    ] = None,
    pair: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="Pair tests on this, and cluster intervals by it.  [default: prompt_id or prompt]",
        ),
    ] = None,
    unpaired: Annotated[bool, typer.Option("--unpaired", help="Ignore the prompts.")] = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="GROUP", help="The group to test the others against.")
    ] = None,
    sort: Annotated[str, typer.Option(metavar="MEASURE", help="The ranking measure.")] = "suspense",
    lowest_first: Annotated[bool, typer.Option("--lowest-first", help="Rank upwards.")] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Rank and gate on figures not adjusted for length.")
    ] = False,
    min_stories: Annotated[int, typer.Option(help="The fewest usable stories for a rank.")] = 5,
    keep_noise: KeepNoise = False,
    metadata: MetadataFile = None,
    fail_if: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help=f"Exit with status {GATE_FAILED} if a group's difference from the baseline meets "
            'this, or cannot be tested. "suspense < 0": its whole interval is below 0. '
            '"suspense.low < -0.05": its lower end is. "NAME: ..." tests one group. Repeatable.',
        ),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Print every table.")] = False,
    as_json: AsJson = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each group.")
    ] = None,
    tests_csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each test.")
    ] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every table as Markdown.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report with charts.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the bootstrap.")] = 0,
) -> None:
    """Rank the systems, shows or genres in a batch, allowing for prompts and length."""
    from suspense.errors import InputError
    from suspense.output import check_outputs, write_csv, write_text
    from suspense.report.leaderboard import comparison_markdown, comparison_page, show_comparison
    from suspense.report.sheets import one_line
    from suspense.studies.compare import Condition, compare

    if pair and unpaired:
        raise InputError("Give --pair or --unpaired, not both.")
    check_outputs([csv, tests_csv, markdown, html], run_inputs(runs, metadata))
    conditions = [Condition.parse(text) for text in fail_if or ()]
    comparison = compare(
        runs,
        by or (),
        pair=pair or not unpaired,
        baseline=baseline,
        sort=sort,
        adjusted=not raw,
        lowest_first=lowest_first,
        min_stories=min_stories,
        keep_noise=keep_noise,
        metadata=metadata,
        seed=seed,
    )
    failures = [line for condition in conditions for line in condition.failures(comparison)]
    if csv:
        comparison.to_csv(csv)
    if tests_csv:
        write_csv(tests_csv, comparison.differences)
    for path, render in ((markdown, comparison_markdown), (html, comparison_page)):
        if path:
            write_text(path, render(comparison))
    if as_json:
        print(json.dumps(comparison.to_dict(), allow_nan=False))
    else:
        show_comparison(comparison, full)
    for failure in failures:
        print(f"Failed on {one_line(failure)}", file=sys.stderr)
    if failures:
        raise typer.Exit(GATE_FAILED)
    if conditions:
        print("Passed: no group meets a --fail-if condition.", file=sys.stderr)
