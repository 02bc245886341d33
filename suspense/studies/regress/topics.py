"""What each story is about, as the intensities of topics found by latent Dirichlet allocation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading import Progress

_VOCABULARY = 5000
_FITTED_ON = 2000  # stories
_CHUNK = 128  # stories
_PASSES = 10
# A topic that hardly any story has can fit those few exactly, and then wildly mispredict others.
_LEAST_SHARE, _LEAST_STORIES = 0.01, 5


def topic_intensities(
    texts: Callable[[], Iterator[str]],
    count: int,
    topics: int,
    seed: int = 0,
    progress: Progress | None = None,
) -> FloatArray:
    """(count, topics in use). `texts` is called twice, so that they are never all in memory."""
    fitted_on = np.random.default_rng(seed).permutation(count) < _FITTED_ON
    words = CountVectorizer(
        stop_words="english",
        token_pattern=r"\b[^\W\d_]{3,}\b",
        min_df=2,
        max_df=0.9,
        max_features=_VOCABULARY,
    )
    try:
        counts = words.fit_transform(t for t, kept in zip(texts(), fitted_on, strict=True) if kept)
    except ValueError as error:
        raise InputError(
            "The stories have too few words in common to find topics. Use --topics 0."
        ) from error
    # With no offset and no decay, each partial fit is one full pass of batch variational Bayes.
    model = LatentDirichletAllocation(
        topics,
        learning_decay=0.0,
        batch_size=counts.shape[0],
        total_samples=counts.shape[0],
        random_state=seed,
    )
    report = progress or (lambda done, total: None)
    work = _PASSES * counts.shape[0] + count
    for done in range(_PASSES):
        report(done * counts.shape[0], work)
        model.partial_fit(counts)
    parts: list[FloatArray] = []
    stream = texts()
    while chunk := list(islice(stream, _CHUNK)):
        report(work - count + len(parts) * _CHUNK, work)
        parts.append(model.transform(words.transform(chunk)))
    intensities = np.vstack(parts)
    return intensities[:, (intensities >= _LEAST_SHARE).sum(axis=0) >= _LEAST_STORIES]
