"""How well a system's measures agree with people's ratings of it, beside its length alone.

suspense batch DATA/generated_hanna.jsonl.gz -o hanna
python scripts/evaluate_generated.py hanna
"""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

from suspense import Run, compare
from suspense.studies.statistics import holm

RATINGS = {"surprise": "surprise_mean", "engagement": "engagement_mean"}
FEWEST_SYSTEMS = 6


def partial_correlation(measure, rating, length):
    """Spearman's, holding length constant."""
    precision = np.linalg.pinv(
        stats.spearmanr(np.column_stack([measure, rating, length])).statistic
    )
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def agreement(measure, ratings, length):
    """Over the systems that have the measure, so length is taken over those same systems."""
    row = {"systems": len(measure)}
    for name, column in RATINGS.items():
        rating, words = ratings[column][measure.index], length[measure.index]
        test = stats.spearmanr(measure, rating)
        row |= {
            name: test.statistic,
            f"{name} p": test.pvalue,
            f"{name} by length": stats.spearmanr(words, rating).statistic,
            f"{name} given length": partial_correlation(measure, rating, words),
        }
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a batch of the HANNA stories")
    parser.add_argument("--keep-noise", action="store_true", help="count every rated story")
    options = parser.parse_args()
    run = Run.open(options.run)
    ratings = run.stories.groupby("system")[list(RATINGS.values())].mean()
    comparison = compare(run, "system", pair="prompt_id", keep_noise=options.keep_noise)
    length = comparison.groups["mean_length"]
    for title, left_out in (("All systems", []), ("Without the human stories", ["Human"])):
        rows = {}
        for measure in comparison.measures:
            for adjusted in (False, True):
                means = comparison.mean(measure, adjusted).drop(left_out)
                values = means["value"][means["withheld"] == ""]
                if len(values) >= FEWEST_SYSTEMS:
                    rows[measure + " (adjusted)" * adjusted] = agreement(values, ratings, length)
        table = pd.DataFrame(rows).T
        tests = [f"{name} p" for name in RATINGS]
        table[tests] = table[tests].apply(holm)
        alone = ratings.drop(left_out).corrwith(length, method="spearman").round(2).to_dict()
        print(f"{title}, by length alone: {alone}")
        print(f"{title}: Spearman's rho, and p after Holm's correction")
        print(table.round(2).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
