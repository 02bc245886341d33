"""Findings about how chapters, and the story, end."""

from __future__ import annotations

import math

from suspense.manuscript.moments import Ending, Section
from suspense.manuscript.quotations import last_lines
from suspense.manuscript.view import View
from suspense.manuscript.wording import state_name
from suspense.norms import VERDICTS, Rank, verdict

_MOST = 3
# Tension lingers in the forecast, so a calm close after a storm can be "mostly open" and not pull.
_OPEN, _CLOSED = VERDICTS[-1:], VERDICTS[:2]
_STORY_ENDS = dict(
    zip(
        VERDICTS,
        (
            "ends closed",
            "ends mostly closed",
            "ends neither open nor closed",
            "ends mostly open",
            "ends open",
        ),
        strict=True,
    )
)


def chapter_endings(view: View) -> tuple[Ending, ...]:
    """In order, for each chapter that has more than a scrap to judge."""
    chapters, forecasts = view.analysis.chapters, view.analysis.forecasts
    endings = []
    for scene, value, rise in zip(
        *(chapters[name].tolist() for name in ("ending_scene", "cliffhanger", "cliffhanger_rise")),
        strict=True,
    ):
        if math.isnan(value):
            continue
        rank = view.norms.ending(value) if view.norms else None
        judged = verdict(rank.percentile) if rank else None
        claim = f"Suspense at its close is {_standing(rank, value)}"
        if judged in _OPEN:
            ahead = view.analysis.space.states[int((forecasts[scene] * view.stirring).argmax())]
            claim += f", with {state_name(ahead)} in the air"
        endings.append(
            Ending(
                **view.at(scene),
                quotation=last_lines(view.text(scene)),
                claim=f"{claim}.",
                value=value,
                rank=rank,
                rise=rise,
                verdict=judged,
            )
        )
    return tuple(endings)


def strongest_and_weakest(view: View, endings: tuple[Ending, ...]) -> tuple[Section, Section]:
    """The last chapter is left out: it has no next one to pull the reader into."""
    last = len(view.analysis.chapters) - 1
    ranked = sorted((each for each in endings if each.chapter < last), key=lambda each: -each.value)
    if view.norms is None:
        half = len(ranked) // 2
        strong, weak = ranked[:half], ranked[::-1][:half]
        notes = ["Without norms, these stand out only within this story."] * 2
    else:
        strong = [each for each in ranked if each.verdict in _OPEN]
        weak = [each for each in ranked[::-1] if each.verdict in _CLOSED]
        notes = ["", ""]
        if ranked and not strong:
            notes[0] = f"No chapter ends open. The best is {ranked[0].place}, {ranked[0].rank}."
        if ranked and not weak:
            notes[1] = (
                f"No chapter ends closed. The lowest is {ranked[-1].place}, {ranked[-1].rank}."
            )
    if not any(notes) or not (strong or weak or view.norms):
        notes = ["" if strong or weak else "There are too few chapters to compare."] * 2
    return (
        Section("strongest_endings", "Strongest chapter endings", tuple(strong[:_MOST]), notes[0]),
        Section("weakest_endings", "Weakest chapter endings", tuple(weak[:_MOST]), notes[1]),
    )


def story_ending(view: View, endings: tuple[Ending, ...]) -> Section:
    found: tuple[Ending, ...] = ()
    if "truncated" in view.analysis.flags:
        note = "The text stops mid-sentence, so it has no ending to judge."
    elif not endings:
        note = "There is too little to judge the ending by."
    else:
        last = endings[-1]
        claim = f"Suspense at the story's close is {_standing(last.rank, last.value)}."
        if last.verdict:
            claim = f"The story {_STORY_ENDS[last.verdict]}: suspense at its close is {last.rank}."
        found = (Ending(**{**vars(last), "claim": claim}),)
        note = "" if last.verdict else "Without norms, it cannot be called open or closed."
    return Section("ending", "The ending", found, note)


def _standing(rank: Rank | None, value: float) -> str:
    return str(rank) if rank else f"{value:.2f} bits"
