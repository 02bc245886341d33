"""Distances and principal axes of points, (T, d), in memory that does not grow with T²."""

import numpy as np

from suspense.arrays import FloatArray

# An axis shorter than this fraction of the longest is rounding error, not a dimension.
RANK_TOLERANCE = 1e-6
_BLOCK = 256


def step_lengths(points: FloatArray) -> FloatArray:
    """The distance from each point to the next: (T - 1,)."""
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def spread(points: FloatArray) -> float:
    """The root mean square distance from the centre."""
    return float(np.sqrt(points.var(axis=0).sum()))


def distances(a: FloatArray, b: FloatArray) -> FloatArray:
    """From each of `a` to each of `b`. Good to 1e-7 of their norms, so centre them first."""
    squares = a @ b.T
    squares *= -2
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def novelty(points: FloatArray) -> FloatArray:
    """Each point's distance from the nearest earlier one; infinite for the first."""
    nearest = np.empty(len(points))
    for start in range(0, len(points), _BLOCK):
        stop = min(start + _BLOCK, len(points))
        block = distances(points[start:stop], points[:stop])
        block[:, start:][np.triu_indices(stop - start)] = np.inf
        nearest[start:stop] = block.min(axis=1)
    return nearest


def singular_values(points: FloatArray) -> FloatArray:
    """Of the centred points, largest first, one for each dimension that they span."""
    return _significant(np.linalg.eigvalsh(_gram(points - points.mean(axis=0))))


def principal_components(points: FloatArray) -> FloatArray:
    """The centred points in the subspace that they span, longest axis first: (T, rank)."""
    centred = points - points.mean(axis=0)
    squares, vectors = np.linalg.eigh(_gram(centred))
    lengths = _significant(squares)
    vectors = np.ascontiguousarray(vectors[:, ::-1][:, : len(lengths)])
    components = vectors * lengths if len(vectors) == len(points) else centred @ vectors
    # An axis has no sign of its own. Point each so that the first point off its centre is below.
    first = (np.abs(components) > RANK_TOLERANCE * lengths / len(points)).argmax(axis=0)
    return components * -np.sign(components[first, np.arange(len(lengths))])


def _gram(centred: FloatArray) -> FloatArray:
    """The smaller of the two products, which share their non-zero eigenvalues."""
    return centred @ centred.T if len(centred) <= centred.shape[1] else centred.T @ centred


def _significant(rising_squares: FloatArray) -> FloatArray:
    squares = rising_squares[::-1]
    return np.sqrt(squares[squares > RANK_TOLERANCE**2 * squares[0]])
