"""A comparison's tables, in words and rounded figures."""

from __future__ import annotations

import math

import pandas as pd

from suspense.report.sheets import NOTHING, Sheet, figures, p_values, ranges
from suspense.studies.compare import MEASURES, Comparison
from suspense.studies.compare.board import NO_OVERLAP, NOISY, TOO_FEW

_WITHHELD = {NOISY: "noise", TOO_FEW: "too few", NO_OVERLAP: "no overlap"}


def heading(comparison: Comparison) -> str:
    basis = "length-adjusted" if comparison.adjusted else "raw"
    return f"Each {comparison.by}, ranked by {basis} {spoken(comparison.sort)}"


def method(comparison: Comparison) -> str:
    stories, pair = comparison.groups["stories"].sum(), comparison.pair
    how = (
        f"Intervals are clustered by {pair}, and tests are paired on it."
        if pair
        else "Stories count as independent. If they share prompts, name that column with --pair."
    )
    return f"{stories:,} stories in {len(comparison.groups)} groups. {how}"


def spoken(measure: str) -> str:
    return measure.replace("_", " ")


def board(comparison: Comparison) -> Sheet:
    groups, sort = comparison.groups, comparison.sort
    columns = {
        "Rank": [_rank(*row) for row in groups[["rank", "rank_worst"]].to_numpy()],
        **_names(comparison),
        **_means(comparison, sort),
        f"Mean\n{comparison.unit}": figures(groups["mean_length"], ",.0f"),
        "Cut\noff": figures(groups["truncated"], ","),
        "Loop": figures(groups["looping"], ","),
    }
    rarer = {"Salad": "salad", "Shuffled": "shuffled", "Failed": "failed"}
    columns |= {
        name: figures(groups[flag], ",") for name, flag in rarer.items() if groups[flag].any()
    }
    ties = (
        " = marks a tie, and the places that it spans, after Holm's correction over all pairs."
        * bool(groups["tied"].any())
    )
    caption = f"± is a 95% bootstrap interval, and n the usable stories.{_length(comparison, sort)}"
    return Sheet(heading(comparison), columns, caption + ties, labels=2)


def differences(comparison: Comparison) -> Sheet | None:
    """The ranking measure, against the baseline or else between each group and the next."""
    sort, adjusted, baseline = comparison.sort, comparison.adjusted, comparison.baseline
    if baseline is not None:
        tests, raw = (
            comparison.against_baseline(sort, a).drop(baseline) for a in (adjusted, False)
        )
    else:
        ranked = list(comparison.groups.index[comparison.groups["rank"].notna()])
        tests, raw = (
            comparison.between(ranked[:-1], ranked[1:], sort, a) for a in (adjusted, False)
        )
    if raw["value"].isna().all():
        return None
    places = _places(comparison, sort)
    columns = _names(comparison, tests.index.get_level_values("group"))
    if comparison.pair:
        columns["Pairs"] = _pairs(raw)
    if adjusted:
        columns["Adjusted"] = _with_reach(tests, f"+.{places}f")
    columns |= {"Raw": _with_reach(raw, f"+.{places}f"), **_test(tests)}
    if comparison.pair:
        columns["Wins"] = figures(tests["wins"], ".0%")
    title = f"difference from {'the next in rank' if baseline is None else baseline}"
    caption = (
        f"Hedges's g is the {'adjusted' if adjusted else 'raw'} difference in standard deviations. "
        "Holm's correction over all pairs is in p, and not in the intervals."
    ) + " Wins is the share of prompts on which it scores higher." * bool(comparison.pair)
    return Sheet(f"{_capital(spoken(sort))}: {title}", columns, caption)


def shapes(comparison: Comparison) -> Sheet:
    groups = comparison.groups
    columns = _names(comparison) | {
        "Curves": figures(groups["curves"], ","),
        "Likeness": _with_reach(groups, "z.2f", "likeness", "likeness_high"),
        "Pooled\nentropy": _with_reach(groups, ".2f", "pooled_entropy", "pooled_entropy_high"),
        "Mean pivot\n(SE)": [
            mean if error == NOTHING else f"{mean} ({error})"
            for mean, error in zip(
                *(figures(groups[name], ".4f") for name in ("mean_pivot", "mean_pivot_se")),
                strict=True,
            )
        ],
    }
    caption = (
        "Likeness is the mean correlation between two of a group's suspense curves: near 1, its "
        "stories all have one shape. Pooled entropy is that of its average state, in bits."
    )
    if comparison.baseline is not None:
        columns["Curve\ndistance"] = _banded(groups, "curve_distance", ".2f")
        columns["State\ndistance"] = _banded(groups, "state_distance", ".2f")
        caption += (
            f" Distances are from {comparison.baseline}: the root-mean-square gap between mean "
            "curves, in bits, and the share of the average state that differs."
        )
    return Sheet("Shape", columns, caption + " None of these is adjusted for length.")


def twists(comparison: Comparison) -> Sheet | None:
    if comparison.twists.isna().all(axis=None):
        return None
    columns = _names(comparison) | {
        "n": figures(comparison.mean("twist_position", False)["n"], ","),
        **{part: figures(shares, ".0%") for part, shares in comparison.twists.items()},
    }
    caption = "The share of stories whose strongest turn is in each fifth of their length."
    return Sheet("Where twists fall", columns, caption)


def overview(comparison: Comparison) -> Sheet:
    """Every other measure in a column."""
    columns, adjusted = _names(comparison), comparison.adjusted
    for name in comparison.measures[1:]:
        chosen, raw = comparison.mean(name, adjusted), comparison.mean(name, False)
        form = f".{_places(comparison, name)}f"
        differs = comparison.against_baseline(name, adjusted)["differs"].eq(True)
        unadjusted = chosen["value"].isna() & raw["value"].notna()
        cells = _with_reach(chosen[["value", "high"]].fillna(raw[["value", "high"]]), form)
        marks = ["*" if d else "†" if u else " " for d, u in zip(differs, unadjusted, strict=True)]
        counts = [f"({count:,})" for count in raw["n"]]
        columns[spoken(name)] = [
            f"{cell}{mark}{count:>{max(map(len, counts))}}"
            for cell, mark, count in zip(cells, marks, counts, strict=True)
        ]
    caption = "The usable n is in brackets."
    if adjusted:
        caption += " † is a raw figure, whose adjustment is withheld."
    if comparison.baseline is not None:
        caption += f" * differs from {comparison.baseline}, after Holm's correction."
    title = f"Other measures, {'adjusted for length' if adjusted else 'raw'}"
    return Sheet(title, columns, caption + " --full gives each its own table, raw and adjusted.")


def measure(comparison: Comparison, name: str) -> Sheet:
    columns = _names(comparison) | _means(comparison, name)
    caption = MEASURES[name] + _length(comparison, name)
    if (baseline := comparison.baseline) is not None:
        tests = comparison.against_baseline(name, comparison.adjusted)
        columns["Difference"] = _with_reach(tests, f"+.{_places(comparison, name)}f")
        columns |= _test(tests)
        caption += (
            f" Differences from {baseline} are {'adjusted' if comparison.adjusted else 'raw'}."
        )
    return Sheet(_capital(spoken(name)), columns, caption)


def lengths(comparison: Comparison) -> Sheet:
    groups = comparison.groups
    counts = ("stories", "usable", "failed", "truncated", "looping", "salad", "shuffled")
    spread = (groups[f"length_p{share}"] for share in (50, 5, 95))
    columns = _names(comparison) | {f"Median {comparison.unit}": ranges(*spread, ",.0f")}  # type: ignore[call-arg]
    columns |= {name.capitalize(): figures(groups[name], ",") for name in counts}
    return Sheet("Lengths and faults", columns, "Brackets hold the middle 90% of lengths.")


def _names(comparison: Comparison, only: pd.Index | None = None) -> dict[str, list[str]]:
    # The space keeps a user's column from taking the place of one of ours with its name.
    return {_capital(comparison.by) + " ": list(comparison.groups.index if only is None else only)}


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _rank(best: int, worst: int) -> str:
    if pd.isna(best):
        return NOTHING
    return str(best) if best == worst else f"={best}–{worst}"


def _places(comparison: Comparison, name: str) -> int:
    """Enough decimals to give a typical interval two digits."""
    means = comparison.mean(name, False)
    reach = (means["high"] - means["value"]).median()
    return min(max(1 - math.floor(math.log10(reach)), 2), 5) if reach > 0 else 3


def _with_reach(
    table: pd.DataFrame, form: str, value: str = "value", high: str = "high"
) -> list[str]:
    values = figures(table[value], form)
    reaches = figures(table[high] - table[value], form.lstrip("+"))
    return [v if r == NOTHING else f"{v} ±{r}" for v, r in zip(values, reaches, strict=True)]


def _banded(groups: pd.DataFrame, name: str, form: str) -> list[str]:
    return ranges(groups[name], groups[f"{name}_low"], groups[f"{name}_high"], form)


def _means(comparison: Comparison, name: str) -> dict[str, list[str]]:
    raw, adjusted = comparison.mean(name, False), comparison.mean(name, True)
    form = f".{_places(comparison, name)}f"
    cells = zip(_with_reach(adjusted, form), adjusted["withheld"], strict=True)
    return {
        "n": figures(raw["n"], ","),
        "Adjusted": [_WITHHELD.get(reason, cell) for cell, reason in cells],
        "Raw": _with_reach(raw, form),
    }


def _length(comparison: Comparison, name: str) -> str:
    length = comparison.mean(name, True)["at_length"].iloc[0]
    return "" if math.isnan(length) else f" Adjusted to {length:,.0f} {comparison.unit}."


def _pairs(tests: pd.DataFrame) -> list[str]:
    return ["unpaired" if cell == "0" else cell for cell in figures(tests["pairs"], ",.0f")]


def _test(tests: pd.DataFrame) -> dict[str, list[str]]:
    return {"g": figures(tests["g"], "+.2f"), "p": p_values(tests["p_holm"])}
