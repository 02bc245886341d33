"""How well a reader's states, forecasts and effects agree with labelled passages."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.measures import information
from suspense.reading.fitting.labels import Labels
from suspense.reading.heads import Heads

REAL_TWIST = 5  # the least twist rating that counts as one


@dataclass(frozen=True, eq=False)
class Agreement:
    """A reader's view of every labelled passage in one space, to be scored on any of them."""

    labels: Labels
    space: str
    states: FloatArray
    forecasts: FloatArray

    @classmethod
    def of(cls, heads: Heads, space: str, labels: Labels, outputs: FloatArray) -> Agreement:
        runs = [heads.read(run, space) for run in np.split(outputs, labels.edges[1:-1])]
        return cls(labels, space, *map(np.concatenate, zip(*runs, strict=True)))

    def scores(self, rows: IntArray) -> dict[str, float]:
        """Gains are in bits, over the mean labelled state of the passages that are forecast."""
        labelled, ratings = self.labels.states[self.space], self.labels.ratings
        later = rows[self.labels.follows[rows]]
        pairs = zip(labelled[rows].T, self.states[rows].T, strict=True)
        scores = {"state_r": mean_defined([correlation(*pair) for pair in pairs])}
        if len(later):
            prior = labelled[later].mean(axis=0)
            for name, guess in (("forecast_gain", self.forecasts), ("repeat_gain", self.states)):
                scores[name] = information.predictability(labelled, guess, prior)[later].mean()
        if "suspense" in ratings:
            suspense = information.suspense(self.forecasts)
            scores["suspense_rho"] = rank_correlation(suspense[rows], ratings["suspense"][rows])
        if "twist" in ratings:
            turning = self.labels.spaces[self.space].turning_mask
            rated = later[~np.isnan(ratings["twist"][later])]
            twists = ratings["twist"][rated] >= REAL_TWIST
            reversal = information.reversal(self.states, self.forecasts, turning)
            scores["reversal_auc"] = auc(reversal[rated], twists)
            whole = information.plot_twist(self.states, self.forecasts)
            scores["plot_twist_auc"] = auc(whole[rated], twists)
        return {name: float(value) for name, value in scores.items() if not math.isnan(value)}


def effect_aucs(
    effects: Mapping[str, FloatArray], labels: Labels, rows: IntArray
) -> dict[str, float]:
    known = {name: rows[~np.isnan(labels.effects[name][rows])] for name in effects}
    return {
        name: auc(effects[name][at], labels.effects[name][at] == 1) for name, at in known.items()
    }


def auc(scores: FloatArray, positive: BoolArray) -> float:
    """The chance that a positive outscores a negative. NaN unless there are both."""
    count, others = int(positive.sum()), int((~positive).sum())
    if not count or not others:
        return math.nan
    return float((rankdata(scores)[positive].mean() - (count + 1) / 2) / others)


def correlation(first: FloatArray, second: FloatArray) -> float:
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return math.nan
    return float(np.corrcoef(first, second)[0, 1])


def rank_correlation(first: FloatArray, second: FloatArray) -> float:
    known = ~np.isnan(first + second)
    return correlation(rankdata(first[known]), rankdata(second[known]))


def mean_defined(values: list[float], empty: float = math.nan) -> float:
    defined = [value for value in values if not math.isnan(value)]
    return sum(defined) / len(defined) if defined else empty
