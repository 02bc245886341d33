"""What a model is shown and asked, for a state space."""

from __future__ import annotations

import random
from dataclasses import astuple, dataclass

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading.cache import cache_key
from suspense.reading.spaces import PLOT, StateSpace

# Raise this whenever the same prompt and model would give another reading.
PROMPTING = 1
# Scenes with nothing in them, in any language.
BLANKS = (" N/A", " ...", " [...]")
# Of a scene that tells the model nothing. Were it even, a scene with nothing at stake would have
# the most suspense of all.
CALM_SHARE = 0.8

_WORDING = {
    "opening": "Story:",
    "state": "This scene in one word:",
    "forecast": "The next scene in one word:",
}
# A model reads everyday words better than some of the plot states' own names.
_PLOT_WORDS = {
    "steady": ["calm", "steady"],
    "mystery": ["mystery", "puzzle"],
    "threat": ["danger", "threat"],
    "clash": ["conflict", "clash"],
    "loss": ["loss", "death"],
    "gain": ["success", "gain"],
    "reveal": ["discovery", "reveal"],
}
_EXAMPLES = 14  # twice over for a small space, so that the model expects the words to recur


@dataclass(frozen=True)
class Prompt:
    """`opening` leads the story; `cues` ask for the state and the forecast; `words` answer them."""

    opening: str
    cues: tuple[str, str]
    words: tuple[tuple[str, ...], ...]
    calm: int | None

    @classmethod
    def of(cls, space: StateSpace) -> Prompt:
        """Each description is shown as a scene, answered by its state's first word."""
        wording = _WORDING | dict(space.prompt)
        given = space.words or (_PLOT_WORDS if space == PLOT else {})
        words = {
            state: tuple(given.get(state) or [state.replace("_", " ")]) for state in space.states
        }
        spoken = [word.casefold() for own in words.values() for word in own]
        if twice := [word for word in spoken if spoken.count(word) > 1]:
            raise InputError(
                f"The space {space.name!r} has the word {twice[0]!r} twice. Change one."
            )
        told = {state: space.descriptions.get(state, state) for state in space.states}
        # Unlike `shuffle`, `random` gives the same numbers in every version of Python.
        chance = random.Random(0).random
        rounds = range(max(1, _EXAMPLES // len(words)))
        order = [state for _ in rounds for state in sorted(words, key=lambda _: chance())]
        lead, cues = wording["opening"], (f"\n{wording['state']}", f"\n{wording['forecast']}")
        examples = "".join(f"{lead} {told[s]}{cues[0]} {words[s][0]}\n\n" for s in order)
        calm = space.states.index(space.calm) if space.calm else None
        return cls(examples + lead, cues, tuple(words.values()), calm)

    @property
    def prior(self) -> FloatArray:
        count = len(self.words)
        if self.calm is None:
            return np.full(count, 1 / count)
        return np.where(np.arange(count) == self.calm, CALM_SHARE, (1 - CALM_SHARE) / (count - 1))

    @property
    def digest(self) -> str:
        return cache_key(ascii((PROMPTING, *astuple(self)))).hex()[:16]
