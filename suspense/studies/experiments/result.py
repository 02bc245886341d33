"""What every experiment gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import pandas as pd

from suspense.studies.experiments.manifest import Manifest

FIGURES = (
    *("n", "value", "baseline", "effect", "low", "high", "standardised"),
    *("p", "p_holm", "p_permutation"),
)


@dataclass(frozen=True, eq=False)
class Experiment:
    """`results` has a row for each effect, named by `scope` and `label`, with its 95% interval.

    `table` is the tidy data behind them, `finding` the main result in a sentence, and `methods` a
    paragraph for a paper. Undefined figures are NaN, and `notes` says why.
    """

    name: str
    finding: str
    results: pd.DataFrame = field(repr=False)
    table: pd.DataFrame = field(repr=False)
    methods: str = field(repr=False)
    notes: tuple[str, ...]
    manifest: Manifest = field(repr=False)


def results_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    return table.reindex(columns=[*table.columns.drop(list(FIGURES), errors="ignore"), *FIGURES])


def with_interval(row: Mapping[str, Any], style: str = "+.3f") -> str:
    """The row's effect and interval, as they stand in a sentence."""
    if pd.isna(row["low"]) or pd.isna(row["high"]):
        return f"{row['effect']:{style}} (too little data for an interval)"
    return f"{row['effect']:{style}} (95% interval {row['low']:{style}} to {row['high']:{style}})"


def how_read(signature: Mapping[str, Any]) -> str:
    """The opening of a methods paragraph."""
    tool = f"suspense {version('suspense')}, which follows Schulz, Patrício and Odijk (2024)"
    if signature.get("reader") == "table":
        forecasts = {"given": "supplied with them", "fitted": "fitted to the earlier steps alone"}
        return (
            f"Each step was a distribution over {len(signature['state_names'])} states, and "
            f"forecasts were {forecasts[signature['forecast']]}. Measures, in bits, were computed "
            f"with {tool}."
        )
    words, revision = signature.get("scene_words"), signature.get("revision")
    model = f"{signature.get('model', 'no named model')}{f', revision {revision}' * bool(revision)}"
    return (
        (f"Text was cut into scenes of about {words} words. " if words else "Scenes were given. ")
        + f"After each scene, a {signature.get('reader', 'custom')} reader ({model}) gave its "
        f"state and a forecast of the next, as distributions over the "
        f"{signature.get('states', 'chosen')} states. Measures, in bits, were computed with {tool}."
    )
