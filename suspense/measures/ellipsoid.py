"""Volume: the geometric mean of the semi-axes of the smallest ellipsoid around some points."""

import math

import numpy as np

from suspense.arrays import FloatArray
from suspense.measures.geometry import principal_components, spread

# The solver stops once it has proved its volume to be within this fraction of the least.
# The proof is cautious where there are many dimensions, and each of its steps is costly.
TOLERANCE = 1e-7
MANY_DIMENSIONS = 50
TOLERANCE_IN_MANY = 1e-3
CHECKPOINT_TOLERANCE = 2e-2
# Where each opening needs the solver, those longer than this are taken only at checkpoints,
# each this fraction of the next.
EVERY_OPENING_UP_TO = 60
CHECKPOINT_RATIO = 0.75
_LEAST_WEIGHT = 1e-11
_MOST_STEPS = 20_000


def opening_volumes(points: FloatArray) -> FloatArray:
    """The volume of `points[: t + 1]` for each t, and NaN between checkpoints.

    The last two are always measured.
    """
    volumes = _simplex_volumes(points)
    in_closed_form = int(np.isfinite(volumes).sum())
    count = len(points)
    weights: FloatArray = np.ones(count)
    while count > in_closed_form:
        precise = count <= EVERY_OPENING_UP_TO or count >= len(points) - 1
        volume, needed, weights = _enclose(points[:count], weights[:count], precise)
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


def _enclose(points: FloatArray, guess: FloatArray, precise: bool) -> tuple[float, int, FloatArray]:
    """The volume, how many of the first points it takes to reach it, and the points' weights."""
    components = principal_components(points)
    count, rank = components.shape
    if rank == 0:
        return 0.0, 1, guess
    if rank <= MANY_DIMENSIONS:
        tolerance = TOLERANCE
    else:
        tolerance = TOLERANCE_IN_MANY if precise else CHECKPOINT_TOLERANCE
    # The problem is the same after any linear map, and best conditioned when whitened.
    deviations = components.std(axis=0)
    lifted = np.column_stack([components / deviations, np.ones(count)])
    log_det, reach, weights = _optimal_design(lifted, guess + 0.01 / count, tolerance)
    volume = math.sqrt(rank) * math.exp(np.log(deviations).mean() + log_det / (2 * rank))
    return volume, int(np.flatnonzero(reach > 0.98)[-1]) + 1, weights


def _optimal_design(
    lifted: FloatArray, weights: FloatArray, tolerance: float
) -> tuple[float, FloatArray, FloatArray]:
    """Solve the dual: weigh the points so that their covariance has the greatest determinant.

    Returns its logarithm, each point's reach (its distance from the centre, 1 on the surface) and
    the weights. The ellipsoid of any weights is no larger than the smallest that encloses the
    points, and encloses them once stretched by the greatest reach, so that bounds the error.
    The update is Titterington's, with momentum that is dropped whenever it overshoots.
    """
    rank = lifted.shape[1] - 1
    velocity, run, log_det = np.zeros(len(lifted)), 0, math.inf
    for _ in range(_MOST_STEPS):
        weights = weights / weights.sum()
        weighted = lifted * np.sqrt(weights)[:, None]
        root = np.linalg.cholesky(weighted.T @ weighted)
        previous, log_det = log_det, 2 * float(np.log(np.diag(root)).sum())
        whitened = lifted @ np.linalg.inv(root).T
        leverage = np.einsum("ij,ij->i", whitened, whitened)
        reach = np.sqrt(np.maximum(leverage - 1, 0) / rank)
        if reach.max() <= 1 + tolerance:
            break
        run = run + 1 if log_det > previous else 0
        velocity = run / (run + 3) * velocity + (1.5 if run else 1) * np.log(leverage / (rank + 1))
        # The floor lets a point that was written off too early come back.
        weights = np.maximum(weights * np.exp(velocity), _LEAST_WEIGHT)
        velocity[weights == _LEAST_WEIGHT] = 0
    return log_det, reach, weights
