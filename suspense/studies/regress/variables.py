"""The variables of a regression: transformed, and kept for the stories that have them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from suspense.arrays import BoolArray
from suspense.errors import InputError
from suspense.story.tables import numbers, optional_column, texts
from suspense.studies.pool import Pool

PATH = ("speed", "volume", "circuitousness")
SUSPENSE = ("suspense", "plot_twist", "reversal_peak", "predictability", "complexity", "pivot")
# The CV is left out: it is the SD over the mean step, and both are in the model already.
DYNAMICS = tuple(f"{of}_{part}" for of in ("distance", "volume") for part in ("sd", "trend", "end"))
_OTHERS = ("reversal", "plot_twist_peak", "forecast_gain", "distance_cv", "volume_cv")


@dataclass
class Variables:
    """Tables with a row for each story of a pool. Whatever a story lacks is NaN."""

    pool: Pool
    outcome: pd.Series
    measures: pd.DataFrame = field(default_factory=pd.DataFrame)
    controls: pd.DataFrame = field(default_factory=pd.DataFrame)
    labels: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, pool: Pool, outcome: str, log1p: bool) -> Variables:
        variables = cls(pool, _number(pool, outcome, "--outcome", log1p))
        known = variables.outcome.dropna()
        if not log1p and (known >= 0).all() and (known % 1 == 0).all() and known.skew() > 2:
            variables.notes.append(
                f"{known.name} looks like a count with a long tail, in which a few stories decide "
                "the result. --log1p is the usual remedy."
            )
        for unit in ("words", "sentences") if pool.stories["words"].max() > 0 else ("scenes",):
            variables.controls[f"log {unit}"] = _log(pool.stories[unit])
        return variables

    def add_measures(self, names: Sequence[str]) -> None:
        known = (*PATH, *SUSPENSE, *DYNAMICS, *_OTHERS)
        absent = []
        for asked in names:
            if (name := optional_column(known, asked)) is None:
                raise InputError(
                    f"There is no measure called {asked!r}. Use one of: {', '.join(known)}."
                )
            values = self.pool.stories[name].astype(float)
            if values.isna().all():
                absent.append(name)
            elif name in PATH:
                self.measures[f"log {name}"] = _log(values)
            else:
                self.measures[name] = values
        if self.measures.empty:
            raise InputError(
                f"No story has {', '.join(absent)}. Add --suspense for the measures that need no "
                "path, or score short stories with a lower --window-words."
            )
        if absent:
            self.notes.append(f"Left out, because no story has them: {', '.join(absent)}.")

    def add_covariate(self, name: str, log1p: bool = False) -> None:
        values = _number(self.pool, name, "--count" if log1p else "--covariate", log1p)
        self._not_the_outcome(name)
        if values.name in self.measures or values.name in self.controls:
            values = values.rename(f"your {values.name}")
        self.controls[values.name] = values

    def add_labels(self, name: str, option: str) -> str:
        column = self.pool.column(name, option)
        self._not_the_outcome(column)
        labels = texts(self.pool.given, column).reset_index(drop=True)
        self.labels[column] = labels.mask(labels == "")
        return column

    def complete(self, keep_noise: bool) -> tuple[BoolArray, dict[str, int]]:
        """Which stories are used, and how many are left out, under the first reason that holds."""
        stories = self.pool.stories
        faults = {
            "not scored": stories["error"].notna(),
            "noise": stories["noise"] & (not keep_noise),
        }
        for table in (self.outcome.to_frame(), self.measures, self.controls, self.labels):
            faults |= {f"no {name}": table[name].isna() for name in table}
        used, left_out = np.ones(len(stories), bool), {}
        for reason, fault in faults.items():
            if count := int((used & fault).sum()):
                left_out[reason] = count
            used &= ~fault.to_numpy(bool)
        return used, left_out

    def _not_the_outcome(self, name: str) -> None:
        if (column := optional_column(self.pool.given, name)) == self.outcome.attrs["column"]:
            raise InputError(f"{column!r} is the outcome, so it cannot also be a control.")


def _number(pool: Pool, name: str, option: str, log1p: bool) -> pd.Series:
    column = pool.column(name, option)
    values = numbers(pool.given, column)
    if log1p and (values < 0).any():
        raise InputError(
            f"{column!r} is {values.min():g} for story {values.idxmin()}, so it is not a count, "
            "and log(1 + x) does not apply."
        )
    values = np.log1p(values).rename(f"log(1 + {column})") if log1p else values.rename(column)
    values = values.reset_index(drop=True)
    values.attrs = {"column": column}
    return values


def _log(values: pd.Series) -> pd.Series:
    return np.log(values.astype(float).where(values > 0))
