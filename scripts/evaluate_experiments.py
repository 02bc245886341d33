"""How often each experiment's test cries wolf at p < .05, and how far an ablation reaches.

python scripts/evaluate_experiments.py            # simulated series; no model
python scripts/evaluate_experiments.py NOVEL...   # also a real text's own series and edits
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter

import suspense
from suspense.arrays import BoolArray, FloatArray
from suspense.studies.experiments import subjects
from suspense.studies.experiments.agreement import agreement
from suspense.studies.experiments.inference import against, shift_differences, shift_test
from suspense.studies.experiments.passages import Passages
from suspense.studies.statistics import mean_estimate

PERSISTENCE = (0.0, 0.5, 0.8, 0.9)
RANDOM = np.random.default_rng(2024)
Trial = dict[str, float]  # each test's p-value


def series(count: int, persistence: float) -> FloatArray:
    """AR(1), with unit variance."""
    noise = RANDOM.normal(size=count + 200) * np.sqrt(1 - persistence**2)
    return np.asarray(lfilter([1], [1, -persistence], noise)[200:])


def endings(count: int, longest: int = 30) -> BoolArray:
    return np.isin(np.arange(count), np.cumsum(RANDOM.integers(2, longest, count)))


def one_book(persistence: float) -> Trial:
    values, marks = series(300, persistence), endings(300)
    short = shift_differences(series(18, persistence), endings(18, 7))
    return {
        "endings, one book of 300 scenes": shift_test([shift_differences(values, marks)])["p"],
        "  t test, for comparison": stats.ttest_ind(values[marks], values[~marks]).pvalue,
        "endings, one book of 18 scenes": shift_test([short])["p"],
    }


def many_books(persistence: float) -> Trial:
    """Three books by each of eight authors, whose habits cancel out on average."""
    authors = np.repeat(np.arange(8), 3)
    books = [shift_differences(series(300, persistence), endings(300)) for _ in authors]
    effects = np.array([book[0, 0] for book in books]) + RANDOM.normal(0, 0.3, 8)[authors]
    return {
        "endings, 24 books, permutation": shift_test(books)["p"],
        "endings, 8 unlike authors, clustered": mean_estimate(effects, authors).p,
        "  books as independent, for comparison": stats.ttest_1samp(effects, 0).pvalue,
    }


def rated(persistence: float) -> Trial:
    found = {}
    for count in (20, 65, 300):
        value, rating = series(count, persistence), series(count, persistence)
        table = pd.DataFrame({"value": value, "rating": rating, "position": range(count)})
        own, position, _, partial = agreement(table, "")["p"]
        found |= {
            f"ratings, {count} scenes": own,
            f"ratings, {count} scenes, given position": partial,
            f"ratings, {count} scenes, position alone": position,
            f"  Spearman's test of {count}, for comparison": stats.spearmanr(value, rating).pvalue,
        }
    return found


def edits(persistence: float) -> Trial:
    """Neighbouring passages have like effects, and any one of them may be the clue."""
    changes = np.roll(series(20, persistence), RANDOM.integers(20))
    found = against(changes[0], changes[1:])
    return {"ablate, 19 placebos": found["p"], "ablate, by rank": found["p_permutation"]}


def shuffles(persistence: float) -> Trial:
    """A story whose scenes are already in a random order."""
    values = series(100, persistence)
    steps = [np.abs(np.diff(RANDOM.permutation(values))).mean() for _ in range(20)]
    found = against(steps[0], steps[1:])
    return {"shuffle, 19 shuffles": found["p"], "shuffle, by rank": found["p_permutation"]}


def false_positives(trial: Callable[[float], Trial], trials: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            persistence: (pd.DataFrame(trial(persistence) for _ in range(trials)) <= 0.05).mean()
            for persistence in PERSISTENCE
        }
    )


def removals(analysis: suspense.Analysis, count: int) -> Iterator[dict[str, object]]:
    """The change in suspense at each later scene, when one scene at random is removed."""
    scenes, text = analysis.scenes, Passages(analysis.scenes)
    for scene in RANDOM.choice(len(scenes) - 1, min(count, len(scenes) - 1), replace=False):
        variant = text.edited(text.numbered(str(scene + 1), "scenes"), "", len(scenes))
        (edited,) = subjects.reread(analysis, [variant], suspense.Settings())
        changes = edited.scenes["suspense"].set_axis(variant.index) - scenes["suspense"]
        for later in range(scene + 1, len(scenes)):
            together = scenes["chapter"][later] == scenes["chapter"][scene]
            where = "same chapter" if together else "later chapter"
            yield {"where": where, "distance": later - scene, "change": abs(changes[later])}


def on_real_text(novels: list[Path], trials: int, removed: int) -> None:
    analyses = [suspense.analyze(suspense.Story.from_file(novel)) for novel in novels]
    curves = [analysis.scenes["suspense"].to_numpy() for analysis in analyses]
    p_values = [
        shift_test([shift_differences(curve, endings(len(curve)))])["p"]
        for curve in curves
        for _ in range(trials)
    ]
    print(f"\nMade-up endings on real suspense curves: {np.mean(np.array(p_values) <= 0.05):.3f}")
    print("Lag-1 autocorrelation:", [round(pd.Series(curve).autocorr(), 2) for curve in curves])
    print("SD of suspense between scenes:", [round(float(curve.std()), 2) for curve in curves])
    table = pd.DataFrame(row for analysis in analyses for row in removals(analysis, removed))
    bands = pd.cut(table["distance"], [0, 1, 2, 3, 5, 10, 30, np.inf])
    print("\nAbsolute change in suspense (bits), by scenes after a removed scene")
    print(table.groupby(["where", bands])["change"].agg(["count", "median", "max"]).round(4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--removals", type=int, default=12, help="in each novel")
    parser.add_argument("--no-simulation", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_simulation:
        tests = (one_book, many_books, rated, edits, shuffles)
        print("Share of p <= .05 with no true effect, by lag-1 autocorrelation")
        print(pd.concat(false_positives(test, arguments.trials) for test in tests).to_string())
    if arguments.novels:
        on_real_text(arguments.novels, arguments.trials, arguments.removals)


if __name__ == "__main__":
    main()
