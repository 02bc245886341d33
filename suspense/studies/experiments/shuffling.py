"""Every measure of a story, against the same scenes in random orders."""

from __future__ import annotations

from dataclasses import asdict

import numpy as np
import pandas as pd

from suspense.analysis import Analysis
from suspense.errors import InputError
from suspense.reading import Progress
from suspense.settings import Settings
from suspense.studies.experiments import subjects
from suspense.studies.experiments.inference import against
from suspense.studies.experiments.manifest import Input, Manifest
from suspense.studies.experiments.result import Experiment, how_read, results_table
from suspense.studies.statistics import holm

_LEAST_SCENES = 4
_SIZES = ("words", "sentences", "scenes", "chapters")


def shuffle(
    story: subjects.Subject,
    settings: Settings | None = None,
    *,
    shuffles: int = 19,
    seed: int = 0,
    chapter_pattern: str | None = None,
    progress: Progress | None = None,
) -> Experiment:
    """Each shuffle is read afresh, and chapters keep their numbers of scenes."""
    settings = settings or Settings()
    subjects.at_least("shuffles", shuffles, 2)
    subjects.at_least("seed", seed, 0)
    inputs = [Input.of("story", story)]
    analysis = subjects.analysed(subjects.opened(story, chapter_pattern), settings, progress)
    scenes = analysis.scenes
    if len(scenes) < _LEAST_SCENES:
        raise InputError(
            f"A shuffle needs {_LEAST_SCENES} scenes, and the story has {len(scenes)}. "
            "Lower --scene-words."
        )
    random = np.random.default_rng(seed)
    orders = [np.arange(len(scenes)), *(random.permutation(len(scenes)) for _ in range(shuffles))]
    variants = [scenes.iloc[order].assign(chapter=scenes["chapter"].to_numpy()) for order in orders]
    figures = pd.DataFrame(map(_figures, subjects.reread(analysis, variants, settings, progress)))
    figures = figures.astype(float).loc[:, lambda table: table.iloc[0].notna()]

    results = results_table(
        {"scope": "measure", "label": name} | against(values[0], values[1:])
        for name, values in figures.items()
    )
    results["p_holm"] = holm(results["p"])
    table = figures.rename_axis("shuffle").reset_index().melt("shuffle", var_name="measure")
    table.insert(1, "order", np.where(table["shuffle"] == 0, "original", "shuffled"))
    methods = (
        f"{how_read(analysis.signature)} The {len(scenes):,} scenes were put in {shuffles} random "
        f"orders (seed {seed}), each chapter keeping its number of scenes, and each order was read "
        "afresh. A measure's effect is its original value less its mean over the shuffles, and is "
        "standardised by their standard deviation. The 95% interval and p-value use Student's t "
        f"for one new observation ({shuffles - 1} degrees of freedom), with Holm's correction over "
        f"{results['p'].count()} measures; the exact two-sided permutation p-value is given too."
    )
    notes = [f"With {shuffles} shuffles, p_permutation cannot fall below 1/{shuffles + 1}."]
    if analysis.path:
        notes.append(
            "A window of the path holds several scenes, so shuffling also makes windows more "
            "alike. That lowers volume, and can lower speed."
        )
    if untested := ", ".join(results["label"][results["p"].isna()]):
        notes.append(f"Undefined in the shuffles, and so not tested: {untested}.")
    options = {"shuffles": shuffles, "seed": seed, "chapter_pattern": chapter_pattern}
    manifest = Manifest.of("shuffle", inputs, options, settings, analysis.signature)
    return Experiment("shuffle", _finding(results), results, table, methods, tuple(notes), manifest)


def _figures(analysis: Analysis) -> dict[str, float | None]:
    figures = {
        name: value
        for name, value in analysis.summary.items()
        if name not in _SIZES and isinstance(value, float | None)
    }
    figures |= analysis.chapters[["cliffhanger", "cliffhanger_rise"]].mean().to_dict()
    if path := analysis.path:
        figures |= {name: getattr(path, name) for name in ("speed", "volume", "circuitousness")}
        for name, dynamics in (
            ("distance", path.distance_dynamics),
            ("volume", path.volume_dynamics),
        ):
            parts = asdict(dynamics) if dynamics else {}
            figures |= {f"{name}_{part}": value for part, value in parts.items()}
    return figures


def _finding(results: pd.DataFrame) -> str:
    clear = results[results["p_holm"] < 0.05]
    moves = [
        f"{verb} {', '.join(labels)}"
        for verb, labels in (
            ("lowers", clear["label"][clear["effect"] > 0]),
            ("raises", clear["label"][clear["effect"] < 0]),
        )
        if len(labels)
    ]
    change = "; and ".join(moves) or "changes no measure beyond chance"
    return f"Shuffling the scenes {change} (p < .05 after Holm's correction)."
