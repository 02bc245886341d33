"""Check the path measures on real novels: gap to an exact solver, looping text, and CPU time.

Usage: python scripts/evaluate_path.py DATA_FOLDER [--novels 20] [--longest 2400]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import LinearConstraint, linprog, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist

from suspense.arrays import FloatArray
from suspense.measures.geometry import novelty, step_lengths
from suspense.measures.path import merge_radius, path_shape
from suspense.story import Story

Embed = Callable[[list[str]], FloatArray]


def exact_length(points: FloatArray, at_most: float) -> float:
    """The shortest path with fixed ends, by integer programming. Shares no code with the package.

    `at_most` only rules out edges that no path so short can use: too low a value fails.
    """
    count = len(points)
    a, b = np.triu_indices(count, 1)
    scale = 1e4 / at_most
    costs = pdist(points) * scale
    degrees = np.array([1, *[2] * (count - 2), 1])
    edges = np.tile(np.arange(len(a)), 2)
    touching = csr_array((np.ones(len(edges)), (np.concatenate([a, b]), edges)))
    loops = np.zeros((1, count), dtype=bool)
    whole = False
    while True:
        inside = csr_array(loops[:, a] & loops[:, b], dtype=float)
        limits = np.maximum(loops.sum(axis=1) - 1, 0)
        if whole:
            rules = [
                LinearConstraint(touching, degrees, degrees),
                LinearConstraint(inside, ub=limits),
            ]
            options = {"mip_rel_gap": 0}
            result = milp(costs, integrality=1, bounds=(0, 1), constraints=rules, options=options)
        else:
            result = linprog(costs, inside, limits, touching, degrees, bounds=(0, 1))
            keep = result.fun + result.lower.marginals <= at_most * scale * (1 + 1e-6)
        used = result.x > 1e-4
        graph = csr_array((result.x[used], (a[used], b[used])), shape=(count, count))
        pieces, labels = connected_components(graph, directed=False)
        if pieces > 1:
            loops = np.vstack([loops, labels == np.arange(pieces)[:, None]])
        elif whole:
            return float(costs[used].sum() / scale)
        else:
            a, b, costs, touching, whole = a[keep], b[keep], costs[keep], touching[:, keep], True


def load_embedder() -> Embed:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open
    from tokenizers import Tokenizer

    model = "HuggingFaceTB/SmolLM2-135M"
    revision = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
    with safe_open(hf_hub_download(model, "model.safetensors", revision=revision), "pt") as file:
        table = file.get_tensor("model.embed_tokens.weight").float().numpy()
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json", revision=revision))
    return lambda windows: np.array(
        [table[window.ids].mean(axis=0) for window in tokenizer.encode_batch(windows)], dtype=float
    )


def report_gaps(name: str, paths: list[FloatArray]) -> None:
    gaps, seconds = [], []
    for points in paths:
        started = time.process_time()
        shape = path_shape(points)
        seconds.append(time.process_time() - started)
        assert shape.circuitousness is not None
        found = step_lengths(points).sum() / shape.circuitousness
        gaps.append(abs(found / exact_length(points, found) - 1))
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
    parser.add_argument("--novels", type=int, default=20, help="how many, of 400 windows or more")
    parser.add_argument("--longest", type=int, default=2400, help="windows in the longest timing")
    options = parser.parse_args()

    embed = load_embedder()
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
    chance = np.random.default_rng(0)
    for dimensions in (300, 2):
        for count in (60, 400):
            paths = [chance.random((count, dimensions)) for _ in range(5)]
            report_gaps(f"uniform, {dimensions}-D", paths)

    margins = [novelty(p).min() / merge_radius(step_lengths(p), p.shape[1]) for p in novels]
    print(f"\nNovels with a merged window: {np.sum(np.array(margins) <= 1)} of {len(novels)}")
    print(f"Closest pair of windows: {min(margins):.2f} times the merge radius")
    for name, text in looping_texts(words):
        print(f"Volume, {name}: {path_shape(embed(Story.from_text(text).windows())).volume:.3f}")

    joined = np.concatenate(novels)[: options.longest]
    started = time.process_time()
    notes = path_shape(joined).notes
    print(f"\n{len(joined):,} windows: {time.process_time() - started:.1f} s of CPU.", *notes)


if __name__ == "__main__":
    main()
