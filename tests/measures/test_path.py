import json
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import pdist

from suspense.errors import InputError
from suspense.measures.path import path_shape, project


def cloud(count, dimensions=300, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dimensions))


def figures(shape):
    dynamics = [*astuple(shape.distance_dynamics), *astuple(shape.volume_dynamics)]
    return np.array([shape.speed, shape.volume, shape.circuitousness, *dynamics], dtype=float)


def summary(added):
    trend = stats.pearsonr(added, range(len(added))).statistic
    return stats.tstd(added), abs(stats.variation(added, ddof=1)), trend, added[-1]


def test_a_square_crossed_twice():
    shape = path_shape([[0, 0], [1, 1], [1, 0], [0, 1]])
    assert shape.speed == pytest.approx((1 + 2 * 2**0.5) / 3)
    assert shape.volume == pytest.approx(0.5**0.5)
    assert shape.circuitousness == pytest.approx((1 + 2 * 2**0.5) / 3)


def test_a_path_that_comes_home():
    shape = path_shape([[0, 0], [1, 1], [1, 0], [1, 1], [0, 1], [0, 0]])
    assert shape.circuitousness == pytest.approx((4 + 2**0.5) / 4)


def test_a_straight_even_path():
    shape = path_shape(np.outer(range(100), [3, 4]))
    assert_allclose([shape.speed, shape.volume, shape.circuitousness], [5, 247.5, 1], rtol=1e-5)
    assert shape.distance_dynamics.trend is None
    assert shape.volume_dynamics.trend is None
    assert shape.volume_dynamics.end == pytest.approx(2.5, rel=1e-2)


@pytest.mark.parametrize("count", range(5))
def test_short_paths_give_what_they_can_and_say_why_not(count):
    shape = path_shape(cloud(count))
    for name, needed in [("speed", 2), ("volume", 3), ("circuitousness", 4)]:
        assert (getattr(shape, name) is None) == (count < needed)
        assert (f"{name} needs {needed}" in " ".join(shape.notes).lower()) == (count < needed)
    assert json.loads(json.dumps(shape.to_dict(), allow_nan=False))["windows"] == count


@pytest.mark.parametrize("value", [0, 0.1, 1e9])
def test_identical_windows_go_nowhere(value):
    shape = path_shape(np.full((70, 5), value))
    assert (shape.speed, shape.volume, shape.circuitousness) == (0, None, None)
    assert "same" in " ".join(shape.notes)
    json.dumps(shape.to_dict(), allow_nan=False)


@pytest.mark.parametrize("dimensions", [3, 300])
def test_dynamics_follow_their_definition(dimensions):
    points = cloud(14, dimensions)
    shape = path_shape(points)
    volumes = [path_shape(points[:t]).volume for t in range(3, 15)]
    steps = [np.linalg.norm(points[t] - points[t - 1]) for t in range(1, 14)]
    assert_allclose(astuple(shape.distance_dynamics), summary(steps))
    assert_allclose(astuple(shape.volume_dynamics), summary(np.diff(volumes)), atol=1e-3)


def test_checkpoints_are_noted_and_keep_the_last_step():
    points = cloud(150, 60)
    shape = path_shape(points)
    assert any("checkpoints" in note for note in shape.notes)
    end = shape.volume - path_shape(points[:-1]).volume
    assert shape.volume_dynamics.end == pytest.approx(end, rel=0.02)


@pytest.mark.parametrize("noise", [0, 1e-7, 1e-4, 1e-2, 0.1])
@pytest.mark.parametrize("period", [1, 4])
def test_a_loop_does_not_shrink_the_volume(noise, period):
    story = cloud(12)
    loop = np.tile(story[-period:], (40 // period, 1)) + noise * cloud(40, seed=1)
    shape = path_shape(np.vstack([story, loop]))
    assert shape.volume == pytest.approx(path_shape(story).volume)
    assert any("merges 40 of 52" in note for note in shape.notes)


def test_one_odd_window_does_not_make_the_rest_look_alike():
    points = cloud(8)
    points[4] *= 10
    assert not any("merges" in note for note in path_shape(points).notes)


def test_close_points_in_a_full_plane_are_all_enclosed():
    square = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
    assert path_shape(np.vstack([square, 1.01 * square])).volume == pytest.approx(
        1.01 * 2**0.5, 1e-4
    )


def test_rounding_to_single_precision_adds_no_dimension():
    flat = cloud(30, 3) @ np.linalg.qr(cloud(300, 3)).Q.T
    assert path_shape(flat.astype(np.float32)).volume == pytest.approx(
        path_shape(flat).volume, 1e-4
    )


@settings(max_examples=25)
@given(st.integers(6, 90), st.sampled_from([5, 40, 100]), st.integers(0, 1000))
def test_rotation_and_translation_change_nothing(count, dimensions, seed):
    points = cloud(count, dimensions, seed)
    moved = points @ stats.ortho_group.rvs(dimensions, random_state=seed) + 50 * points[0]
    shape = path_shape(points)
    assert shape.circuitousness >= 1
    assert_allclose(figures(path_shape(moved)), figures(shape), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 3, 1e200])
def test_speed_and_volume_scale_and_circuitousness_does_not(scale):
    points = cloud(20, 8)
    expected = figures(path_shape(points))[:3] * [scale, scale, 1]
    assert_allclose(figures(path_shape(points * scale))[:3], expected, rtol=1e-5)


def test_results_repeat_and_the_points_are_left_alone():
    points = cloud(120, 3)
    assert path_shape(points) == path_shape(points)
    assert (points == cloud(120, 3)).all()


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([1, 2, 3], "shape"),
        (np.zeros((3, 0)), "shape"),
        (np.zeros((2, 2, 2)), "shape"),
        ([[1, 2], [3]], "one size"),
        ([["a", "b"]], "real numbers"),
        ([[1j]], "real numbers"),
        ([[0, 1], [np.nan, 1]], "Row 1"),
        ([[0, 1], [None, 1]], "Row 1"),
        ([[np.inf, 1]], "Row 0"),
    ],
)
def test_bad_points_are_refused(points, message):
    with pytest.raises(InputError, match=message):
        path_shape(points)


@pytest.mark.parametrize("shape", [(10, 30), (30, 10)])
def test_projection_is_the_first_two_principal_components(shape):
    points = cloud(*shape)
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0))
    picture = project(points)
    assert_allclose(pdist(picture), pdist(left[:, :2] * lengths[:2]))
    assert (picture[0] < 0).all()
    assert_allclose(project(5 - points), picture)


def test_projection_of_too_little():
    assert project(np.zeros((0, 4))).shape == (0, 2)
    assert_allclose(project([[1, 2, 3]]), [[0, 0]])
    assert_allclose(project([[0, 0], [3, 4]]), [[-2.5, 0], [2.5, 0]])


def test_a_novel_is_measured_without_importing_scipy():
    code = (
        "import sys, numpy; from suspense.measures import information, path, smoothing;"
        "path.path_shape(numpy.random.default_rng(0).random((100, 576)));"
        "sys.exit('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
