"""The shape of a story's path through meaning (Toubia, Berger and Eliashberg 2021)."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from suspense.arrays import FloatArray
from suspense.errors import InputError


@dataclass(frozen=True)
class Dynamics:
    """How what each window adds, to distance or to volume, behaves over the story."""

    sd: float | None
    cv: float | None
    trend: float | None
    end: float


@dataclass(frozen=True)
class PathShape:
    """The path measures. `notes` says why any is None, and what was merged or approximated."""

    windows: int
    speed: float | None = None
    volume: float | None = None
    circuitousness: float | None = None
    distance_dynamics: Dynamics | None = None
    volume_dynamics: Dynamics | None = None
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "notes": list(self.notes)}


def path_shape(points: ArrayLike) -> PathShape:
    """Speed, volume, circuitousness and their dynamics, from one point to a window: (T, d)."""
    path: FloatArray = np.asarray(points, dtype=float)
    if path.ndim != 2 or not np.isfinite(path).all():
        raise InputError("Points must be finite numbers, one row for each window.")
    if len(path) < 2:
        return PathShape(len(path), notes=("Speed needs 2 windows.",))
    steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
    return PathShape(len(path), float(steps.mean()), notes=("Only speed is measured.",))
