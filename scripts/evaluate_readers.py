"""Each reader's agreement with people's ratings of suspense, and its speed, as a Markdown table.

Usage: python scripts/evaluate_readers.py DATA_FOLDER READER... [--every N] [--train PASSAGES]

A reader is `default`, or fields of `Settings` such as `model=NAME,states=emotion`. Add
`columns=A+B` to score other columns than `suspense`. With --train, passages of the train split and
their model-made labels stand in for the rated ones, which must never be used to choose a prompt.
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from suspense import Settings, Story, analyze, analyze_many
from suspense.arrays import FloatArray
from suspense.story.tables import read_rows


def passages(data: Path, train: int | None) -> tuple[list[str], FloatArray]:
    if train:
        runs = [run for run in read_rows(data / "passages.jsonl.gz") if run["split"] == "train"]
        chance = random.Random(0)
        rows = [chance.choice(run["passages"]) for run in chance.sample(runs, train)]
    else:
        rows = list(read_rows(data / "rated_passages.jsonl"))
    ratings = [row["suspense" if train else "suspense_mean"] for row in rows]
    return [" ".join(row["text"].split()) for row in rows], np.array(ratings)


def read(texts: list[str], settings: Settings) -> pd.DataFrame:
    """Each passage is one scene, with nothing before it."""
    if settings.rollouts:  # futures draw on their own chapter alone, and are written in batches
        return analyze(Story.from_scenes(texts, chapters=range(len(texts))), settings).scenes
    results = analyze_many([Story.from_scenes([text]) for text in texts], settings)
    for result in results:
        if isinstance(result, Exception):
            raise result
    return pd.concat([result.scenes for result in results])


def agreement(values: FloatArray, ratings: FloatArray) -> str:
    def rho(a: FloatArray, b: FloatArray) -> float:
        return stats.spearmanr(a, b).statistic

    low, high = stats.bootstrap(
        (values, ratings), rho, paired=True, n_resamples=1000, method="percentile", rng=0
    ).confidence_interval
    return f"{rho(values, ratings):.2f} ({low:.2f} to {high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("readers", nargs="+")
    parser.add_argument("--train", type=int)
    parser.add_argument("--every", type=int, default=1, help="take every Nth passage")
    arguments = parser.parse_args()
    texts, ratings = passages(arguments.data, arguments.train)
    texts, ratings = texts[:: arguments.every], ratings[:: arguments.every]
    words = np.array([len(text.split()) for text in texts])
    print("| Reader | Column | ρ (95% interval) | Words a second | Words a CPU second |")
    print("|---|---|---|---|---|")
    print(f"| length in words | | {agreement(words, ratings)} | | |")
    for reader in arguments.readers:
        given = dict(pair.split("=", 1) for pair in reader.split(",") if pair != "default")
        columns = given.pop("columns", "suspense").split("+")
        numbers = {name: int(value) for name, value in given.items() if value.isdecimal()}
        settings = Settings(**given | numbers, cache=False)
        read(["The model is loaded before the clock starts, by reading this."], settings)
        clock, cpu = time.perf_counter(), time.process_time()
        scenes = read(texts, settings)
        clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
        for column in columns:
            figure = agreement(scenes[column].to_numpy(), ratings)
            speeds = f"{words.sum() / clock:,.0f} | {words.sum() / cpu:,.0f}"
            print(f"| {reader} | {column} | {figure} | {speeds} |", flush=True)


if __name__ == "__main__":
    main()
