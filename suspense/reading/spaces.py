"""State spaces: the few things that a scene can be."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from suspense.arrays import BoolArray
from suspense.errors import InputError


@dataclass(frozen=True)
class StateSpace:
    """`turning` states count towards `reversal`; `calm` is the one where nothing is at stake."""

    name: str
    states: tuple[str, ...]
    turning: tuple[str, ...] = ()
    calm: str | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if len(self.states) < 2 or len(set(self.states)) < len(self.states):
            raise InputError(f"The space {self.name!r} needs two or more states, each named once.")
        for state in (*self.turning, *filter(None, [self.calm])):
            if state not in self.states:
                raise InputError(f"The space {self.name!r} marks {state!r}, which is not a state.")

    @property
    def turning_mask(self) -> BoolArray:
        return np.isin(self.states, self.turning)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "states": list(self.states),
            "turning": list(self.turning),
            "calm": self.calm,
            "descriptions": dict(self.descriptions),
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> StateSpace:
        states, turning = tuple(saved["states"]), tuple(saved["turning"])
        return cls(saved["name"], states, turning, saved["calm"], saved["descriptions"])


_PLOT = {
    "steady": "nothing at stake moves",
    "mystery": "a question opens or is pursued",
    "threat": "danger gathers",
    "clash": "open conflict",
    "loss": "harm lands",
    "gain": "things turn out well",
    "reveal": "a hidden truth comes out",
}
_EMOTION = {
    "anger": "someone is angry",
    "disgust": "disgust or contempt",
    "fear": "fear or anxiety",
    "joy": "joy, love or amusement",
    "sadness": "sorrow",
    "surprise": "someone is startled",
    "neutral": "no strong feeling",
}
PLOT = StateSpace("plot", tuple(_PLOT), ("loss", "gain", "reveal"), "steady", _PLOT)
EMOTION = StateSpace("emotion", tuple(_EMOTION), (), "neutral", _EMOTION)
