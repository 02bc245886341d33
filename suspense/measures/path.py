"""The shape of a story's path through meaning (Toubia, Berger and Eliashberg 2021)."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from suspense.arrays import BoolArray, FloatArray
from suspense.errors import InputError
from suspense.measures.ellipsoid import TOLERANCE, opening_volumes
from suspense.measures.geometry import (
    RANK_TOLERANCE,
    novelty,
    principal_components,
    singular_values,
    spread,
    step_lengths,
)
from suspense.measures.route import WHOLE_UP_TO, shortest_route

# A window within this fraction of a typical step of an earlier one is a near-duplicate.
# Windows of published novels stay over half a step apart, but in few dimensions points fall close
# together by chance.
MERGE_FRACTION = 0.4
FEW_DIMENSIONS = 20
MERGE_FRACTION_IN_FEW = 0.05
_WINDOWS_NEEDED = {"Speed": 2, "Volume": 3, "Circuitousness": 4}
# Differences below this fraction of the numbers that they come from are rounding error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Dynamics:
    """What each window adds to distance or volume: its variation, its trend and its last value."""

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
    path, unit = _standardise(points)
    count = len(path)
    notes = [
        f"{measure} needs {needed} windows, and the story has {count}."
        for measure, needed in _WINDOWS_NEEDED.items()
        if count < needed
    ]
    if count < 2:
        return PathShape(count, notes=tuple(notes))

    steps = step_lengths(path)
    distance_dynamics = _dynamics(steps, steps.mean(), unit, "distance", notes)
    volume = circuitousness = volume_dynamics = None
    if not steps.any():
        notes.append("All windows are the same, so there is no volume or circuitousness.")
    elif count >= 3:
        gaps = novelty(path)
        distinct = gaps > RANK_TOLERANCE * spread(path)
        apart = gaps > merge_radius(steps, path.shape[1])
        volumes = _volumes(path, distinct, distinct & apart, notes)
        volume = float(volumes[-1] * unit)
        if count >= 4:
            volume_dynamics = _dynamics(np.diff(volumes[2:]), volumes[-1], unit, "volume", notes)
            circuitousness = max(float(steps.sum()) / _shortest(path, distinct, notes), 1.0)
        else:
            notes.append("The dynamics of volume need 4 windows, and the story has 3.")
    speed = float(steps.mean() * unit)
    return PathShape(
        count, speed, volume, circuitousness, distance_dynamics, volume_dynamics, tuple(notes)
    )


def project(points: ArrayLike) -> FloatArray:
    """The first two principal components, (T, 2), turned so that the path starts bottom left."""
    path, unit = _standardise(points)
    picture = np.zeros((len(path), 2))
    if len(path):
        components = principal_components(path)[:, :2]
        picture[:, : components.shape[1]] = components * unit
    return picture


def merge_radius(steps: FloatArray, dimensions: int) -> float:
    """How near to an earlier window a window must be to count as repeating it.

    In the typical step, each step counts by its length, so that a loop's tiny steps count for
    little. The two longest are left out, since one odd window makes two long steps.
    """
    usual = np.sort(steps)[:-2]
    typical = usual @ usual / usual.sum() if usual.any() else 0.0
    fraction = MERGE_FRACTION if dimensions >= FEW_DIMENSIONS else MERGE_FRACTION_IN_FEW
    return float(fraction * max(typical, steps.max() / 40))


def _standardise(points: ArrayLike) -> tuple[FloatArray, float]:
    """The points, centred and in a unit at which no square overflows, and that unit."""
    advice = "Give one row of numbers for each window, as an array of shape (windows, dimensions)."
    try:
        given = np.asarray(points)
        path = given.astype(float, casting="unsafe" if given.dtype == object else "same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The points are not rows of real numbers of one size. {advice}"
        ) from error
    if path.ndim != 2 or path.shape[1] == 0:
        raise InputError(f"The points have shape {path.shape}. {advice}")
    if not (finite := np.isfinite(path).all(axis=1)).all():
        raise InputError(
            f"Row {finite.argmin()} of the points holds NaN or infinity. Remove or replace it."
        )
    unit = 2.0 ** (math.frexp(np.abs(path).max(initial=0))[1] - 1)  # a power of 2 divides exactly
    path /= unit
    if len(path) == 0 or np.ptp(path, axis=0).max() < _ROUNDING:
        return np.zeros_like(path), unit
    path -= path.mean(axis=0)
    return path, unit


def _volumes(
    path: FloatArray, distinct: BoolArray, apart: BoolArray, notes: list[str]
) -> FloatArray:
    """V(1..t) for each t.

    A near-duplicate does harm by adding a very thin dimension. Where near-duplicates add none, as
    in a plane that is full of points, they stay, and the ellipsoid encloses every one.
    """
    kept = distinct
    if (distinct != apart).any() and len(singular_values(path[apart])) < len(singular_values(path)):
        kept = apart
    if not kept.all():
        notes.append(
            f"Volume merges {np.sum(~kept):,} of {len(path):,} windows into earlier ones that they "
            "repeat, or nearly."
        )
    volumes = opening_volumes(path[kept])
    known = np.flatnonzero(np.isfinite(volumes))
    if len(known) < len(volumes):
        notes.append(
            f"For its dynamics, volume is measured at {len(known):,} of {len(volumes):,} windows, "
            "and taken to change evenly between those checkpoints."
        )
    return np.interp(np.cumsum(kept) - 1, known, volumes[known])


def _shortest(path: FloatArray, distinct: BoolArray, notes: list[str]) -> float:
    # A repeat is visited along with its original, at no cost. The last window is an end.
    route = shortest_route(path[np.append(distinct[:-1], True)])
    if route.excess is None:
        notes.append(
            f"Past {WHOLE_UP_TO:,} windows the shortest path is found in parts, so "
            "circuitousness may be a few percent too low."
        )
    elif route.excess > 0:
        most = math.ceil(route.excess * 1000) / 1000
        proved = f", so circuitousness may be up to {most:.1%} too low" if most <= 0.02 else ""
        notes.append(f"The shortest path is the best that a search found{proved}.")
    return route.length


def _dynamics(added: FloatArray, size: float, unit: float, name: str, notes: list[str]) -> Dynamics:
    """`size` is that of the quantity added to, beside which a tiny change is no change."""
    noise = TOLERANCE * size
    sd = cv = trend = None
    if len(added) < 3:
        notes.append(f"There are too few windows for all the dynamics of {name}.")
    if len(added) >= 2:
        deviation, mean = float(added.std(ddof=1)), abs(float(added.mean()))
        sd = deviation * unit
        if mean * len(added) > noise:
            cv = deviation / mean
        else:
            notes.append(f"On average a window adds no {name}, so that has no CV.")
        if deviation <= noise:
            notes.append(f"Every window adds the same {name}, so that has no trend.")
        elif len(added) >= 3:
            trend = float(np.corrcoef(added, np.arange(len(added)))[0, 1])
    return Dynamics(sd, cv, trend, float(added[-1] * unit))
