import itertools

import numpy as np
import pytest

from scripts.evaluate_path import exact_length
from suspense.measures import route
from suspense.measures.route import exact, shortest_route


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def checked_route(points):
    found = shortest_route(points)
    assert sorted(found.order) == list(range(len(points)))
    assert (found.order[0], found.order[-1]) == (0, len(points) - 1)
    assert found.length == pytest.approx(length(points[found.order]))
    return found


@pytest.mark.parametrize("count", range(2, 10))
def test_short_paths_match_brute_force(count):
    points = np.random.default_rng(count).normal(size=(count, 3))
    best = min(length(points[[0, *way, -1]]) for way in itertools.permutations(range(1, count - 1)))
    assert checked_route(points).length == pytest.approx(best)
    assert exact_length(points) == pytest.approx(best)


@pytest.mark.parametrize(
    ("count", "dimensions"), [(14, 2), (15, 2), (30, 2), (45, 3), (60, 2), (25, 576), (60, 300)]
)
def test_exact_up_to_sixty(count, dimensions):
    points = np.random.default_rng(count).random((count, dimensions))
    found = checked_route(points)
    assert found.excess == 0
    assert found.length == pytest.approx(exact_length(points), rel=1e-7)


@pytest.mark.parametrize("seed", range(30))
def test_branch_and_cut_needs_no_good_start(seed):
    points = np.random.default_rng(seed).integers(0, 6, size=(14, 2 + seed % 3))
    costs = (np.linalg.norm(points[:, None] - points, axis=2) * 1e7).round()
    order, excess = exact.branch_and_cut(costs, np.arange(14))
    assert excess == 0
    assert sorted(order) == list(range(14))
    assert length(points[order]) == pytest.approx(length(points[exact.by_subsets(costs)]))


def test_a_proof_that_runs_out_says_so(monkeypatch):
    monkeypatch.setattr(exact, "_MOST_PROGRAMMES", 3)
    monkeypatch.setattr(route, "_EFFORT", 2000)
    points = np.random.default_rng(0).random((40, 2))
    found = checked_route(points)
    assert found.excess > 0
    assert found.length == pytest.approx(exact_length(points))


@pytest.mark.parametrize(("count", "dimensions"), [(61, 2), (100, 2), (200, 300)])
def test_search_is_within_one_percent_and_its_own_bound(count, dimensions):
    points = np.random.default_rng(1).random((count, dimensions))
    found = checked_route(points)
    gap = found.length / exact_length(points) - 1
    assert gap <= min(0.01, found.excess + 1e-7)


@pytest.mark.parametrize(("side", "slack"), [(7, 1e-9), (21, 0.01)])
def test_a_shuffled_grid_is_walked_in_unit_steps(side, slack):
    grid = np.array(list(itertools.product(range(side), repeat=2)), dtype=float)
    np.random.default_rng(0).shuffle(grid[1:-1])
    assert checked_route(grid).length == pytest.approx(side**2 - 1, rel=slack)


@pytest.mark.parametrize("count", [10, 50, 400])
def test_a_line_is_swept_out_to_both_extremes(count):
    along = np.random.default_rng(count).random(count)
    by_hand = 2 * np.ptp(along) - abs(along[0] - along[-1])
    assert checked_route(np.outer(along, [0.6, 0.8])).length == pytest.approx(by_hand, rel=1e-3)


def test_a_very_long_path_is_solved_in_parts(monkeypatch):
    points = np.random.default_rng(0).normal(size=(300, 100))
    whole = checked_route(points)
    monkeypatch.setattr(route, "WHOLE_UP_TO", 100)
    in_parts = checked_route(points)
    assert in_parts.excess is None
    assert in_parts.length < 1.05 * whole.length < length(points)
