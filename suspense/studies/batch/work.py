"""`batch`: a run from the stories that a user names, scored here or on a cluster."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from suspense.output import StrPath, check_outputs
from suspense.settings import Settings
from suspense.story import Story
from suspense.studies.batch.entries import Entry, Source
from suspense.studies.batch.job import Job, in_parts
from suspense.studies.batch.run import Run
from suspense.studies.batch.store import Part
from suspense.studies.batch.writer import TABLE_FILES, BatchProgress, write_parts

_MOST_CORES = 12  # that one process keeps busy


def batch(
    stories: Any,
    folder: StrPath,
    settings: Settings | None = None,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    chapter_pattern: str | None = None,
    scheduler: Any = None,
    progress: BatchProgress | None = None,
    **options: Any,
) -> Run:
    """Score many stories into `folder`, or resume doing so. `options` are fields of `Settings`.

    `stories` is a folder, a glob or a table's path; a list of `Path`s; a DataFrame; or any
    iterable of texts, `Story` objects or rows. `scheduler` is a Dask address or client.
    """
    settings = Settings.of(settings, options)
    folder, source = Path(folder), Source(stories, text_column, id_column)
    if folder.is_dir():
        check_outputs([folder / name for name in TABLE_FILES], source.tables)
    if chapter_pattern is not None:
        Story.from_text("A bad pattern is refused here.", chapter_pattern=chapter_pattern)
    job = Job(settings, chapter_pattern)
    return write_parts(
        iter(source) if source.single_pass else source,
        folder,
        partial(_score, job=job, scheduler=scheduler),
        settings.signature() | settings.extras() | {"chapter_pattern": chapter_pattern},
        progress,
    )


def _score(entries: Iterator[Entry], job: Job, scheduler: Any) -> Iterator[Part]:
    if scheduler is None:
        return map(job.score, in_parts(entries, min(os.cpu_count() or 1, _MOST_CORES)))
    from suspense.studies.batch.cluster import on_cluster

    return on_cluster(scheduler, job, in_parts(entries))
