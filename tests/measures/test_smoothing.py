import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from suspense.errors import InputError
from suspense.measures.smoothing import rolling_mean, smoothing_width


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7, 51])
def test_rolling_mean_agrees_with_pandas_and_keeps_gaps(width):
    values = pd.Series(np.random.default_rng(0).random(20))
    values[[0, 8, 9]] = np.nan
    expected = values.rolling(width, center=True, min_periods=1).mean().where(values.notna())
    assert_allclose(rolling_mean(values, width), expected)


def test_nothing_to_smooth():
    assert len(rolling_mean([], 3)) == 0
    assert np.isnan(rolling_mean([None, np.nan], 3)).all()
    with pytest.raises(InputError, match="at least 1"):
        rolling_mean([1.0], 0)


def test_width_is_odd_and_grows_with_the_story():
    assert [smoothing_width(n) for n in (0, 15, 16, 100, 800)] == [1, 1, 3, 5, 15]
