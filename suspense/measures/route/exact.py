"""Exact shortest paths from the first point to the last, given a matrix of costs."""

from functools import cache

import numpy as np

from suspense.arrays import BoolArray, FloatArray, IntArray

_SLACK = 1e-6


def by_subsets(costs: FloatArray) -> IntArray:
    """Bellman's and Held and Karp's dynamic programme: quick for a dozen points, and no SciPy."""
    inner = len(costs) - 2
    if inner < 2:
        return np.arange(len(costs))
    # best[s, j]: the shortest way from the start through the set s of inner points, ending at j.
    best = np.full((1 << inner, inner), np.inf)
    best[1 << np.arange(inner), np.arange(inner)] = costs[0, 1:-1]
    between = costs[1:-1, 1:-1]
    for sets, last in _layers(inner):
        best[sets, last] = (best[sets ^ (1 << last)] + between[last]).min(axis=1)
    order, remaining = [inner + 1], (1 << inner) - 1
    while remaining:
        point = int((best[remaining] + costs[order[-1], 1:-1]).argmin())
        order.append(point + 1)
        remaining ^= 1 << point
    return np.array([0, *order[::-1]])


@cache
def _layers(count: int) -> list[tuple[IntArray, ...]]:
    """For each size from 2 up, every pair of a set of that size (as bits) and a member of it."""
    members = (np.arange(1 << count)[:, None] >> np.arange(count)) & 1 == 1
    sizes = members.sum(axis=1, keepdims=True)
    return [np.nonzero(members & (sizes == size)) for size in range(2, count + 1)]


def by_cutting_planes(costs: FloatArray) -> IntArray:
    """Dantzig, Fulkerson and Johnson's programme, solved by HiGHS.

    Choose edges so that the ends have one and other points two, then forbid each loop that
    appears. Fractions of edges are allowed at first, which is far quicker and often enough.
    """
    from scipy.optimize import LinearConstraint, milp

    count = len(costs)
    a, b = np.triu_indices(count, 1)
    points = np.arange(count)[:, None]
    degrees = np.where((points == 0) | (points == count - 1), 1, 2).ravel()
    touching = LinearConstraint((a == points) | (b == points), degrees, degrees)
    loops = np.zeros((0, count), dtype=bool)
    whole = False
    while True:
        no_loops = LinearConstraint(loops[:, a] & loops[:, b], ub=loops.sum(axis=1) - 1)
        chosen = milp(
            costs[a, b] / 1024,  # into the range that the solver's tolerances are made for
            constraints=[touching, no_loops],
            bounds=(0, 1),
            integrality=int(whole),
            options={"presolve": False, "mip_rel_gap": 0},
        ).x
        weights = np.zeros((count, count))
        weights[a, b] = chosen.round() if whole else chosen
        weights[0, -1] += 1  # closes the path into a tour
        weights += weights.T
        if found := _loose_sets(weights):
            # Of a set and its complement, the one without the ends is the one that holds a loop.
            loops = np.unique([*loops, *(~s if s[0] else s for s in found)], axis=0)
        elif np.abs(weights - weights.round()).max() < _SLACK:
            return _walk(weights > 0.5)
        else:
            whole = True


def _loose_sets(weights: FloatArray) -> list[BoolArray]:
    """Sets of points joined to the rest by less than the two edges that a tour needs.

    These are the cuts of Stoer and Wagner's phases, so if there is any such set, one is found.
    """
    weights, groups = weights.copy(), np.eye(len(weights), dtype=bool)
    merged = np.zeros(len(weights))
    found = []
    pair = (0, len(weights) - 1)  # the ends are never parted
    for left in range(len(weights) - 1, 1, -1):
        kept, gone = pair
        groups[kept] |= groups[gone]
        weights[kept] += weights[gone]
        weights[:, kept] += weights[:, gone]
        weights[gone] = weights[:, gone] = weights[kept, kept] = 0
        merged[gone] = -np.inf
        if weights[kept].sum() < 2 - _SLACK:
            found.append(groups[kept].copy())
        pair = divmod(int(weights.argmax()), len(weights))
        # Points held by a whole edge can be merged without a phase (Padberg and Rinaldi).
        if weights[pair] < 1 - _SLACK:
            pull, last = merged.copy(), 0
            for _ in range(left):
                pair = (last, last := int(pull.argmax()))
                pull += weights[last]
                pull[last] = -np.inf
            if weights[last].sum() < 2 - _SLACK:
                found.append(groups[last].copy())
    return found


def _walk(joined: BoolArray) -> IntArray:
    order = [0]
    joined[0, -1] = False
    while len(order) < len(joined):
        joined[:, order[-1]] = False
        order.append(int(joined[order[-1]].argmax()))
    return np.array(order)
