"""What to tell a story's writer: its findings, and how its figures stand among other books'."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from suspense.analysis import Analysis, defined
from suspense.manuscript import endings, tension, turns
from suspense.manuscript.moments import Ending, Moment, Section, Stretch, Twist
from suspense.manuscript.view import View
from suspense.norms import Norms, Rank, choose_norms, with_verdicts
from suspense.output import StrPath

SCENE_MEASURES = ("suspense", "plot_twist", "reversal", "predictability", "complexity", "pivot")
PATH_MEASURES = ("speed", "volume", "circuitousness")


@dataclass(frozen=True, eq=False)
class Findings:
    """Get them from `assess`.

    `analysis` has its chapters' verdicts by these `norms`. `endings` has each chapter's that can
    be judged, and `ranks` each whole-book measure's that can be placed. `notes` qualify them all.
    """

    analysis: Analysis = field(repr=False)
    norms: Norms | None
    sections: Mapping[str, Section]
    endings: tuple[Ending, ...] = field(repr=False)
    ranks: Mapping[str, Rank]
    notes: tuple[str, ...]

    @property
    def strongest_endings(self) -> tuple[Ending, ...]:
        return cast("tuple[Ending, ...]", self.sections["strongest_endings"].moments)

    @property
    def weakest_endings(self) -> tuple[Ending, ...]:
        return cast("tuple[Ending, ...]", self.sections["weakest_endings"].moments)

    @property
    def twists(self) -> tuple[Twist, ...]:
        return cast("tuple[Twist, ...]", self.sections["twists"].moments)

    @property
    def slack(self) -> tuple[Stretch, ...]:
        return cast("tuple[Stretch, ...]", self.sections["slack"].moments)

    @property
    def climax(self) -> Moment | None:
        return next(iter(self.sections["climax"].moments), None)

    @property
    def ending(self) -> Ending | None:
        return cast("Ending | None", next(iter(self.sections["ending"].moments), None))

    @property
    def pivotal(self) -> tuple[Moment, ...]:
        return self.sections["pivotal"].moments

    @property
    def teasers(self) -> tuple[Moment, ...]:
        return self.sections["teasers"].moments

    def to_dict(self) -> dict[str, Any]:
        """The analysis's JSON form, with findings and percentiles added."""
        content = self.analysis.to_dict()
        content["notes"] += self.notes
        content["findings"] = {
            key: {"moments": [each.to_dict() for each in section.moments], "note": section.note}
            for key, section in self.sections.items()
        }
        content["norms"] = self.norms and {
            "description": self.norms.description,
            "books": len(self.norms.reference),
            "genre": self.norms.genre or None,
        }
        content["percentiles"] = {name: rank.to_dict() for name, rank in self.ranks.items()}
        if self.norms:
            view = View(self.analysis, self.norms)
            columns = [
                view.percentiles(name, view.column(name)).tolist() for name in SCENE_MEASURES
            ]
            for scene, *values in zip(content["scenes"], *columns, strict=True):
                scene["percentiles"] = dict(zip(SCENE_MEASURES, map(defined, values), strict=True))
        return content

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)


def assess(
    analysis: Analysis, *, genre: str | None = None, norms: Norms | StrPath | None = None
) -> Findings:
    """The story's findings, judged by `norms`, or by the shipped ones if its signature has any."""
    chosen = choose_norms(analysis.signature, norms, genre)
    analysis = with_verdicts(analysis, chosen)
    view = View(analysis, chosen)
    closes = endings.chapter_endings(view)
    twists, climax = turns.twists(view), tension.climax(view)
    sections = (
        *endings.strongest_and_weakest(view, closes),
        twists,
        tension.slack_stretches(view),
        climax,
        endings.story_ending(view, closes),
        turns.pivotal_moments(view),
        tension.teasers(view, twists.moments + climax.moments),
    )
    ranks, unplaced = _ranks(analysis, chosen)
    notes = tuple(_notes(analysis, unplaced))
    return Findings(analysis, chosen, {each.key: each for each in sections}, closes, ranks, notes)


def book_measures(analysis: Analysis) -> dict[str, tuple[float, int]]:
    """Each defined measure of the whole story, with the scenes or windows that it spans."""
    names = (*SCENE_MEASURES, "plot_twist_peak", "reversal_peak", "forecast_gain")
    found = {name: (analysis.summary[name], len(analysis.scenes)) for name in names}
    if path := analysis.path:
        found |= {name: (getattr(path, name), path.windows) for name in PATH_MEASURES}
    return {name: pair for name, pair in found.items() if pair[0] is not None}


def _ranks(analysis: Analysis, norms: Norms | None) -> tuple[dict[str, Rank], list[str]]:
    if norms is None:
        return {}, []
    ranks = {name: norms.book(name, *pair) for name, pair in book_measures(analysis).items()}
    placed = {name: rank for name, rank in ranks.items() if rank}
    return placed, [name for name in ranks if name not in placed]


def _notes(analysis: Analysis, unplaced: list[str]) -> list[str]:
    notes = {
        "Some figures have no percentile, as too few reference books are this long.": unplaced,
        f"Over the {analysis.space.name} states, suspense is how open the next state is, which "
        "need not be tension. The plot states follow readers' suspense.": (
            analysis.space.name != "plot"
        ),
    }
    return [note for note, holds in notes.items() if holds]
