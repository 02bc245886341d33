"""Findings about where a story turns: its twists and its pivotal moments."""

from __future__ import annotations

import numpy as np

from suspense.arrays import FloatArray
from suspense.manuscript.moments import Moment, Section, Twist
from suspense.manuscript.quotations import telling_lines, twist_lines
from suspense.manuscript.view import View, peaks
from suspense.manuscript.wording import state_name

MOST_TWISTS = 5
# A twist is among the sharpest turns of the reference's scenes, by this percentile.
TWIST_PERCENTILE = 95
# And what came passes its forecast by this share.
_LEAST_EXCESS = 0.15
# Any long book has a few such scenes. They are mild if its sharpest is under this percentile.
_MILD_UNDER = 25
_ALSO_LIKELY = 0.2  # the share of a forecast at which its second state is named too
_PIVOT_PERCENTILE = 60
_MOST_PIVOTS = 5
_SCENES_TO_A_PIVOT = 4


def twist_measure(view: View) -> str:
    return "reversal" if view.analysis.space.turning else "plot_twist"


def twist_scores(view: View) -> FloatArray:
    """NaN at every scene that is not a twist."""
    values, excess = _turns(view)
    sharp = excess.max(axis=1) >= _LEAST_EXCESS
    if view.norms:
        sharp &= view.percentiles(twist_measure(view), values) >= TWIST_PERCENTILE
    return np.where(sharp, values, np.nan)


def twists(view: View) -> Section:
    values, excess = _turns(view)
    found = [_twist(view, scene, excess) for scene in peaks(twist_scores(view), MOST_TWISTS, 2)]
    if found and view.norms:
        rank = view.norms.book(f"{twist_measure(view)}_peak", found[0].value, len(view))
        mild = rank and rank.percentile < _MILD_UNDER
        note = f"These are mild turns: the sharpest is {rank}." if mild else ""
    elif found:
        note = "Without norms, these stand out only within this story."
    elif sharpest := peaks(values, 1, 0):
        nearest = _twist(view, sharpest[0], excess)
        note = (
            f"No twist stands out. The sharpest turn, in {nearest.place}, is slight: "
            f"{state_name(nearest.came)} is {_shares(nearest.foreseen, nearest.share)}."
        )
    else:
        note = "No twist stands out." if len(view) > 1 else "A twist needs two scenes."
    return Section("twists", "Twists", tuple(found), note)


def pivotal_moments(view: View) -> Section:
    """The sharpest change in each part of the story, so that together they span it."""
    states, values = view.states, view.column("pivot")
    change = np.diff(states, axis=0, prepend=states[:1])
    # A lull is a large pivot too, but nothing happens in it that a summary would tell.
    eventful = view.stirring[change.argmax(axis=1)]
    scores = np.where(
        eventful & (view.percentiles("pivot", values) >= _PIVOT_PERCENTILE), values, np.nan
    )
    parts = min(_MOST_PIVOTS, max(len(view) // _SCENES_TO_A_PIVOT, 1))
    scenes: list[int] = []
    part = (view.positions * parts).astype(int)
    while best := peaks(scores, 1, 1, avoid=scenes):
        scenes += best
        scores[part == part[best]] = np.nan
    found = []
    for scene in sorted(scenes):
        left, entered = (
            view.analysis.space.states[int(pick(change[scene]))] for pick in (np.argmin, np.argmax)
        )
        rank = view.rank("pivot", values[scene])
        claim = f"The story turns from {state_name(left)} to {state_name(entered)}"
        found.append(
            Moment(
                **view.at(scene),
                quotation=telling_lines(view.text(scene), entered),
                claim=f"{claim}. The change is {rank}." if rank else f"{claim}.",
                value=float(values[scene]),
                rank=rank,
            )
        )
    note = "" if found else "No scene changes the story's course enough to single out."
    return Section("pivotal", "Pivotal moments, for a summary", tuple(found), note)


def _turns(view: View) -> tuple[FloatArray, FloatArray]:
    """The twist measure, NaN at lulls; and by how much each state that counts beat its forecast."""
    space, states = view.analysis.space, view.states
    excess = states - np.vstack([states[:1], view.analysis.forecasts[:-1]])
    counts = space.turning_mask if space.turning else view.stirring
    turned = (excess * counts).max(axis=1) > 0 if space.turning else counts[excess.argmax(axis=1)]
    return np.where(turned, view.column(twist_measure(view)), np.nan), excess * counts


def _shares(foreseen: float, share: float) -> str:
    return f"{foreseen:.0%} of the forecast, {share:.0%} of the scene"


def _twist(view: View, scene: int, excess: FloatArray) -> Twist:
    names, forecast = view.analysis.space.states, view.analysis.forecasts[scene - 1]
    came = int(excess[scene].argmax())
    expected = int(forecast.argmax())
    foreseen, share = float(forecast[came]), float(view.states[scene, came])
    value = float(view.column(twist_measure(view))[scene])
    rank = view.rank(twist_measure(view), value)
    likely = [expected] + [
        state
        for state in np.argsort(-forecast)[1:2]
        if forecast[state] >= _ALSO_LIKELY and came not in (state, expected)
    ]
    arrival = "far more of it came" if came == expected else f"{state_name(names[came])} came"
    claim = f"Expected {' or '.join(state_name(names[state]) for state in likely)}; {arrival}"
    claim += f" ({_shares(foreseen, share)})."
    closes_story = scene == view.analysis.chapters["ending_scene"].iat[-1]
    return Twist(
        **view.at(scene),
        quotation=twist_lines(view.text(scene), names[came], closes_story),
        claim=f"{claim} The turn is {rank}." if rank else claim,
        value=value,
        rank=rank,
        expected=names[expected],
        came=names[came],
        foreseen=foreseen,
        share=share,
    )
