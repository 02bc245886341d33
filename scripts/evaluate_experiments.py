"""How often each experiment's test cries wolf at p < .05, and how far an ablation reaches.

python scripts/evaluate_experiments.py            # simulated series; no model
python scripts/evaluate_experiments.py NOVEL      # also a real text's own series and edits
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


def removals(analysis: suspense.Analysis, count: int) -> Iterator[pd.DataFrame]:
    """What removing each of the first `count` scenes does to every later one."""
    scenes, text = analysis.scenes, Passages(analysis.scenes)
    for scene in range(min(count, len(scenes) - 1)):
        variant = text.edited(text.numbered(str(scene + 1), "scenes"), "", count + 40)
        (edited,) = subjects.reread(analysis, [variant], suspense.Settings())
        later = edited.scenes.set_axis(variant.index).loc[scene + 1 :, ["suspense", "reversal"]]
        together = scenes["chapter"][later.index] == scenes["chapter"][scene]
        yield (later - scenes.loc[later.index, later.columns]).assign(
            removed=scene,
            distance=later.index - scene,
            where=np.where(together, "same chapter", "later chapter"),
        )


def ordinary_clues(table: pd.DataFrame, placebos: int = 19) -> Iterator[Trial]:
    """Each scene as the clue to the next, with the scenes before it as placebos."""
    for scene in range(placebos, table["removed"].max() + 1):
        edits = table[table["removed"].between(scene - placebos, scene)]
        there, far_on = (
            against(changes.iloc[-1], changes.iloc[:-1])["p"]
            for changes in (edits["reversal"][scene + 1], edits.query("distance == 1")["reversal"])
        )
        yield {"placebos there": there, "placebos as far on": far_on, "both": max(there, far_on)}


def on_real_text(novel: Path, trials: int, removed: int) -> None:
    analysis = suspense.analyze(suspense.Story.from_file(novel))
    curve = analysis.scenes["suspense"]
    tests = (shift_differences(curve.to_numpy(), endings(len(curve))) for _ in range(trials))
    share = np.mean([shift_test([test])["p"] <= 0.05 for test in tests])
    print(f"\nSuspense has an SD of {curve.std():.2f} and autocorrelation {curve.autocorr():.2f}.")
    print(f"Share of p <= .05 for made-up endings on that curve: {share:.3f}")
    table = pd.concat(removals(analysis, removed))
    clues = pd.DataFrame(ordinary_clues(table)) <= 0.05
    print(f"And for {len(clues)} ordinary scenes as clues:", clues.mean().round(3).to_dict())
    bands = pd.cut(table["distance"], [0, 1, 2, 3, 5, 10, 40]).to_numpy()
    sizes = table["suspense"].abs().groupby([table["where"].to_numpy(), bands])
    print("\nAbsolute change in suspense (bits), by scenes after a removed scene")
    print(sizes.agg(["count", "median", "max"]).round(4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novel", nargs="?", type=Path)
    parser.add_argument("--trials", type=int, default=500)
    parser.add_argument("--removals", type=int, default=60, help="scenes of the novel")
    parser.add_argument("--no-simulation", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_simulation:
        tests = (one_book, many_books, rated, edits, shuffles)
        print("Share of p <= .05 with no true effect, by lag-1 autocorrelation")
        for test in tests:
            print(false_positives(test, arguments.trials).to_string(), flush=True)
    if arguments.novel:
        on_real_text(arguments.novel, arguments.trials, arguments.removals)


if __name__ == "__main__":
    main()
