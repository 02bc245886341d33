"""Check the path measures on real novels: gap to an exact solver, looping text, and CPU time.

Usage: python scripts/evaluate_path.py DATA_FOLDER [--novels 10] [--longest 2400]
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import OptimizeResult, linprog
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist

from suspense.arrays import FloatArray, IntArray
from suspense.measures.geometry import novelty, step_lengths
from suspense.measures.path import merge_radius, path_shape
from suspense.reading.embedder import InputEmbedder
from suspense.reading.language_model import DEFAULT_MODEL, DEFAULT_REVISION, find_model
from suspense.story import Story


def exact_length(points: FloatArray) -> float:
    """The shortest path with fixed ends, by integer programming. Shares no code with the package.

    The linear relaxation gives each edge a bound on any path that uses it. The integer programme
    is solved over the most promising edges, and is exact once it beats the bound of all the rest.
    """
    count = len(points)
    a, b = np.triu_indices(count, 1)
    costs = pdist(points)
    scale = 100 / costs.mean()
    costs *= scale
    degrees = np.array([1, *[2] * (count - 2), 1])
    touching = csr_array((np.ones(2 * len(a)), (np.append(a, b), np.tile(np.arange(len(a)), 2))))
    loops = [np.arange(count) == 0]

    def solve(edges: IntArray, whole: bool) -> OptimizeResult:
        while True:
            sets = np.array(loops)
            inside = csr_array(sets[:, a[edges]] & sets[:, b[edges]], dtype=float)
            result = linprog(
                *(costs[edges], inside, sets.sum(axis=1) - 1, touching[:, edges], degrees),
                bounds=(0, 1),
                integrality=int(whole),
                options={"mip_rel_gap": 0, "presolve": whole},
            )
            if result.x is None:
                return result
            used = edges[result.x > 1e-4]
            graph = csr_array((np.ones(len(used)), (a[used], b[used])), shape=(count, count))
            pieces, labels = connected_components(graph, directed=False)
            if pieces == 1:
                return result
            loops.extend(labels == piece for piece in range(pieces))

    relaxed = solve(np.arange(len(a)), whole=False)
    bounds = relaxed.fun + relaxed.lower.marginals
    limit = np.sort(bounds)[: 3 * count][-1]
    while True:
        result = solve(np.flatnonzero(bounds <= limit), whole=True)
        if result.x is not None and result.fun <= limit + 1e-6:
            return float(result.fun / scale)
        limit = 2 * limit - relaxed.fun + 1 if result.x is None else result.fun


def report_gaps(name: str, paths: list[FloatArray]) -> None:
    gaps, seconds = [], []
    for points in paths:
        started = time.process_time()
        shape = path_shape(points)
        seconds.append(time.process_time() - started)
        assert shape.circuitousness is not None
        found = step_lengths(points).sum() / shape.circuitousness
        gaps.append(abs(found / exact_length(points) - 1))
    print(
        f"| {name} | {len(paths[0])} | {len(paths)} | {np.mean(gaps):.3%} | {max(gaps):.3%} "
        f"| {np.median(seconds):.3f} s | {max(seconds):.3f} s |",
        flush=True,
    )


def looping_texts(words: list[str]) -> Iterator[tuple[str, str]]:
    """2,500 words of a novel, then 7,500 that go round in a loop."""
    chance = np.random.default_rng(0)
    yield "no loop", " ".join(words[:10_000])
    for period in (60, 200, 1500):
        for changed in (0, 0.02):
            loop = [
                words[chance.integers(10_000)] if chance.random() < changed else word
                for word in words[2500 : 2500 + period] * (7500 // period)
            ]
            yield f"{period}-word loop, {changed:.0%} changed", " ".join(words[:2500] + loop)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds novels/")
    parser.add_argument("--novels", type=int, default=10, help="how many, of 400 windows or more")
    parser.add_argument("--longest", type=int, default=2400, help="windows in the longest timing")
    options = parser.parse_args()

    embed = InputEmbedder(find_model(DEFAULT_MODEL, DEFAULT_REVISION)).embed
    novels: list[FloatArray] = []
    for file in sorted((options.data / "novels").glob("*.txt")):
        if len(novels) < options.novels and file.stat().st_size > 550_000:
            windows = Story.from_file(file).windows()
            if len(windows) >= 400:
                novels.append(embed(windows))
                words = " ".join(windows).split()

    print("| Points | Windows | Paths | Mean gap | Worst gap | Median CPU | Worst CPU |")
    for count in (12, 30, 60, 400):
        report_gaps("novels", [points[:count] for points in novels])

    margins = [novelty(p).min() / merge_radius(step_lengths(p), p.shape[1]) for p in novels]
    print(f"\nNovels with a merged window: {np.sum(np.array(margins) <= 1)} of {len(novels)}")
    print(f"Closest pair of windows: {min(margins):.2f} times the merge radius")
    for name, text in looping_texts(words):
        print(f"Volume, {name}: {path_shape(embed(Story.from_text(text).windows())).volume:.3f}")

    joined = np.concatenate(novels)[: options.longest]
    started = time.process_time()
    notes = path_shape(joined).notes
    print(f"\n{len(joined):,} windows: {time.process_time() - started:.1f} s of CPU.", *notes, "\n")

    # Last, since the exact solver takes minutes on points in a plane.
    chance = np.random.default_rng(0)
    for dimensions in (300, 2):
        for count in (60, 400):
            paths = [chance.random((count, dimensions)) for _ in range(3)]
            report_gaps(f"uniform, {dimensions}-D", paths)


if __name__ == "__main__":
    main()
