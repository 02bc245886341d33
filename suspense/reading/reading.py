"""What every reader gives, and what it must offer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from suspense.arrays import FloatArray
from suspense.reading.spaces import StateSpace

if TYPE_CHECKING:
    from suspense.story import Story

# Called with the work done and the work in all, in any one unit.
Progress = Callable[[int, int], None]


@dataclass(frozen=True, eq=False)
class Reading:
    """`states` and `forecasts` are (scenes, states); `forecasts[t]` is about scene t + 1.

    `signature` holds what makes two readings comparable and `runtime` the rest. `effects` holds
    each narrative effect's probability, and `columns` any further measure, both (scenes,).
    `details` is whatever else the reader has to show, as JSON values.
    """

    space: StateSpace
    states: FloatArray
    forecasts: FloatArray
    prior: FloatArray
    signature: Mapping[str, Any]
    runtime: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    effects: Mapping[str, FloatArray] = field(default_factory=dict)
    columns: Mapping[str, FloatArray] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)


class Reader(Protocol):
    @property
    def signature(self) -> Mapping[str, Any]:
        """That of its readings, known before anything is read."""

    def read(self, story: Story, progress: Progress | None = None) -> Reading: ...
