"""State spaces: the few things that a scene can be."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from suspense.arrays import BoolArray
from suspense.errors import InputError
from suspense.story.files import UnreadableError, decode, naming, read_bytes


@dataclass(frozen=True)
class StateSpace:
    """`turning` states count towards `reversal`; `calm` is the one where nothing is at stake.

    A prompted reader uses `words`, a state's answers where they are not its name, and `prompt`,
    the `state` and `forecast` cues where they are not the English ones.
    """

    name: str
    states: tuple[str, ...]
    turning: tuple[str, ...] = ()
    calm: str | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False)
    words: Mapping[str, list[str]] = field(default_factory=dict, compare=False)
    prompt: Mapping[str, str] = field(default_factory=dict, compare=False)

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
            **{key: dict(value) for key in ("words", "prompt") if (value := getattr(self, key))},
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> StateSpace:
        states, turning = tuple(saved["states"]), tuple(saved["turning"])
        wording = saved["descriptions"], saved.get("words", {}), saved.get("prompt", {})
        return cls(saved["name"], states, turning, saved["calm"], *wording)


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
SPACES = {space.name: space for space in (PLOT, EMOTION)}


def load_space(source: str | os.PathLike[str]) -> StateSpace:
    """A built-in space by name, or one from a TOML file."""
    if isinstance(source, str) and source.lower() in SPACES:
        return SPACES[source.lower()]
    path = Path(source)
    if not path.suffix and not os.path.isfile(path):  # noqa: PTH113 (is_file raises on a long name)
        raise InputError(
            f"There are no states called {str(source)!r}. Use {', '.join(SPACES)} or a TOML file."
        )
    with naming(path.name):
        try:
            table = tomllib.loads(decode(read_bytes(path)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UnreadableError(
                f'is not valid TOML: {error}. Give each state one line: name = "description", '
                "in straight quotes, with a name that has spaces or accents in quotes too."
            ) from error
        return _from_table(table, path.stem)


def _from_table(table: dict[str, Any], stem: str) -> StateSpace:
    if "states" not in map(str.lower, table):
        raise UnreadableError('has no [states] table. Add one, with lines like fear = "dread".')
    table = _keys(table, ("name", "states", "calm", "turning", "prompt"), "its top")
    if not isinstance(table["states"], dict):
        raise UnreadableError('needs [states] to be a table, with lines like fear = "dread".')
    descriptions: dict[str, str] = {}
    words = {}
    for key, entry in table["states"].items():
        state = _text(key, "a state's name")
        if state.lower() in map(str.lower, descriptions):
            raise UnreadableError(f"names the state {state!r} twice.")
        # In TOML, a line below a table's heading belongs to that table.
        if state == "turning" or (
            state in ("calm", "name") and isinstance(entry, str) and entry in table["states"]
        ):
            raise UnreadableError(f"has {state} = … among the states. Move it above [states].")
        given = entry if isinstance(entry, dict) else {"description": entry}
        given = _keys(given, ("description", "words"), f"the state {state!r}")
        descriptions[state] = _text(given.get("description"), f"the description of {state!r}")
        if "words" in given:
            words[state] = _texts(given["words"], f"the words of {state!r}")
    prompt = _keys(table.get("prompt", {}), ("opening", "state", "forecast"), "[prompt]")
    name = _text(table.get("name", stem), "the name")
    space = StateSpace(
        name,
        tuple(descriptions),
        tuple(_texts(table.get("turning", []), "turning")),
        _text(table["calm"], "calm") if "calm" in table else None,
        descriptions,
        words,
        {key: _text(cue, f"the prompt's {key}") for key, cue in prompt.items()},
    )
    if SPACES.get(name, space) != space:
        raise UnreadableError(f'has the name of the built-in {name} space. Add name = "another".')
    return space


def _keys(table: Any, known: Collection[str], place: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UnreadableError(f"needs {place} to be a table of {', '.join(known)}.")
    for key in table:
        if key.lower() not in known:
            raise UnreadableError(f"has {key!r} in {place}, which takes only {', '.join(known)}.")
    return {key.lower(): value for key, value in table.items()}


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise UnreadableError(f"needs {what} to be some text, in quotes.")
    return " ".join(value.split())


def _texts(value: Any, what: str) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [_text(item, f"each of {what}") for item in values]
