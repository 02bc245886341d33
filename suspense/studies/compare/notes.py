"""What a reader of the leaderboard has to know."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from suspense.studies.compare.board import (
    GROUPS_FOR_ALL_PAIRS,
    NO_OVERLAP,
    NOISE_SHARE,
    NOISY,
    TOO_FEW,
    Rules,
)

_MOST_NAMED = 8


def notes(
    groups: pd.DataFrame,
    means: pd.DataFrame,
    differences: pd.DataFrame,
    rules: Rules,
    pair: str | None,
    keep_noise: bool,
) -> Iterator[str]:
    yield (
        "More suspense is not always a better story: a quiet one can be the better one. "
        "These figures describe stories, and do not grade them."
    )
    reasons = {
        NOISY: f"{NOISE_SHARE:.0%} or more of the stories are looping, word salad or shuffled",
        TOO_FEW: f"fewer than {rules.min_stories} stories, or under half, have the measure",
        NO_OVERLAP: "lengths do not overlap enough to adjust for them (--raw ranks unadjusted)",
    }
    for reason, meaning in reasons.items():
        if len(names := groups.index[groups["withheld"] == reason]):
            yield f"Not ranked, because {meaning}: {_some(names)}."
    if noise := groups["noise"].sum():
        fate = "are counted in, as asked" if keep_noise else "are left out of every measure"
        yield f"Stories flagged as noise ({noise:,}) {fate}."
    if truncated := groups["truncated"].sum():
        yield (
            f"Stories cut off mid-sentence ({truncated:,}) have no ending, so they have no late "
            "suspense, cliffhanger or twist position. They count in the other measures."
        )
    if failed := groups["failed"].sum():
        yield f"Stories that could not be scored ({failed:,}) have reasons in stories.parquet."

    if (short := groups["usable"].sum() - groups["curves"].sum()) > groups["usable"].sum() / 10:
        yield (
            f"Stories of one scene ({short:,}) have no curve, twist or pivot. For such short ones, "
            "run the batch with a lower --scene-words and --window-words."
        )

    tests = differences[
        (differences["measure"] == rules.sort) & ~differences["adjusted"].astype(bool)
    ]
    counts = means[(means["measure"] == rules.sort) & ~means["adjusted"]].set_index("group")["n"]
    if pair and (unpaired := (tests["pairs"] == 0).sum()):
        yield (
            f"{unpaired:,} of {len(tests):,} pairs of groups have too few values of {pair} in "
            "common, and are compared unpaired."
        )
    elif pair and counts[groups["rank"].notna()].nunique() > 1:
        yield (
            "Groups have unequal numbers of usable stories. A difference uses the prompts both "
            "groups have, so it need not equal the gap between their means."
        )
    if rules.baseline is None and len(groups) > GROUPS_FOR_ALL_PAIRS:
        yield "With so many groups, only the ranking measure is tested. --baseline tests them all."


def _some(names: pd.Index) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
