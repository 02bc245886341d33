"""Iterated 3-opt: shorten a path until no exchange of three edges helps, disturb it, repeat."""

import random
from collections.abc import Iterable
from typing import Any

from suspense.arrays import FloatArray, IntArray

# Stands beyond both ends of the path, at index -1 and at index T.
_EDGE = -1
_KICK_SPAN = 50


class Search:
    """A path with fixed ends. Costs must be whole numbers, so that gains are exact."""

    def __init__(self, costs: FloatArray, neighbours: IntArray, order: list[int]) -> None:
        # A memoryview is indexed as quickly as a list, and copies nothing.
        self._costs: list[Any] = [row.data for row in costs]
        self._near = [
            sorted(((other, row[other]) for other in others), key=lambda pair: pair[1])
            for row, others in zip(self._costs, neighbours.tolist(), strict=True)
        ]
        self._path = [*order, _EDGE]
        self._place = sorted(range(len(order)), key=order.__getitem__)
        self.length = float(costs[order[:-1], order[1:]].sum())

    @property
    def order(self) -> list[int]:
        return self._path[:-1]

    def improve(self, target: float, effort: int) -> None:
        """Search until the path is no longer than `target`, or `effort` points have been tried."""
        chance = random.Random(0)
        self._descend(self.order)
        while effort > 0 and self.length > target:
            before = self.length, self._path[:], self._place[:]
            effort -= self._descend(self._kick(chance))
            if self.length > before[0]:
                self.length, self._path, self._place = before

    def _kick(self, chance: random.Random) -> list[int]:
        """Put three neighbouring stretches in the opposite order, which no one move undoes."""
        path, costs, count = self._path, self._costs, len(self._place)
        span = min(count - 1, int(_KICK_SPAN * (count / _KICK_SPAN) ** chance.random() ** 3))
        start = chance.randrange(1, count - span + 1)
        cuts = i, j, k, m = sorted(chance.sample(range(start, start + span), 4))
        touched = [path[cut + side] for cut in cuts for side in (-1, 0)]
        self.length -= sum(costs[path[cut - 1]][path[cut]] for cut in cuts)
        self._write(i, path[k:m] + path[j:k] + path[i:j])
        joins = i, i + m - k, i + m - j, m
        self.length += sum(costs[path[cut - 1]][path[cut]] for cut in joins)
        return touched

    def _descend(self, points: Iterable[int]) -> int:
        """Make gainful moves around `points` until there are none. Returns the points tried."""
        waiting, tried = dict.fromkeys(points), 0
        while waiting:
            tried += 1
            point = waiting.popitem()[0]
            if touched := self._exchange(point, 1) or self._exchange(point, -1):
                waiting.update(dict.fromkeys(touched))
        return tried

    def _exchange(self, a: int, way: int) -> tuple[int, ...]:
        """Make the first gainful move that drops edges ab, cd, ef and adds bc, de, fa.

        b follows a in the direction `way`. Returns the points whose edges changed.
        """
        path, place, costs, near = self._path, self._place, self._costs, self._near
        b = path[place[a] + way]
        if b == _EDGE:
            return ()
        from_a, at_b, count = costs[a], place[b], len(place)
        for c, bc in near[b]:
            opened = from_a[b] - bc
            if opened <= 0:
                break
            at_c = place[c]
            if -1 <= at_c - at_b <= 1:
                continue
            to_c = (at_c - at_b) * way % count
            for side in (-way, way):
                d = path[at_c + side]
                if d == _EDGE:
                    continue
                freed = opened + costs[c][d]
                # With d before c, da closes a path. With d after c, b...c is a loop to break.
                closes = side != way
                if closes and freed > from_a[d]:
                    return self._apply(freed - from_a[d], (a, b, c, d))
                for e, de in near[d]:
                    gain = freed - de
                    if gain <= 0:
                        break
                    at_e = place[e]
                    if -1 <= at_e - at_c - side <= 1:
                        continue
                    inside = (at_e - at_b) * way % count < to_c
                    if inside or closes:
                        f = path[at_e + way if inside else at_e - way]
                        if f != _EDGE and (total := gain + costs[e][f] - from_a[f]) > 0:
                            if closes:
                                return self._apply(total, (a, b, c, d), (a, d, e, f))
                            return self._apply(total, (a, b, c, d), (a, c, e, f), (c, e, b, d))
                    if inside and not closes and e != b:
                        f = path[at_e - way]
                        if f != _EDGE and (total := gain + costs[e][f] - from_a[f]) > 0:
                            return self._apply(total, (a, b, e, f), (b, e, c, d))
        return ()

    def _apply(self, gain: float, *flips: tuple[int, int, int, int]) -> tuple[int, ...]:
        """For each pair of edges in turn, reverse the stretch between them."""
        place = self._place
        for a, b, c, d in flips:
            i, j = sorted((max(place[a], place[b]), max(place[c], place[d])))
            self._write(i, self._path[i:j][::-1])
        self.length -= gain
        return sum(flips, ())

    def _write(self, start: int, stretch: list[int]) -> None:
        place = self._place
        self._path[start : start + len(stretch)] = stretch
        for index, point in enumerate(stretch, start):
            place[point] = index
