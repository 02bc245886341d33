"""What each group would score if its stories were of one common length."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from suspense.arrays import BoolArray, FloatArray
from suspense.studies.compare.design import Design
from suspense.studies.statistics import within

# A group reaches the lengths of its middle 90% of stories, and a tenth beyond.
_RANGE = (0.05, 0.95)
_SLACK = np.log(1.1)
_SWEEPS = 8


@dataclass(frozen=True)
class Adjustment:
    """An analysis of covariance on log length.

    `slope` holds draws, (1 + resamples, 1), and `freedom` is that of its residuals. `offsets` is
    each story's log length less the log of `length`. `reaches` says which groups have stories of
    about that length.
    """

    length: float
    slope: FloatArray
    freedom: float
    offsets: FloatArray
    reaches: BoolArray

    @classmethod
    def fit(
        cls, design: Design, values: FloatArray, lengths: FloatArray, eligible: BoolArray
    ) -> Adjustment | None:
        """None unless two of the `eligible` groups, or the only one, have a length in common."""
        logs = np.log(np.where(np.isnan(values), np.nan, lengths))
        spread = design.by_group(logs)
        low, high = (spread.quantile(share).to_numpy() for share in _RANGE)
        low, high = low - _SLACK, high + _SLACK
        if not eligible.any():
            return None
        typical = np.median(spread.median()[eligible])
        candidates = np.concatenate([[typical], low[eligible], high[eligible]])
        reached = (low <= candidates[:, None]) & (candidates[:, None] <= high)
        best = np.lexsort([np.abs(candidates - typical), -reached[:, eligible].sum(axis=1)])[0]
        if reached[best, eligible].sum() < min(2, eligible.sum()):
            return None
        common = candidates[best]
        # An edge of the overlap is the worst place to compare at, unless most stories are near it.
        if best > 0:
            inside = reached[best] & eligible
            common = (low[inside].max() + high[inside].min()) / 2
        reaches = (low <= common) & (common <= high)
        slope, freedom = _slope(design, values, logs, eligible)
        return cls(float(np.exp(common)), slope, freedom, logs - common, reaches)

    def apply(
        self, draws: FloatArray, freedom: FloatArray, offsets: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Adjusted draws and their degrees of freedom, given draws of the mean offsets."""
        draws = draws - self.slope * offsets
        # The slope was fitted to these same stories, which makes their residuals look small.
        cost = 1 + 1 / self.freedom
        return draws[0] + (draws - draws[0]) * np.sqrt(cost), freedom / cost


def _slope(
    design: Design, values: FloatArray, logs: FloatArray, eligible: BoolArray
) -> tuple[FloatArray, float]:
    """The slope within groups, so that a difference between them is never put down to length.

    Where prompts recur it is also within prompts, since some call for long and tense stories.
    """
    rows = np.flatnonzero(~np.isnan(values) & eligible[design.groups])
    groups, prompts = design.groups[rows], design.prompts[rows]
    pairs = within(np.column_stack([logs[rows], values[rows]]), groups)
    freedom, recurring = len(rows) - eligible.sum() - 1, len(np.unique(prompts)) - 1
    if freedom - recurring >= len(rows) / 4:
        freedom -= recurring
        for _ in range(_SWEEPS):
            pairs = within(within(pairs, prompts), groups)
    x, y = pairs.T
    bootstrap = design.bootstrap.of_rows(rows)
    if x.std() < 1e-9:
        return np.zeros((len(bootstrap.weights), 1)), np.inf
    return bootstrap.ratios(bootstrap.totals(x * y), bootstrap.totals(x * x))[0], max(freedom, 1)
