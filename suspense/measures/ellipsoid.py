"""Volume: the geometric mean of the semi-axes of the smallest ellipsoid around some points."""

import math

import numpy as np

from suspense.arrays import FloatArray
from suspense.measures.geometry import principal_components, spread

# The solver stops once it has proved its volume to be within this fraction of the least.
TOLERANCE = 1e-4
CHECKPOINT_TOLERANCE = 1e-2
# Where each opening needs the solver, those longer than this are taken only at checkpoints,
# each this fraction of the next.
EVERY_OPENING_UP_TO = 60
CHECKPOINT_RATIO = 0.75
_LEAST_LOG_WEIGHT = -25.0


def opening_volumes(points: FloatArray) -> FloatArray:
    """The volume of `points[: t + 1]` for each t, and NaN between checkpoints.

    The last two are always measured.
    """
    volumes = _simplex_volumes(points)
    in_closed_form = int(np.isfinite(volumes).sum())
    count = len(points)
    while count > in_closed_form:
        precise = count <= EVERY_OPENING_UP_TO or count >= len(points) - 1
        volume, needed = _enclose(points[:count], TOLERANCE if precise else CHECKPOINT_TOLERANCE)
        volumes[needed - 1 : count] = volume
        if count <= EVERY_OPENING_UP_TO or needed == len(points):
            count = needed - 1
        else:
            count = min(needed - 1, max(int(count * CHECKPOINT_RATIO), EVERY_OPENING_UP_TO))
    return volumes


def _simplex_volumes(points: FloatArray) -> FloatArray:
    """The openings' volumes for as long as each point adds a dimension, and then NaN.

    For t such points, the product of the centred singular values is the product of each point's
    height above the span of those before it, over sqrt(t). One QR gives all the heights.
    """
    edges = points[1 : points.shape[1] + 1] - points[0]
    heights = np.abs(np.diag(np.linalg.qr(edges.T, mode="r")))
    # A doubtful height is left to `_enclose`, which applies the rank tolerance itself.
    heights = heights[np.logical_and.accumulate(heights > 1e-4 * spread(points))]
    rank = np.arange(1, len(heights) + 1)
    log_products = np.cumsum(np.log(heights)) - np.log(rank + 1) / 2
    volumes = np.full(len(points), np.nan)
    volumes[0] = 0.0
    volumes[rank] = np.sqrt(rank / (rank + 1)) * np.exp(log_products / rank)
    return volumes


def _enclose(points: FloatArray, tolerance: float) -> tuple[float, int]:
    """The volume, and how many of the first points it takes to reach it."""
    components = principal_components(points)
    count, rank = components.shape
    if rank == 0:
        return 0.0, 1
    # The problem is the same after any linear map, and best conditioned when whitened.
    deviations = components.std(axis=0)
    lifted = np.column_stack([components / deviations, np.ones(count)])
    log_det, reach = _optimal_design(lifted, tolerance)
    volume = math.sqrt(rank) * math.exp(np.log(deviations).mean() + log_det / (2 * rank))
    return volume, int(np.flatnonzero(reach > 0.98)[-1]) + 1


def _optimal_design(lifted: FloatArray, tolerance: float) -> tuple[float, FloatArray]:
    """Solve the dual: weigh the points so that their covariance has the greatest determinant.

    Returns its logarithm, and each point's reach: its distance from the centre, 1 on the surface.
    The ellipsoid of any weights is no larger than the smallest that encloses the points, and
    encloses them once stretched by the greatest reach, so that bounds the error. The update is
    Titterington's multiplicative one, with momentum that is dropped whenever it overshoots.
    """
    count, rank = len(lifted), lifted.shape[1] - 1
    log_weights = np.full(count, -math.log(count))
    velocity, run, previous = np.zeros(count), 0, -math.inf
    while True:
        weighted = lifted * np.exp(log_weights / 2)[:, None]
        root = np.linalg.cholesky(weighted.T @ weighted)
        log_det = 2 * float(np.log(np.diag(root)).sum())
        whitened = lifted @ np.linalg.inv(root).T
        leverage = np.einsum("ij,ij->i", whitened, whitened)
        reach = np.sqrt(np.maximum(leverage - 1, 0) / rank)
        if reach.max() <= 1 + tolerance:
            return log_det, reach
        run = run + 1 if log_det > previous else 0
        velocity = run / (run + 3) * velocity + np.log(leverage / (rank + 1))
        # The floor lets a point that was written off too early come back.
        log_weights = np.maximum(log_weights + velocity, _LEAST_LOG_WEIGHT)
        velocity[log_weights == _LEAST_LOG_WEIGHT] = 0
        log_weights -= np.log(np.exp(log_weights).sum())
        previous = log_det
