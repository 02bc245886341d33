"""Exact shortest paths from the first point to the last, given a matrix of whole-number costs."""

import heapq
from functools import cache

import numpy as np

from suspense.arrays import BoolArray, FloatArray, IntArray

_SLACK = 1e-6
# Brings costs into the range that the solver's tolerances are made for.
_PRICE_UNIT = 1024
# Some symmetric figures would take hours to prove. Stories take a handful of programmes.
_MOST_PROGRAMMES = 300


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


def branch_and_cut(costs: FloatArray, order: IntArray) -> tuple[IntArray, float]:
    """Improve on a good `order` until none is shorter. Also returns the excess left unproved.

    The path is closed into a tour, and a linear programme chooses fractions of edges so that each
    point has two. Where its answer is no tour, a constraint that every tour meets is added, or
    failing that an edge is tried both in and out (Padberg and Rinaldi 1991).
    """
    from scipy.optimize import linprog

    count = len(costs)
    a, b = np.triu_indices(count, 1)
    touching = (a == np.arange(count)[:, None]) | (b == np.arange(count)[:, None])
    closing = (a == 0) & (b == count - 1)
    prices = np.where(closing, 0, costs[a, b]) / _PRICE_UNIT
    best = costs[order[:-1], order[1:]].sum() / _PRICE_UNIT
    rounding = count / _PRICE_UNIT
    cuts, limits = np.zeros((0, len(a)), dtype=bool), np.zeros(0)

    # Each branch: a bound on its tours, a tie-breaker, the edges required and the edges allowed.
    branches = [(0.0, 0, closing, np.ones(len(a), dtype=bool))]
    for turn in range(1, _MOST_PROGRAMMES):
        if not branches or branches[0][0] >= best - rounding:
            return order, 0.0
        _, _, required, allowed = heapq.heappop(branches)
        result = linprog(
            prices[allowed],
            cuts[:, allowed],
            limits,
            touching[:, allowed],
            np.full(count, 2),
            bounds=np.column_stack([required, allowed])[allowed],
            options={"presolve": False},
        )
        if result.x is None or result.fun >= best - rounding:
            continue
        chosen, surcharges = np.zeros((2, len(a)))
        chosen[allowed], surcharges[allowed] = result.x, result.lower.marginals
        allowed = required | allowed & (result.fun + surcharges < best)
        weights = np.zeros((count, count))
        weights[a, b] = weights[b, a] = chosen
        doubt = np.minimum(chosen, 1 - chosen)

        found = [(s[a] & s[b], s.sum() - 1) for s in _loose_sets(weights)]
        if found := found or _blossoms(chosen, a, b, count):
            cuts = np.vstack([cuts, *(edges for edges, _ in found)])
            limits = np.append(limits, [limit for _, limit in found])
            heapq.heappush(branches, (result.fun, -2 * turn, required, allowed))
        elif doubt.max() < _SLACK:
            order, best = _walk(weights > 0.5), result.fun
        else:
            edge = np.arange(len(a)) == (doubt * (prices + 1)).argmax()
            heapq.heappush(branches, (result.fun, -2 * turn, required | edge, allowed))
            heapq.heappush(branches, (result.fun, 1 - 2 * turn, required, allowed & ~edge))
    return order, max(best / branches[0][0] - 1, 0.0) if branches else 0.0


def _blossoms(
    chosen: FloatArray, a: IntArray, b: IntArray, count: int
) -> list[tuple[BoolArray, int]]:
    """Clusters of fractional edges that an odd number of whole edges leave, as no tour can.

    Each comes as its edges, with those that leave it, and the most of them that a tour can use.
    """
    whole = chosen > 1 - _SLACK
    clusters = np.arange(count)
    for edge in np.flatnonzero((chosen > _SLACK) & ~whole):
        clusters[clusters == clusters[a[edge]]] = clusters[b[edge]]
    found = []
    for cluster in np.flatnonzero(np.bincount(clusters) > 2):
        inside = clusters == cluster
        teeth = whole & (inside[a] != inside[b])
        if teeth.sum() % 2:
            found.append((inside[a] & inside[b] | teeth, inside.sum() + teeth.sum() // 2))
    return found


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
            found.append(_smaller_side(groups[kept]))
        pair = divmod(int(weights.argmax()), len(weights))
        # Points held by a whole edge can be merged without a phase (Padberg and Rinaldi).
        if weights[pair] < 1 - _SLACK:
            pull, last = merged.copy(), 0
            for _ in range(left):
                pair = (last, last := int(pull.argmax()))
                pull += weights[last]
                pull[last] = -np.inf
            if weights[last].sum() < 2 - _SLACK:
                found.append(_smaller_side(groups[last]))
    return list({side.tobytes(): side for side in found}.values())


def _smaller_side(side: BoolArray) -> BoolArray:
    return side.copy() if side.mean() <= 0.5 else ~side


def _walk(joined: BoolArray) -> IntArray:
    order = [0]
    joined[0, -1] = False
    while len(order) < len(joined):
        joined[:, order[-1]] = False
        order.append(int(joined[order[-1]].argmax()))
    return np.array(order)
