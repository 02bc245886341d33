"""Score a reader on data that it was not fitted on: python scripts/evaluate_reader.py DATA

Prints the tables of docs/accuracy.md. Intervals are 95%, from resampling authors or stories.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from reader_data import labelled_runs
from scipy.stats import binomtest

from suspense import FittedReader, Story
from suspense.measures import information
from suspense.reading.fitting.labels import Labels, read_runs
from suspense.reading.fitting.scores import (
    REAL_TWIST,
    Agreement,
    auc,
    effect_aucs,
    rank_correlation,
)

PAIRS = Path(__file__).parent / "data" / "event_pairs.jsonl"
Statistic = Callable[[np.ndarray], float]


class Read:
    """Some stories' measures, scene by scene and end to end."""

    def __init__(self, reader: FittedReader, stories: Sequence[Story]) -> None:
        outputs = [e.outputs for e in reader.encoder.encode([story.scenes for story in stories])]
        read = [reader.heads.read(each, "plot") for each in outputs]
        self.outputs = np.concatenate(outputs)
        self.edges = np.cumsum([0, *map(len, outputs)])
        states, forecasts = map(np.concatenate, zip(*read, strict=True))
        self.suspense = information.suspense(forecasts)
        self.unsteady = 1 - forecasts[:, 0]
        self.rating = reader.heads.named(self.outputs, "rating")["suspense"]
        self.mass = states @ reader.space.turning_mask
        self.reversal = information.reversal(states, forecasts, reader.space.turning_mask)
        self.reversal[self.edges[:-1]] = 0

    def per_story(self, values: np.ndarray, reduce: Callable = np.mean) -> np.ndarray:
        return np.array([reduce(part) for part in np.split(values, self.edges[1:-1])])


def estimate(statistic: Statistic, rows: np.ndarray, clusters: np.ndarray | None = None) -> str:
    clusters = rows if clusters is None else clusters[rows]
    groups = [rows[clusters == cluster] for cluster in np.unique(clusters)]
    picks = np.random.default_rng(0).integers(len(groups), size=(300, len(groups)))
    draws = [statistic(np.concatenate([groups[at] for at in pick])) for pick in picks]
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return f"{statistic(rows):.3f} ({low:.2f} to {high:.2f})"


def row(what: str, result: str, **baselines: float) -> None:
    beside = "; ".join(f"{name.replace('_', ' ')} {value:.3f}" for name, value in baselines.items())
    print(f"| {what} | {result} | {beside} |", flush=True)


def suspense_row(
    what: str, read: Read, of: Callable, truth: np.ndarray, rows: np.ndarray, **more: Any
) -> None:
    """`of` takes a value for each scene to one for each of `truth`."""
    suspense = of(read.suspense)
    row(
        what,
        estimate(lambda at: rank_correlation(suspense[at], truth[at]), rows, more.pop("by", None)),
        unsteady=rank_correlation(of(read.unsteady)[rows], truth[rows]),
        direct=rank_correlation(of(read.rating)[rows], truth[rows]),
        **more,
    )


def test_split(reader: FittedReader, data: Path) -> None:
    runs = [run for run in labelled_runs(data) if run["split"] == "test"]
    labels = Labels.from_runs(runs)
    read = Read(reader, labels.stories)
    authors = np.repeat(labels.authors, np.diff(labels.edges))
    public = labels.rows(at for at, run in enumerate(runs) if run["set"] == "passages")
    plot, emotion = (Agreement.of(reader.heads, s, labels, read.outputs) for s in labels.spaces)
    later = public[labels.follows[public]]
    mass = auc(read.mass[later], labels.ratings["twist"][later] >= REAL_TWIST)
    for what, space, name, baselines in (
        (
            "Forecast gain, bits",
            plot,
            "forecast_gain",
            {"repeat": plot.scores(public)["repeat_gain"]},
        ),
        ("`reversal` finds twists, AUC", plot, "reversal_auc", {"turning_mass": mass}),
        ("`plot_twist` finds twists, AUC", plot, "plot_twist_auc", {}),
        ("Plot states, r", plot, "state_r", {}),
        ("Emotions, r", emotion, "state_r", {}),
    ):
        result = estimate(lambda at, s=space, n=name: s.scores(at)[n], public, authors)
        row(what, result, **baselines)
    rated = labels.ratings["suspense"]
    suspense_row("Suspense against its label, ρ", read, np.asarray, rated, public, by=authors)
    endings = labels.edges[1:][[run["set"] == "chapter-endings" for run in runs]] - 1
    what = f"`cliffhanger` at {len(endings)} chapter endings, ρ"
    suspense_row(what, read, np.asarray, rated, endings, by=authors)
    effects = reader.heads.chances(read.outputs)

    def mean_auc(at: np.ndarray) -> float:
        return float(np.nanmean(list(effect_aucs(effects, labels, at).values())))

    row(f"{len(effects)} effects, mean AUC", estimate(mean_auc, public, authors))


def people(reader: FittedReader, data: Path) -> None:
    passages = read_runs(data / "rated_passages.jsonl")
    stories = [Story.from_text(passage["text"]) for passage in passages]
    read, rated = Read(reader, stories), np.array([p["suspense_mean"] for p in passages])
    length = rank_correlation(np.array([story.words for story in stories]), rated)
    what = f"Suspense in {len(passages)} rated passages, ρ"
    suspense_row(what, read, read.per_story, rated, np.arange(len(rated)), length=length)
    variants = read_runs(data / "rated_story.jsonl")
    read = Read(reader, [Story.from_scenes(variant["segments"]) for variant in variants])
    rated = np.array(variants[0]["suspense_mean"])
    curve = read.suspense.reshape(len(variants), -1).mean(axis=0)
    position = rank_correlation(np.arange(len(rated)), rated)
    row(
        "Suspense in one rated story, ρ", f"{rank_correlation(curve, rated):.3f}", position=position
    )


def films(reader: FittedReader, data: Path) -> None:
    plots = read_runs(data / "films" / "plots.jsonl.gz")
    stories = [Story.from_text(plot["plot"]) for plot in plots]
    read, words = Read(reader, stories), np.array([story.words for story in stories])
    for what, tag, scores in (
        ("Mean suspense", "suspenseful", read.per_story(read.suspense)),
        ("Peak `reversal`", "plot twist", read.per_story(read.reversal, np.max)),
    ):
        tagged = np.array([tag in plot["tags"] for plot in plots])
        result = estimate(lambda at, s=scores, t=tagged: auc(s[at], t[at]), np.arange(len(plots)))
        row(f"{what} finds films tagged `{tag}`, AUC", result, length=auc(words, tagged))


def reveals(reader: FittedReader, data: Path) -> None:
    tales = read_runs(data / "twist_stories.jsonl")
    stories = [Story.from_text(tale["text"]) for tale in tales]
    read = Read(reader, stories)
    found, at_end, chance = [], [], []
    for tale, story, first in zip(tales, stories, read.edges, strict=False):
        letters = ["".join(filter(str.isalpha, scene.text)) for scene in story.scenes]
        reveal = "".join(filter(str.isalpha, tale["reveal"]))
        middle = "".join(letters).rindex(reveal) + len(reveal) // 2
        scene = np.searchsorted(np.cumsum(list(map(len, letters))), middle, side="right")
        ranked = read.reversal[first : first + len(letters)] * [not s.scrap for s in story.scenes]
        found.append(np.sum(ranked >= ranked[scene]) <= 3)
        at_end.append(scene >= len(letters) - 3)
        chance.append(3 / len(letters))
    what = f"Reveal in the top 3 scenes of {len(tales)} stories"
    row(what, share(found), chance=np.mean(chance), guess_the_end=np.mean(at_end))


def events(reader: FittedReader, _data: Path) -> None:
    pairs = read_runs(PAIRS)
    for kind in dict.fromkeys(pair["kind"] for pair in pairs):
        texts = [pair[side] for pair in pairs if pair["kind"] == kind for side in ("tense", "calm")]
        tense, calm = (
            Read(reader, [Story.from_scenes([t]) for t in texts]).suspense.reshape(-1, 2).T
        )
        row(f"{len(tense)} pairs ordered rightly: {kind}", share(tense > calm), chance=0.5)


def share(hits: Sequence[bool]) -> str:
    low, high = binomtest(int(np.sum(hits)), len(hits)).proportion_ci(method="wilson")
    return f"{np.mean(hits):.0%} ({low:.0%} to {high:.0%})"


def main() -> None:
    studies = {study.__name__: study for study in (test_split, people, reveals, events, films)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=studies, default=studies)
    parser.add_argument("--reader", type=Path)
    parser.add_argument("--precision")
    options = parser.parse_args()
    reader = FittedReader.load(options.reader, precision=options.precision)
    for name in options.only:
        studies[name](reader, options.data)


if __name__ == "__main__":
    main()
