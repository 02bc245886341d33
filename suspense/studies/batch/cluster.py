"""Scoring a run's parts on a Dask cluster. Only the client writes."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from suspense.errors import InputError
from suspense.reading.worker import own_gpu, use_threads
from suspense.studies.batch.entries import Entry
from suspense.studies.batch.job import Job
from suspense.studies.batch.run import differences
from suspense.studies.batch.store import Part

try:
    import distributed
except ImportError:
    raise InputError('A cluster needs Dask. In a clone, run: pip install ".[dask]"') from None

_PARTS_A_WORKER = 3  # in flight: one being read, and the rest on their way or waiting
_LOOK_FOR_WORKERS = 2.0  # seconds
_PATHS = ("reader", "model_dir", "embedder", "states")

_ONE_PART = threading.Lock()  # a part takes all of a worker's cores


def on_cluster(scheduler: Any, job: Job, parts: Iterator[list[Entry]]) -> Iterator[Part]:
    """Dask gives a dead worker's parts to another. Few are in flight, so memory stays flat."""
    signature, job = job.settings.signature(), _portable(job)
    with _client(scheduler) as client:
        running: dict[distributed.Future, list[Entry]] = {}

        def submit(entries: list[Entry]) -> None:
            # Dask would search a list or a dataclass for tasks of its own.
            running[client.submit(_Task(job, signature, entries), pure=False)] = entries

        while True:
            room = _PARTS_A_WORKER * max(len(client.nthreads()), 1) - len(running)
            for entries in islice(parts, max(room, 0)):
                submit(entries)
            if not running:
                return
            for future in _finished(client, list(running)):
                entries = running.pop(future)
                try:
                    yield future.result()
                except distributed.KilledWorker:
                    if len(entries) == 1:
                        yield Part({entries[0].id: "Every worker that tried this story died."})
                    for entry in entries if len(entries) > 1 else ():
                        submit([entry])


def _finished(client: distributed.Client, futures: list[Any]) -> list[distributed.Future]:
    try:
        with client.as_current():
            return list(distributed.wait(futures, _LOOK_FOR_WORKERS, "FIRST_COMPLETED").done)
    except TimeoutError:
        return []


@contextmanager
def _client(scheduler: Any) -> Iterator[distributed.Client]:
    own = not isinstance(scheduler, distributed.Client)
    if own and not scheduler:  # Dask would start a cluster of its own
        raise InputError("The scheduler's address is empty. Give one like tcp://HOST:8786.")
    try:
        client = distributed.Client(scheduler, set_as_default=False) if own else scheduler
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler}: {error}. Check the address, and for "
            "tls:// Dask's TLS settings."
        ) from error
    try:
        yield client
    except (CancelledError, distributed.comm.CommClosedError, OSError) as error:
        raise InputError(
            f"The cluster failed ({error!r}). Finished stories are kept; the same command resumes."
        ) from error
    finally:
        if own:
            client.close()


def _portable(job: Job) -> Job:
    """Workers start in folders of their own, and load the model for themselves."""
    # To a server, a model's name is never a path.
    names = _PATHS if job.settings.endpoint else (*_PATHS, "model")
    paths = {
        name: str(Path(path).resolve())
        for name in names
        if isinstance(path := getattr(job.settings, name), str | os.PathLike)
        and Path(path).exists()
    }
    return replace(job, settings=replace(job.settings, **paths))  # type: ignore[arg-type]


class _Task:
    __name__ = "suspense"  # Dask names tasks by it

    def __init__(self, job: Job, signature: dict[str, Any], entries: list[Entry]) -> None:
        self.job, self.signature, self.entries = job, signature, entries

    def __call__(self) -> Part:
        with _ONE_PART:
            job = self.job
            if job.settings.endpoint is None:
                use_threads(distributed.get_worker().state.nthreads)
                if job.settings.device in (None, "cuda") and (gpu := own_gpu()):
                    job = replace(job, settings=replace(job.settings, device=gpu))
            if unlike := differences(job.settings.signature(), self.signature):
                raise InputError(
                    f"A worker would score with other settings ({unlike}). "
                    "Install the same version of suspense, and the same files, on every machine."
                )
            return job.score(self.entries)
