"""People's ratings, as the queries and answers of an evaluation."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from suspense.arrays import FloatArray, IntArray
from suspense.effects.catalogue import Catalogue
from suspense.effects.importing import ID_COLUMNS
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.story.tables import find_column, numbers, read_table, texts

LIKE, DISLIKE = 4, 2
FEWEST_LIKES = 50
HALVES = {"tuning": slice(0, None, 2), "reporting": slice(1, None, 2), "all": slice(None)}


@dataclass(frozen=True, eq=False)
class Audience:
    """`ratings` is (users, stories), NaN where unseen.

    `popularity` counts each story's ratings. With one half of the users, it leaves out theirs,
    which are the answers.
    """

    ratings: FloatArray
    popularity: FloatArray

    @classmethod
    def of(cls, source: pd.DataFrame | StrPath, catalogue: Catalogue, half: str) -> Audience:
        """Users with enough likes are dealt in turn into two halves, in the order of their ids."""
        table = source if isinstance(source, pd.DataFrame) else read_table(source)
        name = table.attrs.get("name", "The table")
        rated = pd.DataFrame(
            {
                "user": texts(table, find_column(table, "user_id", "user")),
                "story": texts(table, find_column(table, *ID_COLUMNS[1:], "id")),
                "rating": numbers(table, find_column(table, "rating")),
            }
        )
        rated["story"] = rated["story"].map(catalogue.lookup.rows)
        rated = rated.dropna().drop_duplicates(["user", "story"], keep="last")
        if rated.empty:
            raise InputError(
                f"{name} rates no story in the catalogue, whose ids are like "
                f"{catalogue.ids[0]!r}. Make it with the --id-column that the ratings use."
            )
        if not rated["rating"].between(0, 5).all():
            raise InputError(f"{name} has ratings outside 0 to 5. Put them on that scale.")
        likes = rated.loc[rated["rating"] >= LIKE, "user"].value_counts()
        keen = sorted(likes.index[likes >= FEWEST_LIKES], key=lambda user: (len(user), user))
        users = pd.Index(keen[HALVES[half]])
        if len(users) < 2:
            raise InputError(
                f"Users in {name} with {FEWEST_LIKES} likes in the catalogue: {len(keen)}. "
                "An evaluation needs 2 in the half that it uses."
            )
        rows, stories = users.get_indexer(rated["user"]), rated["story"].to_numpy(int)
        ratings, own = np.full((len(users), len(catalogue)), np.nan, np.float32), rows >= 0
        ratings[rows[own], stories[own]] = rated["rating"].to_numpy()[own]
        counted = stories if half == "all" else stories[~own]
        return cls(ratings, np.bincount(counted, minlength=len(catalogue)).astype(float))

    def queries(
        self, likes: int, dislikes: int, each: int, seed: int
    ) -> Iterator[tuple[int, IntArray, IntArray]]:
        """A user, some of their likes, and some of their dislikes or all that they have."""
        random = np.random.default_rng([seed, likes, dislikes])
        for user, ratings in enumerate(self.ratings):
            liked, disliked = np.flatnonzero(ratings >= LIKE), np.flatnonzero(ratings <= DISLIKE)
            for _ in range(each):
                yield (
                    user,
                    random.permutation(liked)[:likes],
                    random.permutation(disliked)[:dislikes],
                )
