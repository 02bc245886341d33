"""What a language model must offer to be prompted, wherever it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading.prompted.prompt import Prompt


class StoryRefusedError(InputError):
    """The fault lies with one story, and the others of a batch can still be read."""


class Backend(Protocol):
    @property
    def signature(self) -> dict[str, Any]:
        """Names the model, and never a path or a secret."""

    @property
    def runtime(self) -> dict[str, Any]: ...

    @property
    def context_length(self) -> int: ...

    def length(self, text: str) -> int:
        """In tokens, or an estimate."""

    def answers(self, prompt: Prompt, before: str, pieces: Sequence[str]) -> Iterator[FloatArray]:
        """After the text `before` and each further piece, how each cue is likely to be answered.

        An array is (cues, states + 2): the probability seen for each state, the probability that
        went unreported, and the most that one token of that could have.
        """

    def write(self, contexts: Sequence[str], seeds: Sequence[int], tokens: int) -> Iterator[str]:
        """A sampled continuation of each context."""
