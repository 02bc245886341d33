"""The shortest path through a set of points, from the first to the last."""

from dataclasses import dataclass

import numpy as np

from suspense.arrays import FloatArray, IntArray
from suspense.measures.geometry import distances, principal_components, spread, step_lengths
from suspense.measures.route.bound import greedy_order, held_karp
from suspense.measures.route.exact import branch_and_cut, by_subsets
from suspense.measures.route.search import Search

EXACT_UP_TO = 60
# The search stops early once its path is proved to be within this fraction of the shortest.
GOOD_ENOUGH = 0.005
# More points than this are solved in parts, since a matrix of their distances passes 128 MB.
WHOLE_UP_TO = 4000
_SUBSETS_UP_TO = 14
# How many points the search may try moves from, for each 400 points of the path.
_EFFORT = 120_000
# Distances are rounded to whole numbers of this fraction of the points' spread. Ties then
# break the same way however the points are rotated, and sums are exact.
_UNIT = 2.0**-24


@dataclass(frozen=True)
class Route:
    """`excess` is the most by which `length` can pass the shortest, as a fraction, if known."""

    order: IntArray
    length: float
    excess: float | None


def shortest_route(points: FloatArray) -> Route:
    """Exact up to `EXACT_UP_TO` points, and deterministic beyond."""
    excess: float | None = 0.0
    if len(points) > WHOLE_UP_TO:
        order, excess = _in_parts(points), None
    elif len(points) <= _SUBSETS_UP_TO:
        order = by_subsets(_costs(points))
    elif len(points) <= EXACT_UP_TO:
        order, excess = _by_proof(_costs(points))
    else:
        order, excess = _by_search(_costs(points), GOOD_ENOUGH)
    return Route(order, float(step_lengths(points[order]).sum()), excess)


def _costs(points: FloatArray) -> FloatArray:
    scaled = (points - points.mean(axis=0)) / (spread(points) * _UNIT or 1.0)
    costs = np.triu(distances(scaled, scaled).round(), 1)
    return costs + costs.T


def _by_proof(costs: FloatArray) -> tuple[IntArray, float]:
    nearest = costs.argsort(axis=1, kind="stable")[:, 1:7]
    search = Search(costs, nearest, greedy_order(costs, nearest))
    search.improve(0, 10 * len(costs))
    order, excess = branch_and_cut(costs, np.array(search.order))
    if excess > 0:
        other = _by_search(costs.copy(), 0)[0]
        order = min(order, other, key=lambda path: costs[path[:-1], path[1:]].sum())
    return order, excess


def _by_search(costs: FloatArray, good_enough: float) -> tuple[IntArray, float]:
    bound = held_karp(costs)
    # Penalties add the same amount to every path, and steer the search towards the best one.
    costs += bound.penalties
    costs += bound.penalties[:, None]
    search = Search(costs, bound.neighbours, greedy_order(costs, bound.neighbours))
    target = bound.length * (1 + good_enough) + bound.surcharge
    search.improve(target, _EFFORT * max(len(costs) // 400, 1))
    return np.array(search.order), max((search.length - bound.surcharge) / bound.length - 1, 0.0)


def _in_parts(points: FloatArray) -> IntArray:
    """Halve the points across their longest axis, and pass between halves at the median."""
    along = principal_components(points)[:, 0]
    inner = 1 + np.argsort(along[1:-1] * (1 if along[0] <= along[-1] else -1), kind="stable")
    chain = np.concatenate([[0], inner, [len(points) - 1]])
    first, second = chain[: len(chain) // 2 + 1], chain[len(chain) // 2 :]
    first, second = (half[shortest_route(points[half]).order] for half in (first, second))
    return np.concatenate([first, second[1:]])
