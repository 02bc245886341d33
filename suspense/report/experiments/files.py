"""An experiment's folder: results, tidy table, figure, methods and manifest."""

from __future__ import annotations

import json
from pathlib import Path

from suspense.analysis import defined
from suspense.errors import InputError
from suspense.output import StrPath, check_outputs, write_csv, write_text
from suspense.report.experiments.figure import save_figure
from suspense.studies.experiments import Experiment
from suspense.studies.experiments.manifest import Manifest
from suspense.studies.experiments.replaying import MANIFEST

FILES = ("results.csv", "table.csv", "figure.png", "figure.pdf", "methods.txt", MANIFEST)


def check_folder(folder: StrPath) -> None:
    """Refuse, before any slow work, a folder in which saving would replace others' files."""
    folder = Path(folder)
    if not next(one for one in (folder, *folder.absolute().parents) if one.exists()).is_dir():
        raise InputError(f"{folder} is a file, or lies under one. Name a folder.")
    if (folder / MANIFEST).exists():
        Manifest.load(folder / MANIFEST)
    elif taken := [name for name in FILES if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} is not from an experiment. Name another folder.")


def save_experiment(experiment: Experiment, folder: StrPath) -> None:
    """Write the files named in `FILES`, in place of any from an earlier experiment."""
    folder = Path(folder)
    check_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    check_outputs([folder / name for name in FILES], [i.path for i in experiment.manifest.inputs])
    write_text(folder / MANIFEST, experiment_json(experiment, folder) + "\n")
    write_csv(folder / "results.csv", experiment.results)
    write_csv(folder / "table.csv", experiment.table)
    write_text(folder / "methods.txt", experiment.methods + "\n")
    for name in ("figure.png", "figure.pdf"):
        save_figure(experiment, folder / name)


def experiment_json(experiment: Experiment, folder: StrPath = ".") -> str:
    """The manifest with the results beside it, and with its paths from `folder`."""
    rows = experiment.results.to_dict("records")
    outcome = {
        "finding": experiment.finding,
        "notes": list(experiment.notes),
        "methods": experiment.methods,
        "results": [{name: defined(value) for name, value in row.items()} for row in rows],
    }
    return json.dumps(experiment.manifest.to_dict(folder) | outcome, indent=1, allow_nan=False)
