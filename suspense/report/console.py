"""The terminal: consoles on which users' text stays text, and the progress bar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

Report = Callable[[int, int | None], None]

# Control codes other than newline and tab, and the marks that reverse the direction of text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return _CONTROL.sub("", text)


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup. Style with `Text`; pass text through `printable`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar(label: str) -> Iterator[Report]:
    """Yield `report(done, total)`, which draws a bar with time left on standard error."""
    with staged_progress() as stage:
        yield stage(label)


@contextmanager
def staged_progress() -> Iterator[Callable[[str], Report]]:
    """Yield `stage(label)`, which starts the bar again and returns its `report`."""
    from rich import progress

    screen = console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)

        def stage(label: str) -> Report:
            bar.reset(task, description=printable(label))
            return lambda done, total: bar.update(task, completed=done, total=total)

        yield stage
