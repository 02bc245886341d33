"""Sharing one machine's cores and GPUs among a cluster's worker processes."""

from __future__ import annotations

import getpass
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

_held: list[BaseFileLock] = []


def use_threads(threads: int) -> None:
    """Dask limits each process to one thread of arithmetic, expecting a task on each core."""
    import torch

    torch.set_num_threads(threads)


@cache
def own_gpu() -> str | None:
    """A CUDA device for this process, or None if there is none."""
    import torch

    names = [torch.cuda.get_device_properties(at).uuid for at in range(torch.cuda.device_count())]
    if not names:
        return None
    folder = Path(tempfile.gettempdir()) / f"suspense-gpus-{getpass.getuser()}"
    return f"cuda:{claim([str(name) for name in names], folder)}"


def claim(names: Sequence[str], folder: Path) -> int:
    """The first of these that no other process holds, until this one ends; else any.

    GPUs go by their own names, since each process may see them in another order.
    """
    folder.mkdir(mode=0o700, exist_ok=True)
    for index, name in enumerate(names):
        with suppress(Timeout):
            lock = FileLock(folder / name, blocking=False, thread_local=False)
            lock.acquire()
            _held.append(lock)
            return index
    return os.getpid() % len(names)
