"""The shape of each group's stories: its mean curve, its twists and its pooled state."""

from __future__ import annotations

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray
from suspense.measures.information import entropy
from suspense.studies.compare.design import Design
from suspense.studies.compare.sample import Sample
from suspense.studies.statistics import LEVEL, intervals

TWIST_PARTS = 5
_BAND = ("value", "low", "high")


class Shapes:
    def __init__(self, design: Design, sample: Sample) -> None:
        self._design, self._sample = design, sample
        self._curves = design.counted(sample.curves)
        points = [design.means(values) for values in self._curves.T]
        self._curve_draws = np.stack([draws for draws, _ in points], axis=-1)
        self._curve_freedom = points[0][1]

        bootstrap, states = design.bootstrap, design.counted(sample.states.to_numpy())
        scenes = bootstrap.totals(states.sum(axis=1), design.groups)
        shares = [bootstrap.ratios(bootstrap.totals(s, design.groups), scenes) for s in states.T]
        self._state_draws = np.stack([draws for draws, _ in shares], axis=-1)
        self._state_freedom = shares[0][1]

    def curves(self) -> pd.DataFrame:
        """Mean suspense at the middle of each part of story time, with a pointwise band."""
        band = intervals(self._curve_draws, self._curve_freedom[:, None])
        points = self._curves.shape[1]
        index = pd.MultiIndex.from_product(
            [self._design.names, (np.arange(points) + 0.5) / points], names=["group", "time"]
        )
        return pd.DataFrame({name: band[name].ravel() for name in _BAND}, index).reset_index()

    def twists(self) -> pd.DataFrame:
        """The share of a group's stories whose strongest turn falls in each part of story time."""
        design = self._design
        parts = np.floor(design.counted(self._sample.stories["twist_position"]) * TWIST_PARTS)
        shares = {
            f"{part / TWIST_PARTS:.0%}–{(part + 1) / TWIST_PARTS:.0%}": design.count(parts == part)
            for part in range(TWIST_PARTS)
        }
        table = pd.DataFrame(shares, design.names)
        return table.div(table.sum(axis=1), axis=0)

    def states(self) -> pd.DataFrame:
        return pd.DataFrame(self._state_draws[0], self._design.names, self._sample.states.columns)

    def summary(self, baseline: int | None) -> pd.DataFrame:
        design = self._design
        spread = np.where(np.isnan(self._state_draws[..., 0]), np.nan, entropy(self._state_draws))
        figures = {
            "likeness": self._likeness(),
            "pooled_entropy": intervals(spread, self._state_freedom),
        }
        if baseline is not None:
            curve, state = (d - d[:, [baseline]] for d in (self._curve_draws, self._state_draws))
            figures["curve_distance"] = _distance(curve / np.sqrt(curve.shape[-1]), norm=2)
            figures["state_distance"] = _distance(state / 2, norm=1)
        pivots = design.by_group(design.counted(self._sample.stories["pivot"]))
        columns = {
            "curves": design.count(~np.isnan(self._curves[:, 0])),
            "mean_pivot": pivots.mean().to_numpy(),
            "mean_pivot_se": pivots.sem().to_numpy(),
        }
        for name, fields in figures.items():
            columns |= {f"{name}_{f}".removesuffix("_value"): fields[f] for f in _BAND}
        return pd.DataFrame(columns, design.names)

    def _likeness(self) -> dict[str, FloatArray]:
        """The mean correlation between two of a group's curves, from different prompts."""
        design = self._design
        centred = self._curves - self._curves.mean(axis=1, keepdims=True)
        sizes = np.linalg.norm(centred, axis=1)
        weights = design.bootstrap.weights
        draws = np.full((len(weights), len(design.names)), np.nan)
        freedom = np.full(len(design.names), np.nan)
        for group in range(len(design.names)):
            rows = np.flatnonzero((design.groups == group) & (sizes > 1e-6))
            clusters = np.unique(design.bootstrap.codes[rows])
            if len(clusters) < 3:
                continue
            bootstrap = design.bootstrap.of_rows(rows)
            directions = bootstrap.totals(centred[rows] / sizes[rows, None])[clusters]
            counts = bootstrap.totals(np.ones(len(rows)))[clusters]
            chosen = weights[:, clusters]
            draws[:, group] = _pair_sum(chosen, directions) / _pair_sum(chosen, counts)
            freedom[group] = len(clusters) - 1
        return intervals(draws, freedom)


def _pair_sum(weights: FloatArray, rows: FloatArray) -> FloatArray:
    """The weighted sum of the dot products of all pairs of different rows, in linear time."""
    return ((weights @ rows) ** 2).sum(axis=1) - weights**2 @ (rows**2).sum(axis=1)


def _distance(gaps: FloatArray, norm: int) -> dict[str, FloatArray]:
    """The length of each gap. By the triangle inequality its interval holds at zero too."""
    value = np.linalg.norm(gaps[0], norm, axis=-1)
    reach = np.quantile(np.linalg.norm(gaps[1:] - gaps[0], norm, axis=-1), LEVEL, axis=0)
    return {"value": value, "low": np.maximum(value - reach, 0), "high": value + reach}
