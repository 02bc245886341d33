"""Runs of made-up readings, so that a test knows the truth and needs no model."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from suspense import InputError, Reading, StateSpace
from suspense.cli import main
from suspense.measures.path import PathShape
from suspense.scoring import measure
from suspense.story.parts import Chapter, Scene
from suspense.studies.batch import Entry, write_run

SPACE = StateSpace("test", ("calm", "shock"), turning=("shock",))


def story(shocks, *, expected=None, words=100, text="A scene.", flags=(), path=None, **columns):
    """`shocks` is each scene's share of shock, and `expected` its forecast's. None fails."""
    return locals()


def made_up_run(folder, stories, pivot="jsd"):
    def analyse(entry):
        given = entry.content
        if given["shocks"] is None:
            raise InputError("It is empty.")
        shocks = np.array(given["shocks"], float)
        expected = shocks if given["expected"] is None else np.array(given["expected"], float)
        states, forecasts = (np.column_stack([1 - x, x]) for x in (shocks, expected))
        sizes = np.broadcast_to(given["words"], len(shocks))
        analysis = measure(
            Reading(SPACE, states, forecasts, np.array([0.5, 0.5]), {}),
            [Scene(given["text"], 0, int(size)) for size in sizes],
            [Chapter("", "")],
            signature={"pivot": pivot},
        )
        return replace(
            analysis,
            flags=given["flags"],
            path=given["path"] and PathShape(4, *given["path"]),
            summary=analysis.summary | {"sentences": 5 + int(entry.id) % 7},
        )

    entries = [Entry(str(at), given, str(at), given["columns"]) for at, given in enumerate(stories)]
    return write_run(entries, folder, analyse)


@pytest.fixture
def command(monkeypatch, capsys):
    """The command in this process: its exit status, standard output and standard error."""

    def run(*args, columns=100):
        monkeypatch.setattr(sys, "argv", ["suspense", *map(str, args)])
        monkeypatch.setenv("COLUMNS", str(columns))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
