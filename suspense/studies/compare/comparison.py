"""The result of comparing groups of stories."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from suspense.output import StrPath, write_csv
from suspense.studies.pool import records


@dataclass(frozen=True, eq=False)
class Comparison:
    """Tables that have a row for each group are indexed by it, in the leaderboard's order.

    `groups` has ranks, counts and shapes. `means` and `differences` have a raw row and an adjusted
    row for each measure; a difference is `group` less `against`, over `pairs` shared prompts, or
    unpaired if that is 0. `stories` has what each story gave. `unit` is what lengths count.
    """

    by: str
    pair: str | None
    baseline: str | None
    sort: str
    adjusted: bool
    unit: str
    signature: dict[str, Any] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    groups: pd.DataFrame = field(repr=False)
    means: pd.DataFrame = field(repr=False)
    differences: pd.DataFrame = field(repr=False)
    curves: pd.DataFrame = field(repr=False)
    twists: pd.DataFrame = field(repr=False)
    states: pd.DataFrame = field(repr=False)
    stories: pd.DataFrame = field(repr=False)

    @property
    def measures(self) -> list[str]:
        """Those that any story has, with the ranking measure first."""
        return list(dict.fromkeys([self.sort, *self.means["measure"]]))

    def mean(self, measure: str, adjusted: bool) -> pd.DataFrame:
        """One measure's rows of `means`, for each group."""
        return self._rows(self.means, measure, adjusted)

    def against_baseline(self, measure: str, adjusted: bool) -> pd.DataFrame:
        """One measure's rows of `differences`, for each group. NaN where there is no test."""
        tests = self.differences[self.differences["against"] == self.baseline]
        return self._rows(tests, measure, adjusted)

    def between(
        self, groups: Sequence[str], others: Sequence[str], measure: str, adjusted: bool
    ) -> pd.DataFrame:
        """Each of `groups` less its partner in `others`, whichever way round it was tested."""
        tests = _of(self.differences, measure, adjusted)
        turned = tests.rename(
            columns={"group": "against", "against": "group", "low": "high", "high": "low"}
        )
        turned[["value", "low", "high", "g", "d_z"]] *= -1
        turned["wins"] = 1 - turned["wins"]
        both = pd.concat([tests, turned]).set_index(["group", "against"])
        return both.reindex(pd.MultiIndex.from_arrays([groups, others], names=both.index.names))

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each group, with `suspense_low`, `suspense_adjusted_low` and so on."""
        parts, band = [self.groups], ["value", "low", "high"]
        for measure in self.measures:
            parts.append(_named(self.mean(measure, False)[["n"]], measure))
            for adjusted, name in ((False, measure), (True, f"{measure}_adjusted")):
                parts.append(_named(self.mean(measure, adjusted)[band], name))
                if self.baseline is not None:
                    tests = self.against_baseline(measure, adjusted)[[*band, "g", "p_holm"]]
                    parts.append(_named(tests, f"{name}_difference"))
        # The copy joins many small blocks into one, or pandas warns at each added column.
        return pd.concat(parts, axis=1).copy()

    def to_csv(self, path: StrPath) -> None:
        """Write `leaderboard`, with the signature that says what it may be compared with."""
        signature = json.dumps(self.signature, sort_keys=True)
        write_csv(path, self.leaderboard.reset_index().assign(signature=signature))

    def to_dict(self) -> dict[str, Any]:
        facts = ("by", "pair", "baseline", "sort", "adjusted", "unit", "signature", "notes")
        return {
            "format": 1,
            **{name: getattr(self, name) for name in facts},
            "groups": records(self.groups.reset_index()),
            **{name: records(getattr(self, name)) for name in ("means", "differences", "curves")},
            **{
                name: dict(zip(self.groups.index, records(getattr(self, name)), strict=True))
                for name in ("twists", "states")
            },
        }

    def _rows(self, table: pd.DataFrame, measure: str, adjusted: bool) -> pd.DataFrame:
        return _of(table, measure, adjusted).set_index("group").reindex(self.groups.index)


def _of(table: pd.DataFrame, measure: str, adjusted: bool) -> pd.DataFrame:
    return table[(table["measure"] == measure) & (table["adjusted"] == adjusted)]


def _named(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.rename(columns=lambda column: f"{name}_{column}".removesuffix("_value"))
