"""Smoothing for curves of a measure. Take the measure first, and smooth it afterwards."""

import numpy as np
from numpy.typing import ArrayLike

from suspense.arrays import FloatArray
from suspense.errors import InputError


def smoothing_width(n_scenes: int) -> int:
    """An odd width near half the root of the length: 1 under 16 scenes, 5 at 100, 15 at 800."""
    return 2 * int(max(n_scenes, 0) ** 0.5 / 4) + 1


def rolling_mean(values: ArrayLike, width: int) -> FloatArray:
    """The centred mean of `width` values, narrowing at the ends. NaN is skipped, and stays NaN.

    An even width reaches one value further back than forward.
    """
    if width < 1:
        raise InputError(f"A smoothing width must be at least 1, not {width}.")
    curve = np.asarray(values, dtype=float)
    known = np.isfinite(curve)
    if not known.any():
        return np.full(len(curve), np.nan)
    centred = slice((width - 1) // 2, (width - 1) // 2 + len(curve))
    totals = np.convolve(np.where(known, curve, 0), np.ones(width))[centred]
    counts = np.convolve(known, np.ones(width))[centred]
    return np.where(known, totals / np.maximum(counts, 1), np.nan)
