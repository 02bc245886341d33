"""One measure, raw or adjusted for length: each group's mean, and the differences between them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray, IntArray
from suspense.studies.compare.design import Design
from suspense.studies.compare.length import Adjustment
from suspense.studies.statistics import hedges_g, intervals, welch_freedom

# With fewer prompts in common, pairing would throw most of the smaller group away.
_SHARED_TO_PAIR = 0.5

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Estimates:
    """`values` has a number for each story, or NaN where it has none or does not count."""

    design: Design
    values: FloatArray
    adjustment: Adjustment | None = None

    def means(self) -> Columns:
        return intervals(*self._draws)

    def differences(self, pairs: Iterable[tuple[int, IntArray]]) -> list[Columns]:
        """For each (group, others): each of the others less that group."""
        return [self._against(group, others) for group, others in pairs if len(others)]

    @cached_property
    def _draws(self) -> tuple[FloatArray, FloatArray]:
        draws, freedom = self.design.means(self.values)
        if self.adjustment:
            offsets = self.design.means(self.adjustment.offsets)[0]
            return self.adjustment.apply(draws, freedom, offsets)
        return draws, freedom

    @cached_property
    def _spread(self) -> tuple[FloatArray, FloatArray]:
        """Each group's sum of squares, and its number of stories."""
        values = self.values
        if self.adjustment:
            values = values - self.adjustment.slope[0] * self.adjustment.offsets
        grouped = self.design.by_group(values)
        return (grouped.var(ddof=0) * grouped.count()).to_numpy(), grouped.count().to_numpy()

    @cached_property
    def _cells(self) -> tuple[FloatArray, IntArray, IntArray]:
        """Mean value and offset, (2, prompts, groups), for the prompts that groups share.

        Also a story of each such prompt, and each group's whole number of prompts.
        """
        design, size = self.design, len(self.design.names)
        rows = np.flatnonzero(~np.isnan(self.values))
        cells, first, cell = np.unique(
            design.prompts[rows] * size + design.groups[rows],
            return_index=True,
            return_inverse=True,
        )
        prompt, group = np.divmod(cells, size)
        shared = np.bincount(prompt)[prompt] > 1
        _, example, place = np.unique(prompt[shared], return_index=True, return_inverse=True)
        offsets = self.adjustment.offsets[rows] if self.adjustment else np.zeros(len(rows))
        table = np.full((2, len(example), size), np.nan)
        for layer, values in zip(table, (self.values[rows], offsets), strict=True):
            layer[place, group[shared]] = (np.bincount(cell, values) / np.bincount(cell))[shared]
        return table, rows[first[shared][example]], np.bincount(group, minlength=size)

    def _against(self, group: int, others: IntArray) -> Columns:
        (means, freedoms), (table, stories, prompts) = self._draws, self._cells
        squares, counts = self._spread
        mine = ~np.isnan(table[0, :, group])
        gaps = table[:, mine][..., others] - table[:, mine, group, None]
        shared = (~np.isnan(gaps[0])).sum(axis=0)
        paired = shared >= np.maximum(
            2, _SHARED_TO_PAIR * np.minimum(prompts[others], prompts[group])
        )

        draws = means[:, others] - means[:, [group]]
        freedom, d_z, wins = np.full((3, len(others)), np.nan)
        if (apart := others[~paired]).size:
            freedom[~paired] = welch_freedom(
                (means[:, apart], freedoms[apart]),
                (np.repeat(means[:, [group]], len(apart), axis=1), freedoms[group]),
            )
        if paired.any():
            bootstrap = self.design.bootstrap.of_rows(stories[mine])
            gap, length_gap = gaps[..., paired]
            found = bootstrap.means(gap)
            if self.adjustment:
                found = self.adjustment.apply(*found, bootstrap.means(length_gap)[0])
                gap = gap - self.adjustment.slope[0] * length_gap
            draws[:, paired], freedom[paired] = found
            variance = np.nanvar(gap, axis=0, ddof=1)
            d_z[paired] = hedges_g(draws[0, paired], variance, shared[paired] - 1)
            wins[paired] = (1 + np.nanmean(np.sign(gap), axis=0)) / 2

        pooled = np.maximum(counts[others] + counts[group] - 2, 1)
        return {
            "group": others,
            "against": np.full(len(others), group),
            "pairs": np.where(paired, shared, 0),
            **intervals(draws, freedom),
            "g": hedges_g(draws[0], (squares[others] + squares[group]) / pooled, pooled),
            "d_z": d_z,
            "wins": wins,
        }


def stacked(parts: list[Columns], columns: Iterable[str]) -> pd.DataFrame:
    """The parts as one table, which has `columns` even if there are no parts."""
    if not parts:
        return pd.DataFrame(columns=list(columns))
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in columns})
