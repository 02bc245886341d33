"""Fit the turning points' weights on TRIPOD's train split; with --test, score those that ship.

Usage: python scripts/fit_turning_points.py DATA_FOLDER [--test]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from suspense import Story, analyze_many
from suspense.arrays import FloatArray
from suspense.extras import TURNING_POINTS_FILE
from suspense.measures.turning_points import NAMES, features, turning_points
from suspense.output import write_text
from suspense.story.tables import read_rows
from suspense.studies.statistics import mean_estimate

PENALTIES = (5, 15, 45, 135)
FOLDS = 6


def fit(tables: list[FloatArray], answers: list[list[int]], penalty: float) -> FloatArray:
    """A conditional logit for each point. The two weights of position go unpenalised."""
    rows, sizes = np.concatenate(tables), [len(table) for table in tables]
    starts = np.cumsum([0, *sizes[:-1]])
    chosen = sum(table[answer].T for table, answer in zip(tables, answers, strict=True))
    ridge = penalty * (np.arange(rows.shape[1]) >= 2)[:, None]

    def loss(flat: FloatArray) -> tuple[float, FloatArray]:
        weights = flat.reshape(-1, len(NAMES))
        scores = rows @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        shares = np.exp(scores - np.repeat(totals, sizes, axis=0))
        value = totals.sum() + (weights * (ridge * weights / 2 - chosen)).sum()
        return value, (rows.T @ shares - chosen + ridge * weights).ravel()

    start = np.zeros(rows.shape[1] * len(NAMES))
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(NAMES))


def distance(guess: list[int], film: dict) -> float:
    """TRIPOD's measure: the mean gap to the people's choice, in % of the synopsis's sentences."""
    return 100 * np.abs(np.subtract(guess, film["turning_points"])).mean() / len(film["sentences"])


def cross_validate(tables: list[FloatArray], films: list[dict], penalty: float) -> list[float]:
    distances = [0.0] * len(films)
    for fold in range(FOLDS):
        kept = [index for index in range(len(films)) if index % FOLDS != fold]
        weights = fit(
            [tables[i] for i in kept], [films[i]["turning_points"] for i in kept], penalty
        )
        for index in range(fold, len(films), FOLDS):
            guess = [point.scene for point in turning_points(tables[index] @ weights)]
            distances[index] = distance(guess, films[index])
    return distances


def report(label: str, distances: list[float], films: list[dict], train: list[dict]) -> None:
    usual = np.mean([np.divide(f["turning_points"], len(f["sentences"])) for f in train], axis=0)
    baseline = [distance(np.round(usual * len(film["sentences"])), film) for film in films]
    print(f"{label}, {len(films)} films")
    rows = {"ours": distances, "mean positions": baseline, "gap": np.subtract(distances, baseline)}
    for name, values in rows.items():
        mean = mean_estimate(np.array(values))
        print(f"  {name}: {mean.value:.2f} ({mean.low:.2f} to {mean.high:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--test", action="store_true")
    arguments = parser.parse_args()
    rows = list(read_rows(arguments.data / "turning_points.jsonl"))
    train = [film for film in rows if film["split"] == "train"]
    films = [film for film in rows if film["split"] == "test"] if arguments.test else train
    stories = [Story.from_scenes(film["sentences"]) for film in films]
    if arguments.test:
        found = [
            a.details["turning_points"] for a in analyze_many(stories, measures="turning-points")
        ]
        guesses = [[point["scene"] for point in points] for points in found]
        report("Test split", list(map(distance, guesses, films)), films, train)
        return
    analyses = analyze_many(stories)
    tables = [features(each.states, each.scenes["words"].to_numpy()) for each in analyses]
    tried = {penalty: cross_validate(tables, films, penalty) for penalty in PENALTIES}
    penalty = min(tried, key=lambda penalty: np.mean(tried[penalty]))
    report(f"Cross-validated on the train split, penalty {penalty}", tried[penalty], films, train)
    weights = fit(tables, [film["turning_points"] for film in films], penalty)
    names = ["log position", "log rest", "log length", *analyses[0].space.states]
    saved = {
        "format": 1,
        "source": "TRIPOD's train split (Papalampidi, Keller and Lapata 2019)",
        "heads": analyses[0].signature["heads"],
        "points": NAMES,
        "weights": dict(zip(names, weights.round(4).tolist(), strict=True)),
    }
    write_text(TURNING_POINTS_FILE, json.dumps(saved, indent=1) + "\n")


if __name__ == "__main__":
    main()
