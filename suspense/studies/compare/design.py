"""Who is compared with whom: each story's group and prompt, and whether it counts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from suspense.arrays import BoolArray, FloatArray, IntArray
from suspense.studies.statistics import RESAMPLES, ClusterBootstrap


@dataclass(frozen=True)
class Design:
    """`groups` and `prompts` are codes. A story with no prompt is a cluster of its own."""

    names: tuple[str, ...]
    groups: IntArray
    prompts: IntArray
    usable: BoolArray
    bootstrap: ClusterBootstrap

    @classmethod
    def of(
        cls,
        groups: pd.Series,
        prompts: pd.Series,
        usable: BoolArray,
        resamples: int = RESAMPLES,
        seed: int = 0,
    ) -> Design:
        """`groups` and `prompts` are labels, and a missing prompt is empty."""
        group_codes, names = pd.factorize(groups, sort=True)
        prompt_codes, known = pd.factorize(prompts.mask(prompts == ""), sort=True)
        alone = prompt_codes < 0
        prompt_codes[alone] = len(known) + np.arange(alone.sum())
        bootstrap = ClusterBootstrap(prompt_codes, resamples, seed)
        return cls(tuple(names), group_codes, prompt_codes, usable, bootstrap)

    def counted(self, values: pd.Series | FloatArray) -> FloatArray:
        """The values, with NaN for every story that does not count."""
        return np.where(self.usable, np.asarray(values, dtype=float).T, np.nan).T

    def count(self, chosen: pd.Series | BoolArray) -> IntArray:
        return np.bincount(self.groups[np.asarray(chosen, dtype=bool)], minlength=len(self.names))

    def means(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Draws of each group's mean, and their degrees of freedom."""
        return self.bootstrap.means(values, self.groups)

    def by_group(self, values: FloatArray) -> pd.api.typing.SeriesGroupBy:
        return pd.Series(values).groupby(self.groups)
