"""What rose and what fell between two drafts."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from suspense.analysis import Analysis, defined
from suspense.errors import InputError
from suspense.manuscript.alignment import Pairing, align
from suspense.manuscript.noise import MEANS, noise_limit
from suspense.manuscript.quotations import first_lines, last_lines
from suspense.manuscript.turns import twist_measure
from suspense.manuscript.view import View
from suspense.norms import Norms, choose_norms, signature_difference, with_verdicts
from suspense.output import StrPath
from suspense.reading import Progress
from suspense.reading.blocks import as_read
from suspense.scoring import measure
from suspense.settings import Settings
from suspense.story import Story, split_sentences

NO_CLEAR_CHANGE = "no clear change"
_NO_NOISE = (
    "No norms with measured noise match these settings, so no change can be called clear. "
    "`suspense norms build` measures it on your own books."
)


@dataclass(frozen=True)
class Change:
    """`noise` is how far shifted scene boundaries alone can move the value. NaN is unknown."""

    old: float
    new: float
    noise: float

    @property
    def verdict(self) -> str | None:
        """ "rose", "fell" or "no clear change"; None if a value or the noise is unknown."""
        if math.isnan(self.new - self.old + self.noise):
            return None
        if abs(self.new - self.old) <= self.noise:
            return NO_CLEAR_CHANGE
        return "rose" if self.new > self.old else "fell"

    @property
    def clear(self) -> bool:
        return self.verdict in ("rose", "fell")

    def to_dict(self) -> dict[str, Any]:
        values = {**asdict(self), "change": self.new - self.old, "verdict": self.verdict}
        return {name: defined(value) for name, value in values.items()}


@dataclass(frozen=True, kw_only=True)
class ChapterChange(Pairing):
    """`changes` is by measure. Pairs are (old, new), with None or "" for a draft that lacks it.

    `edits` opens the longest passage that only that draft has; `endings` has its last lines.
    In `places`, a split or merged chapter has the name of `other` for the draft that lacks it.
    """

    places: tuple[str, str]
    words: tuple[int | None, int | None]
    verdicts: tuple[str | None, str | None]
    edits: tuple[str, str]
    endings: tuple[str, str]
    changes: Mapping[str, Change]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"changes": {name: c.to_dict() for name, c in self.changes.items()}}


@dataclass(frozen=True, eq=False)
class Redraft:
    """Get one from `diff`. `changes` is of the whole story, by measure."""

    old: Analysis
    new: Analysis
    chapters: tuple[ChapterChange, ...]
    changes: Mapping[str, Change]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            "signature": self.new.signature,
            "notes": list(self.notes),
            "old": {"title": self.old.title, "summary": self.old.summary},
            "new": {"title": self.new.title, "summary": self.new.summary},
            "changes": {name: change.to_dict() for name, change in self.changes.items()},
            "chapters": [chapter.to_dict() for chapter in self.chapters],
        }


def diff(
    old: Story | Analysis,
    new: Story | Analysis,
    settings: Settings | None = None,
    *,
    genre: str | None = None,
    norms: Norms | StrPath | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Redraft:
    """Line up two drafts' chapters by content, and say which measures clearly moved."""
    settings = Settings.of(settings, options)
    signatures = [
        draft.signature if isinstance(draft, Analysis) else settings.signature(draft)
        for draft in (old, new)
    ]
    if difference := signature_difference(*signatures):
        raise InputError(
            f"The drafts have different settings ({difference}), so their figures do not compare. "
            "Name both manuscripts, or analyse them again alike."
        )
    chosen = choose_norms(signatures[0], norms, genre)
    noise = chosen.noise if chosen else {}
    before, after = (
        View(with_verdicts(_analysis(draft, settings, progress), chosen), chosen)
        for draft in (old, new)
    )
    texts = _chapter_texts(before), _chapter_texts(after)
    titles = (view.analysis.chapters["title"].fillna("").tolist() for view in (before, after))
    chapters = tuple(
        _chapter_change(pairing, (before, after), texts, noise)
        for pairing in align(*texts, *titles)
    )
    changes = _changes(MEANS, before.analysis.summary, after.analysis.summary, noise)
    return Redraft(
        before.analysis, after.analysis, chapters, changes, () if noise else (_NO_NOISE,)
    )


def _analysis(draft: Story | Analysis, settings: Settings, progress: Progress | None) -> Analysis:
    """Without the path, which takes most of a cached novel's time and is not compared."""
    if isinstance(draft, Analysis):
        if not draft.summary["words"]:
            raise InputError(f"{draft.title or 'A draft'} has no text to line its chapters up by.")
        return draft
    story = settings.cut(draft)
    reading = settings.loaded_reader.read(story, progress)
    signature = settings.signature(story)
    return measure(reading, story.scenes, story.chapters, signature=signature, title=story.title)


def _chapter_texts(view: View) -> list[str]:
    return list(view.analysis.scenes.groupby("chapter")["text"].agg("\n".join))


def _chapter_change(
    pairing: Pairing,
    views: tuple[View, View],
    texts: tuple[list[str], list[str]],
    noise: Mapping[str, float],
) -> ChapterChange:
    indices = pairing.old, pairing.new
    rows: list[dict[str, Any]] = [
        {} if at is None else view.analysis.chapters.iloc[at].to_dict()
        for view, at in zip(views, indices, strict=True)
    ]
    old, new = rows
    was, now = ("" if at is None else each[at] for each, at in zip(texts, indices, strict=True))
    first, second = (
        last_lines(view.text(row["ending_scene"])) if row else ""
        for view, row in zip(views, rows, strict=True)
    )
    measures = ("suspense", "cliffhanger", f"{twist_measure(views[1])}_peak")
    old_place, new_place = (
        "" if at is None else view.places[at]
        for view, at in zip(
            views, [pairing.other if at is None else at for at in indices], strict=True
        )
    )
    same = pairing.status == "unchanged"
    return ChapterChange(
        **vars(pairing),
        places=(old_place, new_place),
        words=(old.get("words"), new.get("words")),
        verdicts=(defined(old.get("verdict")), defined(new.get("verdict"))),
        edits=("", "") if same else _edits(was, now),
        endings=(first, second),
        changes=_changes(measures, old, new, noise),
    )


def _changes(
    measures: tuple[str, ...],
    old: Mapping[str, Any],
    new: Mapping[str, Any],
    noise: Mapping[str, float],
) -> dict[str, Change]:
    scenes = min(row["scenes"] for row in (old, new) if row)
    changes = {}
    for name in measures:
        before, after = (math.nan if row.get(name) is None else row[name] for row in (old, new))
        changes[name] = Change(before, after, noise_limit(noise, name, scenes))
    return changes


def _edits(old: str, new: str) -> tuple[str, str]:
    def only_in(sentences: list[str], others: list[str]) -> str:
        kept = set(map(as_read, others))
        runs = groupby(sentences, lambda sentence: as_read(sentence) in kept)
        passages = (" ".join(run) for in_both, run in runs if not in_both)
        return first_lines(max(passages, key=len, default=""))

    before, after = split_sentences(old), split_sentences(new)
    return only_in(before, after), only_in(after, before)
