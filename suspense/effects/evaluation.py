"""The published evaluation of recommendation by effects, on people's ratings."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suspense.analysis import defined
from suspense.arrays import FloatArray, IntArray
from suspense.effects import baselines
from suspense.effects.audience import DISLIKE, HALVES, LIKE, Audience
from suspense.effects.baselines import Scorer
from suspense.effects.catalogue import Catalogue
from suspense.effects.outside import WEIGHT, blended
from suspense.effects.query import METHODS, Example, Query
from suspense.effects.recommendation import best, open_catalogue
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.story.tables import optional_column
from suspense.studies.batch import Run
from suspense.studies.statistics import ClusterBootstrap, intervals

QUERIES = ((4, 2), (2, 0))  # likes, dislikes
DEPTHS = (10, 30)
DEFAULT = f"effects, {METHODS[0]}"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`table` has a row for each kind of query, depth and method.

    Each figure but `coverage` has `_low` and `_high`, its 95% interval over users. `hit_lead` and
    `relevance_lead` are how far the default method is ahead of the row's, paired by user.
    """

    stories: int
    users: int
    half: str
    queries_each: int
    table: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        rows = [{k: defined(v) for k, v in row.items()} for row in self.table.to_dict("records")]
        facts = {name: value for name, value in vars(self).items() if name != "table"}
        return {"format": 1, **facts, "results": rows}


def evaluate_recommendations(
    source: Run | Catalogue | StrPath,
    ratings: pd.DataFrame | StrPath,
    *,
    users: str = "reporting",
    queries: int = 20,
    seed: int = 0,
    embedder: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Recommend from a few of each user's ratings, and check the result against the rest.

    `users` is "tuning", "reporting" or "all". Given a run and not only a catalogue, there are also
    baselines from its text and from its `genres` column.
    """
    if users not in HALVES:
        raise InputError(f"--users is {', '.join(HALVES)}, not {users!r}.")
    if queries < 1 or seed < 0:
        raise InputError("--queries must be at least 1, and --seed at least 0.")
    if not isinstance(source, Run | Catalogue) and Path(source).is_dir():
        source = Run.open(source)
    run = source if isinstance(source, Run) else None
    catalogue = open_catalogue(source.folder if isinstance(source, Run) else source)
    audience, random = Audience.of(ratings, catalogue, users), np.random.default_rng(seed)
    scorers, notes = _scorers(catalogue, audience, random), []
    if run:
        scorers |= _text_baselines(run, scorers[DEFAULT], embedder, random, progress)
        notes.append(f"The plot embedding is from {embedder or 'latent semantic analysis'}.")
    else:
        notes.append("Name a run's folder for the baselines of genre, embedding and length.")
    if users == "all":
        notes.append("Popularity counts these users' own ratings, which flatters it.")

    rows = []
    for step, (likes, dislikes) in enumerate(QUERIES):
        asked = list(audience.queries(likes, dislikes, queries, seed))
        who, lists = np.array([user for user, _, _ in asked]), {}
        for name, scorer in scorers.items():
            lists[name] = np.array([_list(scorer, *query[1:], random) for query in asked])
            if progress:
                progress(step * len(scorers) + len(lists), len(QUERIES) * len(scorers))
        for depth in DEPTHS:
            cut = {name: picks[:, :depth] for name, picks in lists.items()}
            facts = {"likes": likes, "dislikes": dislikes, "depth": depth}
            rows += [facts | row for row in judge(cut, who, audience.ratings, seed)]
    table = pd.DataFrame(rows)
    return Evaluation(len(catalogue), len(audience.ratings), users, queries, table, tuple(notes))


def judge(
    lists: dict[str, IntArray], who: IntArray, ratings: FloatArray, seed: int = 0
) -> list[dict[str, Any]]:
    """Each method's figures, from its (queries, depth) picks. The first method is the default."""
    bootstrap, freedom = ClusterBootstrap(who, seed=seed), len(np.unique(who)) - 1
    draws = {name: _draws(ratings[who[:, None], picks], bootstrap) for name, picks in lists.items()}
    default, rows = next(iter(draws.values())), []
    for name, own in draws.items():
        row: dict[str, Any] = {"method": name}
        with np.errstate(invalid="ignore"):
            leads = {f"{key}_lead": default[key] - own[key] for key in ("hit", "relevance")}
            for figure, values in (own | leads).items():
                found = intervals(values, freedom)
                ends = {"": found["value"], "_low": found["low"], "_high": found["high"]}
                least = -np.inf if figure in leads else 0
                most = 1 if figure in ("hit", "liked", "disliked", "unseen", "novelty") else np.inf
                row |= {figure + end: float(v.clip(least, most)) for end, v in ends.items()}
        rows.append(row | {"coverage": len(np.unique(lists[name])) / ratings.shape[1]})
    return rows


def _draws(given: FloatArray, bootstrap: ClusterBootstrap) -> dict[str, FloatArray]:
    """`given` is (queries, depth): the user's rating of each pick."""
    shares = [(given >= LIKE).mean(1), (given <= DISLIKE).mean(1), np.isnan(given).mean(1)]
    means, _ = bootstrap.means(np.column_stack([shares[0] > 0, *shares]))
    hit, liked, disliked, unseen = means.T
    with np.errstate(divide="ignore", invalid="ignore"):
        relevance = np.where(disliked[0] > 0, liked / disliked, np.nan)
        harmonic = 2 * relevance * unseen / (relevance + unseen)
    return {
        "hit": hit,
        "liked": liked,
        "disliked": disliked,
        "unseen": unseen,
        "relevance": relevance,
        "novelty": unseen,
        "harmonic_mean": harmonic,
    }


def _list(
    scorer: Scorer, likes: IntArray, dislikes: IntArray, random: np.random.Generator
) -> IntArray:
    scores = scorer(likes, dislikes)
    # Ties fall at random, since a catalogue's order can follow popularity.
    order = random.permutation(len(scores))
    order = order[~np.isin(order, [*likes, *dislikes])]
    return order[best(scores[order], max(DEPTHS))]


def _scorers(
    catalogue: Catalogue, audience: Audience, random: np.random.Generator
) -> dict[str, Scorer]:
    def by(method: str, catalogue: Catalogue = catalogue) -> Scorer:
        def score(*sides: IntArray) -> FloatArray:
            liked, disliked = ([Example.at(catalogue, row) for row in side] for side in sides)
            return Query(catalogue, liked, disliked).scores(method)

        return score

    default, popularity = by(METHODS[0]), audience.popularity
    scorers = {f"effects, {method}": by(method) for method in METHODS}
    if catalogue.scenes is not None:
        scorers["effects, unshrunk"] = by(METHODS[0], replace(catalogue, scenes=None))
    return scorers | {
        "effects + popularity": lambda *sides: blended(default(*sides), popularity, WEIGHT),
        "random": lambda *_: random.random(len(catalogue)),
        "most popular": lambda *_: popularity,
    }


def _text_baselines(
    run: Run,
    default: Scorer,
    embedder: str | None,
    random: np.random.Generator,
    progress: Progress | None,
) -> dict[str, Scorer]:
    stories, found = run.stories[run.stories["error"].isna()], {}
    if genres := optional_column(run.carried, "genres", "genre"):
        found["genre overlap"] = baselines.genre_overlap(stories[genres])
    return found | {
        "plot embedding": baselines.plot_embedding(run, embedder, progress),
        "same lengths": baselines.same_lengths(default, stories["words"].to_numpy(float), random),
    }
