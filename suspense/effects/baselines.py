"""Other ways to recommend, against which effects are measured."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from suspense.arrays import FloatArray, IntArray
from suspense.effects.importing import split_tags
from suspense.effects.similarity import nearness, unit
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.reading.embedder import load_embedder
from suspense.studies.batch import Run

# From the rows of the liked and the disliked stories to every story's score.
Scorer = Callable[[IntArray, IntArray], FloatArray]
_TOPICS = 100
_ALIKE_IN_LENGTH = 50  # stories


def genre_overlap(genres: pd.Series) -> Scorer:
    """The Jaccard overlap of a story's genres with all those of the liked stories."""
    table = pd.DataFrame([dict.fromkeys(cell, 1.0) for cell in split_tags(genres)])
    has = table.fillna(0).to_numpy(float)
    sizes = has.sum(axis=1)

    def score(likes: IntArray, _: IntArray) -> FloatArray:
        asked = has[likes].max(axis=0, initial=0)
        shared = has @ asked
        return np.asarray(shared / np.maximum(sizes + asked.sum() - shared, 1))

    return score


def plot_embedding(run: Run, embedder: StrPath | None, progress: Progress | None = None) -> Scorer:
    """As the default method, with the centred embedding of a story's text for its profile."""
    texts = [text for _, text in run.texts()]
    if embedder is None:
        found = _latent_semantics(texts)
    else:
        loaded, rows = load_embedder(embedder), []
        for text in texts:
            rows.append(loaded.embed([text])[0])
            if progress:
                progress(len(rows), len(texts))
        found = np.array(rows)
    points = unit(found - found.mean(axis=0))
    return lambda likes, dislikes: nearness(points, points[likes], points[dislikes])


def _latent_semantics(texts: list[str]) -> FloatArray:
    """Of the quick embeddings tried on the tuning half of the users, this recommended best."""
    rare = min(3, len(texts))
    words = TfidfVectorizer(sublinear_tf=True, min_df=rare, stop_words="english").fit_transform(
        texts
    )
    svd = TruncatedSVD(min(_TOPICS, *words.shape), random_state=0)
    with np.errstate(divide="ignore", invalid="ignore"):  # texts that are all the same
        return np.asarray(svd.fit_transform(words))


def same_lengths(scorer: Scorer, words: FloatArray, random: np.random.Generator) -> Scorer:
    """A method's scores, dealt at random among stories of like length: what length earns it."""
    order = np.argsort(words, kind="stable")
    bands = np.arange(len(words)) // _ALIKE_IN_LENGTH

    def score(likes: IntArray, dislikes: IntArray) -> FloatArray:
        scores, dealt = scorer(likes, dislikes).astype(float), np.empty(len(words))
        scores[[*likes, *dislikes]] = -np.inf
        dealt[order] = scores[order[np.argsort(bands + random.random(len(words)))]]
        return dealt

    return score
