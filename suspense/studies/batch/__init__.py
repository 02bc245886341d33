"""Many stories scored into one folder of tables, which any interruption leaves ready to resume."""

from suspense.studies.batch.entries import Entry, file_entries
from suspense.studies.batch.run import Run, require_alike
from suspense.studies.batch.work import batch
from suspense.studies.batch.writer import write_run

__all__ = ["Entry", "Run", "batch", "file_entries", "require_alike", "write_run"]
