"""Every measure's means and tests, what is withheld and why, and the ranks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from suspense.arrays import BoolArray, IntArray
from suspense.studies.compare.design import Design
from suspense.studies.compare.estimates import Columns, Estimates, stacked
from suspense.studies.compare.length import Adjustment
from suspense.studies.compare.sample import MEASURES, Sample
from suspense.studies.statistics import LEVEL, holm

MIN_STORIES = 5
# No detector catches all noise, so where it flags this much, the rest is not trusted either.
NOISE_SHARE = 0.25
# A mean over fewer than this share of a group's stories describes its survivors.
USABLE_SHARE = 0.5
NOISY, TOO_FEW, NO_OVERLAP = "noise", "too few stories", "lengths do not overlap"
# Past this, with no baseline, only the ranking measure is tested between all pairs.
GROUPS_FOR_ALL_PAIRS = 25
_FIELDS = ("value", "error", "low", "high")
_MEAN_COLUMNS = ("measure", "adjusted", "group", "n", *_FIELDS, "at_length", "withheld")
_EFFECTS = ("g", "d_z", "wins")
_TEST_COLUMNS = ("measure", "adjusted", "group", "against", "pairs", *_FIELDS, *_EFFECTS, "p")


@dataclass(frozen=True)
class Rules:
    sort: str = "suspense"
    adjusted: bool = True
    lowest_first: bool = False
    baseline: int | None = None
    min_stories: int = MIN_STORIES


def tabulate(design: Design, sample: Sample, rules: Rules) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The means and the differences, each with a raw row and an adjusted row."""
    stories, size = sample.stories, len(design.names)
    submitted = np.bincount(design.groups)
    noisy = design.count(stories["noise"] & ~design.usable) >= NOISE_SHARE * submitted
    means: list[Columns] = []
    tests: list[Columns] = []
    for measure in (name for name in MEASURES if name in stories):
        values = design.counted(stories[measure])
        counts = design.count(~np.isnan(values))
        if not counts.any() and measure != rules.sort:
            continue
        enough = (counts >= rules.min_stories) & (counts >= USABLE_SHARE * submitted)
        reasons = np.select([noisy, ~enough], [NOISY, TOO_FEW], "")
        fit = Adjustment.fit(design, values, stories["length"].to_numpy(), reasons == "")
        for adjusted in (False, True):
            estimates = Estimates(design, values, fit if adjusted else None)
            shown = np.full(size, not adjusted) | (fit.reaches if fit else False)
            withheld = np.where((reasons == "") & ~shown, NO_OVERLAP, reasons)
            if adjusted:
                shown &= withheld == ""
            labels = {"measure": measure, "adjusted": adjusted}
            row = {
                name: np.where(shown, field, np.nan) for name, field in estimates.means().items()
            }
            row |= {"group": np.arange(size), "n": counts, "withheld": withheld}
            length = fit.length if fit and adjusted else np.nan
            means.append(_labelled(row, at_length=length, **labels))
            pairs = _pairs(withheld == "", rules, measure)
            tests += [_labelled(part, **labels) for part in estimates.differences(pairs)]

    names = dict(enumerate(design.names))
    table, differences = stacked(means, _MEAN_COLUMNS), stacked(tests, _TEST_COLUMNS)
    families = [differences["adjusted"], differences["measure"] == rules.sort]
    corrected = differences["p"].astype(float).groupby(families).transform(holm)
    return table.assign(group=table["group"].map(names)), differences.assign(
        group=differences["group"].map(names),
        against=differences["against"].map(names),
        p_holm=corrected,
        differs=corrected < 1 - LEVEL,
    )


def ranks(means: pd.DataFrame, differences: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """The groups in order. A tie spans the places from `rank` to `rank_worst`."""
    own = means[means["measure"] == rules.sort]
    raw, chosen = (own[own["adjusted"] == a].set_index("group") for a in (False, rules.adjusted))
    sign = -1 if rules.lowest_first else 1
    ranked = chosen["withheld"] == ""
    clear = differences[
        (differences["measure"] == rules.sort)
        & (differences["adjusted"] == rules.adjusted)
        & differences["differs"]
    ]
    ahead = clear["value"] * sign > 0
    winners, losers = (clear["group"].where(side, clear["against"]) for side in (ahead, ~ahead))
    wins, losses = (s.value_counts().reindex(chosen.index, fill_value=0) for s in (winners, losers))
    table = pd.DataFrame({"rank": 1 + losses, "rank_worst": ranked.sum() - wins})[ranked]
    table = table.astype("Int64").reindex(chosen.index)
    table["tied"] = (table["rank_worst"] > table["rank"]).fillna(False).astype(bool)
    table["withheld"] = chosen["withheld"]
    value = chosen["value"].where(ranked, raw["value"])
    return table.iloc[np.lexsort([-sign * value, ~ranked, chosen["withheld"] == NOISY])]


def _pairs(testable: BoolArray, rules: Rules, measure: str) -> Iterator[tuple[int, IntArray]]:
    groups, baseline = np.flatnonzero(testable), rules.baseline
    rest = groups[groups != baseline]
    if baseline is not None and testable[baseline]:
        yield baseline, rest
    if measure == rules.sort or (baseline is None and len(testable) <= GROUPS_FOR_ALL_PAIRS):
        yield from ((int(group), rest[place + 1 :]) for place, group in enumerate(rest))


def _labelled(columns: Columns, **labels: object) -> Columns:
    size = len(columns["group"])
    return columns | {name: np.full(size, label) for name, label in labels.items()}
