"""Measure the narrative elements: their number, their agreement with people, and a query's speed.

suspense batch DATA/films/plots.jsonl.gz --text-column plot --id-column movieId -o films
suspense batch DATA/novels/*.txt -o novels
python scripts/evaluate_effects.py DATA films novels [counts] [tags] [triples] [speed]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import suspense
from suspense import Catalogue, Run, Story
from suspense.effects.baselines import plot_embedding
from suspense.effects.elements import FEWEST, MOST, Profile
from suspense.effects.importing import split_tags
from suspense.effects.ontology import load_ontology
from suspense.effects.query import METHODS, Query
from suspense.story.tables import read_table

# Elements beside the tags that people gave films, paired by meaning before any was measured.
PAIRS = {
    "pervasive humour": "comedy",
    "pervasive longing": "romantic",
    "pervasive dread": "suspenseful",
    "pervasive eeriness": "paranormal",
    "pervasive revulsion": "horror",
    "pervasive puzzlement": "mystery",
    "pervasive wryness": "satire",
    "tragic ending": "tragedy",
    "late reversal": "plot twist",
}
catalogue_of = cache(suspense.build_catalogue)


def counts(given: argparse.Namespace) -> None:
    """How many elements a story gets, and whether that follows its length."""
    sets = {"film plots": (analysis for _, analysis in given.films.analyses())}
    for name, file in (
        ("short stories", "twist_stories.jsonl"),
        ("generated", "generated_eqbench.jsonl.gz"),
    ):
        sets[name] = (
            suspense.analyze(Story.from_text(t)) for t in read_table(given.data / file)["text"]
        )
    sets["novels"] = (analysis for _, analysis in given.novels.analyses())
    for name, analyses in sets.items():
        rows = []
        for analysis in analyses:
            profile = Profile.of(analysis)
            margins = [match.margin for match in profile.matches(load_ontology())]
            size, faint = len(margins), min(margins, default=0) <= 0
            rows.append((analysis.summary["words"], size, faint, profile.kind == "synopsis"))
        words, sizes, faint, synopsis = np.array(rows).T
        print(
            f"{name}: {len(rows)}, median {np.median(words):.0f} words; elements: mean "
            f"{sizes.mean():.1f}, {sizes.min()} to {sizes.max()}; under {FEWEST} "
            f"{np.mean(sizes < FEWEST):.1%}, with faint ones {faint.mean():.1%}, at {MOST} "
            f"{np.mean(sizes == MOST):.1%}; ρ with words {stats.spearmanr(words, sizes)[0]:.2f}; "
            f"read as synopses {synopsis.mean():.1%}"
        )


def tags(given: argparse.Namespace) -> None:
    """How often an element is found in films that people gave the matching tag, and in the rest."""
    catalogue = catalogue_of(given.films)
    stories = given.films.stories
    tagged = split_tags(stories.loc[stories["error"].isna(), "tags"])
    has = pd.DataFrame(catalogue.matrix.toarray(), columns=[tag.name for tag in catalogue.tags])
    for element, tag in PAIRS.items():
        marked = np.array([tag in own for own in tagged])
        shares = (f"{has[element][group].mean():.0%}" for group in (marked, ~marked))
        print(element, tag, marked.sum(), *shares, sep=" | ")
    spread = has.mean().quantile([0, 0.1, 0.5, 0.9, 1]).round(2)
    print(f"Share of films with an element, by quantile: {spread.to_dict()}")


def triples(given: argparse.Namespace) -> None:
    """Which of two stories is nearer a third. The triples' own texts are the catalogue."""
    table = read_table(given.data / "similarity_triples.jsonl")
    texts = table[["anchor_text", "text_a", "text_b"]].to_numpy().ravel().tolist()
    with tempfile.TemporaryDirectory() as folder:
        run = suspense.batch(texts, Path(folder) / "run")
        if run.failed:
            raise SystemExit(f"{run.failed} of the triples' texts were not scored.")
        catalogue = suspense.build_catalogue(run, kind="synopsis")
        embedded = plot_embedding(run, None)
    scorers = {
        method: lambda row, method=method: Query.of(catalogue, f"id:{catalogue.ids[row]}").scores(
            method
        )
        for method in METHODS
    }
    scorers["plot embedding"] = lambda row: embedded(np.array([row]), np.array([], int))
    truth = np.where(table["text_a_is_closer"].astype(bool), 1, -1)
    for name, scorer in scorers.items():
        leads = [-np.diff(scorer(row)[row + 1 : row + 3])[0] for row in range(0, len(texts), 3)]
        # A tie counts as half right.
        right = ((np.sign(leads) * truth + 1) / 2).sum()
        interval = stats.binomtest(round(right), len(truth)).proportion_ci(method="wilson")
        print(f"{name}: {right / len(truth):.1%} ({interval.low:.0%} to {interval.high:.0%})")


def speed(given: argparse.Namespace) -> None:
    """Whole queries by title, with their explanations, over the films repeated to 9,000."""
    small, random = catalogue_of(given.films), np.random.default_rng(0)
    rows = np.arange(9000) % len(small)
    large: Catalogue = replace(
        small,
        ids=[str(number) for number in range(len(rows))],
        titles=[f"Story {number}" for number in range(len(rows))],
        tagged=[small.tagged[row] for row in rows],
        columns={name: values[rows] for name, values in small.columns.items()},
        profiles=small.profiles[rows],
        scenes=small.scenes[rows],
    )
    for options in ({}, {"method": "paper"}, {"blend": "n_ratings"}):
        taken = []
        for _ in range(200):
            names = [large.titles[row] for row in random.choice(len(large), 6, replace=False)]
            start = time.process_time()
            suspense.recommend(large, names[:4], names[4:], **options)
            taken.append(1000 * (time.process_time() - start))
        print(f"{options}: median {np.median(taken):.1f} ms of CPU; the first {taken[0]:.0f} ms")


def main() -> None:
    studies = {study.__name__: study for study in (counts, tags, triples, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("films", type=Run.open, help="the run of the film plots")
    parser.add_argument("novels", type=Run.open, help="the run of the reference novels")
    parser.add_argument("studies", nargs="*", default=list(studies))
    given = parser.parse_args()
    for name in given.studies:
        print(f"\n{name}")
        studies[name](given)


if __name__ == "__main__":
    main()
