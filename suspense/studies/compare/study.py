"""From runs to a comparison."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from suspense.errors import InputError
from suspense.story.prose import opening
from suspense.story.tables import cell_text, find_column, optional_column, texts
from suspense.studies.compare.board import MIN_STORIES, Rules, ranks, tabulate
from suspense.studies.compare.comparison import Comparison
from suspense.studies.compare.design import Design
from suspense.studies.compare.notes import notes
from suspense.studies.compare.sample import FLAGS, Sample, measure_called
from suspense.studies.compare.shapes import Shapes
from suspense.studies.pool import RUN, Metadata, Pool, Runs, listed

MOST_GROUPS = 200
_NO_GROUP = "(none)"


def compare(
    runs: Runs,
    by: str | Sequence[str] = (),
    *,
    pair: str | bool = True,
    baseline: str | None = None,
    sort: str = "suspense",
    adjusted: bool = True,
    lowest_first: bool = False,
    min_stories: int = MIN_STORIES,
    keep_noise: bool = False,
    metadata: Metadata = None,
    seed: int = 0,
) -> Comparison:
    """Compare the groups that the columns `by` make: by default `system`, or each of several runs.

    `pair` names the column of prompts. True finds `prompt_id` or `prompt`; False pairs nothing.
    `metadata` is a table of more columns, matched by id.
    """
    sort = measure_called(sort)
    if min_stories < 2:
        raise InputError("A rank needs at least 2 stories. Raise --min-stories.")
    pool = Pool.open(runs, metadata)
    columns = [pool.column(name, "--by") for name in listed(by)] or [_usual_grouping(pool)]
    prompt_column = _prompt_column(pool, pair, columns)
    labels = _labels(pool, columns)
    prompts = texts(pool.given, prompt_column) if prompt_column else pd.Series("", labels.index)
    grouping = " / ".join(columns)

    sample = Sample.of(pool)
    stories = sample.stories
    usable = ~stories["failed"] & (keep_noise | ~stories["noise"])
    design = Design.of(labels, prompts, usable.to_numpy(), seed=seed)
    if baseline is not None:
        baseline = group_called(baseline, design.names, grouping)
    base = None if baseline is None else design.names.index(baseline)
    # A table's steps have no fixed size, so their number is too loose a length to rank by.
    adjusted = adjusted and sample.unit == "words"
    rules = Rules(sort, adjusted, lowest_first, base, min_stories)
    means, differences = tabulate(design, sample, rules)
    shapes = Shapes(design, sample)
    groups = ranks(means, differences, rules).join([_counts(design, sample), shapes.summary(base)])
    groups = groups.rename_axis("group")
    return Comparison(
        by=grouping,
        pair=prompt_column,
        baseline=baseline,
        sort=sort,
        adjusted=adjusted,
        unit=sample.unit,
        signature=pool.runs[0].signature,
        notes=tuple(notes(groups, means, differences, rules, prompt_column, keep_noise)),
        groups=groups,
        means=means,
        differences=differences,
        curves=shapes.curves(),
        twists=shapes.twists().reindex(groups.index),
        states=shapes.states().reindex(groups.index),
        stories=stories.assign(group=labels.to_numpy(), prompt=prompts.to_numpy(), usable=usable),
    )


def group_called(name: object, groups: Sequence[str], by: str) -> str:
    """The group of that name or, failing that, the only one of that name in any case."""
    wanted = cell_text(name)
    alike = [group for group in groups if group.casefold() == wanted.casefold()]
    if wanted in groups or len(alike) == 1:
        return wanted if wanted in groups else alike[0]
    shown = ", ".join(opening(group, 40) for group in groups[:30]) + ", …" * (len(groups) > 30)
    raise InputError(f"There is no {by} called {wanted!r}. Use one of: {shown}.")


def _usual_grouping(pool: Pool) -> str:
    if len(pool.runs) > 1:
        return RUN
    return find_column(pool.given, "system", "model", "folder", option="--by")


def _prompt_column(pool: Pool, pair: str | bool, by: list[str]) -> str | None:
    if not isinstance(pair, str):
        found = optional_column(pool.given, "prompt_id", "prompt") if pair else None
        return None if found in by else found
    if (column := pool.column(pair, "--pair")) in by:
        raise InputError(f"{column!r} cannot both make the groups and pair their stories.")
    return column


def _labels(pool: Pool, columns: list[str]) -> pd.Series:
    first, *rest = (texts(pool.given, column).replace("", _NO_GROUP) for column in columns)
    labels = first.str.cat([part.to_numpy() for part in rest], sep=" / ") if rest else first
    if (count := labels.nunique()) > MOST_GROUPS:
        raise InputError(
            f"{' / '.join(columns)!r} makes {count:,} groups, and the limit is {MOST_GROUPS}. "
            "Name a coarser column with --by."
        )
    return labels


def _counts(design: Design, sample: Sample) -> pd.DataFrame:
    stories = sample.stories
    lengths = design.by_group(stories["length"].to_numpy())
    columns = {
        "stories": lengths.size().to_numpy(),
        "usable": design.count(design.usable),
        **{flag: design.count(stories[flag]) for flag in ("failed", *FLAGS)},
        "mean_length": lengths.mean().to_numpy(),
        **{f"length_p{share}": lengths.quantile(share / 100).to_numpy() for share in (5, 50, 95)},
    }
    return pd.DataFrame(columns, design.names)
