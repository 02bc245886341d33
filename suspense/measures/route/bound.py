"""A lower bound on the shortest path, and what it reveals about which edges that path uses."""

from dataclasses import dataclass

import numpy as np

from suspense.arrays import FloatArray, IntArray

_ASCENT_STEPS = 80
# The first step, as a fraction of the mean edge, and each step as a fraction of the last.
_STEP = 0.25
_DECAY = 0.955
_NEIGHBOURS = 6


@dataclass(frozen=True)
class Bound:
    length: float  # no path is shorter
    penalties: FloatArray  # (T,), added to each edge at a point
    surcharge: float  # what the penalties add to any path
    neighbours: IntArray  # (T, k), each point's likeliest partners


def held_karp(costs: FloatArray) -> Bound:
    """Held and Karp's bound: a path is a spanning tree, so none is shorter than the least tree.

    Penalising the points where that tree branches draws it towards a path and raises the bound.
    """
    count = len(costs)
    wanted = np.array([1, *[2] * (count - 2), 1])
    penalties, direction = np.zeros(count), np.zeros(count)
    best, best_penalties, step = -np.inf, penalties, 0.0
    for turn in range(_ASCENT_STEPS):
        joined, parents, edges = _spanning_tree(costs, penalties)
        length = edges.sum() - penalties @ wanted
        surplus = np.bincount(np.concatenate([joined[1:], parents[1:]])) - wanted
        if length > best:
            best, best_penalties = length, penalties
        if not surplus.any():
            break
        step = step or _STEP * edges.mean()
        direction = 0.6 * np.clip(surplus, -1, 3) + 0.4 * direction
        penalties = (penalties + step * _DECAY**turn * direction).round()
    surcharge = float(best_penalties @ wanted)
    return Bound(float(best), best_penalties, surcharge, _neighbours(costs, best_penalties))


def _spanning_tree(
    costs: FloatArray, penalties: FloatArray
) -> tuple[IntArray, IntArray, FloatArray]:
    """Prim's tree: the points as they join it, what each joins, and that edge's penalised cost."""
    count = len(costs)
    joined, edges = np.zeros(count, dtype=int), np.zeros(count)
    parents = np.zeros(count, dtype=int)
    nearest, waiting = np.full(count, np.inf), penalties.copy()
    point = 0
    for turn in range(1, count):
        nearest[point] = waiting[point] = np.inf
        offers = costs[point] + waiting
        offers += penalties[point]
        parents[offers < nearest] = point
        np.minimum(nearest, offers, out=nearest)
        joined[turn] = point = int(nearest.argmin())
        edges[turn] = nearest[point]
    return joined, parents[joined], edges


def _neighbours(costs: FloatArray, penalties: FloatArray) -> IntArray:
    """Rank edges by how much longer the tree would be if it had to use them (Helsgaun's alpha).

    Unlike plain nearness, this keeps the edges that join one cluster to the next.
    """
    joined, parents, edges = _spanning_tree(costs, penalties)
    # longest[a, b]: the longest edge on the tree's way from a to b, which edge ab would replace.
    longest = np.full(costs.shape, -np.inf)
    for turn in range(1, len(costs)):
        point, earlier = joined[turn], joined[:turn]
        row = np.maximum(longest[parents[turn], earlier], edges[turn])
        longest[point, earlier] = longest[earlier, point] = row
    alpha = np.subtract(costs, longest, out=longest)
    alpha += penalties
    return np.array([row.argsort(kind="stable")[:_NEIGHBOURS] for row in alpha])


def greedy_order(costs: FloatArray, neighbours: IntArray) -> list[int]:
    """A first path: take the cheapest edges that fit, then string the pieces together."""
    count = len(costs)
    a, b = np.repeat(np.arange(count), neighbours.shape[1]), neighbours.ravel()
    cheapest = costs[a, b].argsort(kind="stable")
    pieces = {point: [point] for point in range(count)}  # by each end that is still free
    del pieces[0], pieces[count - 1]
    for i, j in zip(a[cheapest].tolist(), b[cheapest].tolist(), strict=True):
        if i in pieces and j in pieces and pieces[i] is not pieces[j]:
            piece = _take(pieces, i)[::-1] + _take(pieces, j)
            pieces[piece[0]] = pieces[piece[-1]] = piece
    order = [0]
    while pieces:
        ends = list(pieces)
        order += _take(pieces, ends[costs[order[-1], ends].argmin()])
    return [*order, count - 1]


def _take(pieces: dict[int, list[int]], end: int) -> list[int]:
    """Remove the piece that has this end, and return it with that end first."""
    piece = pieces.pop(end)
    piece = piece if piece[0] == end else piece[::-1]
    pieces.pop(piece[-1], None)
    return piece
