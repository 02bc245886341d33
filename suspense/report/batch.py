"""What a batch says when it ends."""

from __future__ import annotations

from suspense.report.console import printable
from suspense.studies.batch import Run
from suspense.studies.batch.rows import FLAGS

_FAILURES_SHOWN = 5


def show_run(run: Run) -> None:
    """The last line counts the stories that were scored and those that failed."""
    stories = run.table("stories", ["id", "error", *FLAGS])
    failures = stories.dropna(subset="error").head(_FAILURES_SHOWN)
    lines = [f"Failed: {row.id}: {row.error}" for row in failures.itertuples()]
    if run.failed > len(failures):
        lines.append("The other reasons are in the `error` column of stories.parquet.")
    lines += [f"The column {old} is carried as {new}." for old, new in run.renamed.items()]
    if flagged := [f"{count:,} {flag}" for flag in FLAGS if (count := stories[flag].sum())]:
        lines.append(f"Flagged: {', '.join(flagged)}.")
    if run.absent:
        lines.append(
            f"Left out of the tables, as this input lacks them: {run.absent:,} scored earlier. "
            "Name both inputs to have them back without scoring them again."
        )
    lines.append(f"{run.scored:,} scored, {run.failed:,} failed. The tables are in {run.folder}.")
    for line in lines:
        print(printable(" ".join(line.splitlines())))
