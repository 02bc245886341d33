"""Making a catalogue from a table of titles and tags, in any taxonomy."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from suspense.effects.building import numeric_columns
from suspense.effects.catalogue import Catalogue, Tag
from suspense.effects.titles import near, suggestion
from suspense.errors import InputError
from suspense.output import StrPath
from suspense.story.tables import cell_text, find_column, optional_column, read_table, texts

ID_COLUMNS = ("id", "story_id", "movie_id", "item_id", "book_id")
TITLE_COLUMNS = ("title", "name", "story", "film", "movie", "book")
_TAG_COLUMNS = ("tags", "elements", "tag", "element", "labels", "keywords")
# In order of precedence, so that a tag may hold a comma where bars part the tags.
_SEPARATORS = "|;\n,"
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_SPOILER = re.compile(
    r"\b(?:twist|ending|finale|revers|reveal|betray|dies|death of|killed|spoiler|false victory)",
    re.IGNORECASE,
)
_TICKS = {"1", "true", "yes", "y", "x"}
_BLANKS = {"0", "false", "no", "n", ""}


def import_catalogue(
    source: pd.DataFrame | StrPath,
    *,
    title_column: str | None = None,
    tags_column: str | None = None,
    id_column: str | None = None,
    spoilers: Iterable[str] = (),
) -> Catalogue:
    """A story's tags may share a cell, take a row each, or be ticked in a column each.

    Tags that speak of a twist, an ending or a death are spoilers, and so are those in `spoilers`.
    """
    table = source if isinstance(source, pd.DataFrame) else read_table(source)
    name = table.attrs.get("name", "The table")
    title = find_column(table, *_names(title_column, TITLE_COLUMNS), option="--title-column")
    id = find_column(table, id_column) if id_column else optional_column(table, *ID_COLUMNS)
    titles = texts(table, title)
    if (blank := titles == "").any():
        raise InputError(f"{name} has no title at {_place(table, blank)}. Fill it in.")
    listed, used = _tags(table.drop(columns=list({title, id or title})), tags_column)
    codes, ids = _stories(table, titles, id)
    firsts = np.unique(codes, return_index=True)[1]

    places: dict[str, int] = {}
    spellings: list[str] = []
    tagged: list[set[int]] = [set() for _ in ids]
    for story, cell in zip(codes, listed, strict=True):
        for tag in cell:
            if places.setdefault(tag_key(tag), len(places)) == len(spellings):
                spellings.append(tag)
            tagged[story].add(places[tag_key(tag)])
    if not places:
        raise InputError(f"{name} has no tags. Name their column with --tags-column.")
    hidden = {find_tag(tag, spellings) for tag in spoilers}
    bare = sum(not tags for tags in tagged)
    rest = table.drop(columns=list({title, id or title, *used})).iloc[firsts]
    return Catalogue(
        ids=ids,
        titles=titles.iloc[firsts].tolist(),
        tags=[
            Tag(tag, spoiler=place in hidden or bool(_SPOILER.search(tag_key(tag))))
            for place, tag in enumerate(spellings)
        ],
        tagged=[sorted(tags) for tags in tagged],
        columns=numeric_columns(rest),
        notes=(f"Stories with no tags, which nothing can match: {bare:,}.",) if bare else (),
    )


def tag_key(tag: str) -> str:
    return " ".join(re.split(r"[\s_-]+", tag.strip().casefold()))


def find_tag(name: str, names: list[str]) -> int:
    keys = [tag_key(each) for each in names]
    if tag_key(name) not in keys:
        raise InputError(
            f"The catalogue has no element called {name!r}.{suggestion(near(name, names))}"
        )
    return keys.index(tag_key(name))


def split_tags(cells: Iterable[Any], separators: str = _SEPARATORS) -> list[list[str]]:
    """Each cell's tags: a list as it is, and text at the first separator that the column uses."""
    cells = [cell if pd.api.types.is_list_like(cell) else cell_text(cell) for cell in cells]
    text = "".join(cell for cell in cells if isinstance(cell, str))
    separator = next((mark for mark in separators if mark in text), None)

    def parts(cell: Any) -> Iterable[Any]:
        if not isinstance(cell, str):
            return cell
        # A list that pandas or a JSON export wrote into a CSV cell.
        if cell == "[]" or (cell.startswith(("['", '["')) and cell.endswith("]")):
            return [single or double for single, double in _QUOTED.findall(cell)]
        return cell.split(separator) if separator else [cell]

    return [
        [tag for part in parts(cell) if (tag := " ".join(cell_text(part).split()))]
        for cell in cells
    ]


def _tags(table: pd.DataFrame, column: str | None) -> tuple[list[list[str]], list[str]]:
    """Each row's tags, and the columns that they came from."""
    if column is None and not optional_column(table, *_TAG_COLUMNS):
        marks = table.astype(object).map(lambda cell: cell_text(cell).casefold())
        ticked = marks.loc[:, marks.isin(_TICKS | _BLANKS).all() & marks.isin(_TICKS).any()]
        if ticked.shape[1] > 1:
            names = ticked.columns.astype(str)
            return [names[row].tolist() for row in ticked.isin(_TICKS).to_numpy()], list(ticked)
    column = find_column(table, *_names(column, _TAG_COLUMNS), option="--tags-column")
    return split_tags(table[column]), [column]


def _stories(table: pd.DataFrame, titles: pd.Series, id: str | None) -> tuple[Any, list[str]]:
    """Which story each row is about, and the stories' ids: by default, their titles and years."""
    if id is None:
        year = optional_column(table, "year")
        years = texts(table, year).map(lambda cell: cell and f" ({cell})") if year else ""
        codes, ids = pd.factorize(titles + years)
        return codes, [str(number + 1) for number in range(len(ids))]
    name, given = table.attrs.get("name", "The table"), texts(table, id)
    if (blank := given == "").any():
        raise InputError(f"{name} has no {id} at {_place(table, blank)}. Fill it in.")
    if (clash := titles != titles.groupby(given.to_numpy()).transform("first")).any():
        raise InputError(
            f"{name} gives the {id} {given[clash].iloc[0]!r} a second title at "
            f"{_place(table, clash)}. Give each story its own."
        )
    codes, ids = pd.factorize(given)
    return codes, list(ids)


def _names(chosen: str | None, usual: tuple[str, ...]) -> tuple[str, ...]:
    return (chosen,) if chosen else usual


def _place(table: pd.DataFrame, rows: pd.Series) -> str:
    return f"{table.attrs.get('unit', 'row')} {rows.idxmax()}"
