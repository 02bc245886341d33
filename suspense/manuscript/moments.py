"""What a finding is: a place in the story, a claim about it and a quotation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from suspense.analysis import defined
from suspense.norms import Rank


@dataclass(frozen=True)
class Moment:
    """`scene` and `chapter` index the analysis's tables; `place` names the chapter for people.

    `position` runs from 0 to 1 through the story. `value` is in bits, and `rank` is None without
    norms. `claim` is the finding in plain words. `quotation` is empty where there is no text.
    """

    scene: int
    chapter: int
    place: str
    position: float
    quotation: str
    claim: str
    value: float
    rank: Rank | None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: defined(value) for name, value in vars(self).items()}
        return fields | {"rank": self.rank and self.rank.to_dict()}


@dataclass(frozen=True)
class Ending(Moment):
    """`rise` is over the chapter's other scenes. `verdict` is one of `norms.VERDICTS`."""

    rise: float
    verdict: str | None


@dataclass(frozen=True)
class Twist(Moment):
    """The state that the forecast favoured, and the one that most outran its forecast.

    `foreseen` is the share that the forecast gave to what `came`, and `share` what it then took.
    """

    expected: str
    came: str
    foreseen: float
    share: float


@dataclass(frozen=True)
class Stretch(Moment):
    """From `scene` to `last_scene`, both included."""

    last_scene: int
    words: int


@dataclass(frozen=True)
class Section:
    """One kind of finding. `note` qualifies the moments, or says why there are none."""

    key: str
    heading: str
    moments: tuple[Moment, ...]
    note: str
