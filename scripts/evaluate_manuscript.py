"""Check the norms, the noise behind `diff`, the scores behind `cuts`, and the quotations.

Usage: python scripts/evaluate_manuscript.py DATA_FOLDER [lengths] [diff] [cuts] [quotations]
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.stats import rankdata, spearmanr

from suspense import Story, analyze, diff, find_cuts
from suspense.manuscript.noise import noise_chapters
from suspense.manuscript.quotations import TWIST_LENGTH, first_lines, last_lines, twist_lines
from suspense.manuscript.reference import load_shelf, read_shelf
from suspense.norms import shipped_norms
from suspense.story import Chapter, split_sentences

EVENT_PAIRS = Path(__file__).parent / "data" / "event_pairs.jsonl"
SERIALS = ("43_*.txt",)


def lengths(_: Path) -> None:
    """Does a book's percentile among the others follow its length?"""
    norms = shipped_norms()["plot"]
    print("Spearman's rho with length: among whole books, and at like lengths")
    for measure in norms.books[0].growth:
        sizes, values = np.array([np.array(b.growth[measure])[:, -1] for b in norms.books]).T
        placed = []
        for book, size, value in zip(norms.books, sizes, values, strict=True):
            others = replace(norms, books=tuple(each for each in norms.books if each is not book))
            rank = others.book(measure, value, int(size))
            placed.append(rank.percentile if rank else np.nan)
        plain, alike = (
            spearmanr(sizes, ranks, nan_policy="omit").statistic
            for ranks in (rankdata(values), placed)
        )
        print(f"  {measure}: {plain:+.2f}, {alike:+.2f} ({np.isfinite(placed).sum()} books placed)")


def redrafts(data: Path) -> None:
    """How often `diff` calls a change clear, on chapters that the noise was not measured on."""
    stories, _ = load_shelf(read_shelf([data / "novels" / "index.csv"]))
    used = {story.chapters[0].text for story in noise_chapters(stories)}
    pairs = [json.loads(line) for line in EVENT_PAIRS.read_text(encoding="utf-8").splitlines()]
    others = (
        next(
            (c for c in story.chapters if c.text not in used and 900 < len(c.text.split()) < 2600),
            None,
        )
        for story in stories
    )
    edits: dict[str, list] = {"first 40 words or so cut": [], "calm ending made tense": []}
    for chapter, pair in zip(filter(None, others), pairs, strict=False):
        opening = split_sentences(chapter.text[:2000].replace("\n", "\n\n"))
        kept = int(np.searchsorted(np.cumsum([len(each.split()) for each in opening]), 30)) + 1
        start = chapter.text.index(opening[kept], sum(map(len, opening[:kept])))
        drafts = (
            (chapter.text, chapter.text[start:]),
            (f"{chapter.text}\n{pair['calm']}", f"{chapter.text}\n{pair['tense']}"),
        )
        for found, texts in zip(edits.values(), drafts, strict=True):
            old, new = (Story("", (Chapter("", text),)) for text in texts)
            found.append(diff(old, new).chapters[0].changes)
    print(f"Noise: {shipped_norms()['plot'].noise}")
    for edit, found in edits.items():
        print(f"{edit}, {len(found)} chapters")
        for measure in found[0]:
            verdicts = [changes[measure].verdict for changes in found]
            moved = sum(abs(c[measure].new - c[measure].old) >= 0.005 for c in found)
            rose, fell = verdicts.count("rose"), verdicts.count("fell")
            print(f"  {measure}: rose {rose}, fell {fell}; moved by 0.005 bits or more {moved}")


def cuts(data: Path) -> None:
    """The scores of `cuts` against `analyze` on the episodes as chapters."""
    for pattern in SERIALS:
        story = Story.from_file(next((data / "novels").glob(pattern)))
        found = find_cuts(story, words=1500)
        scenes = analyze(story).scenes
        scene_ends = scenes["words"].cumsum().to_numpy()
        print(f"{story.title}: {found.breaks} breaks, {len(found.best.episodes)} episodes")
        for name, cutting in (("best", found.best), ("even", found.even)):
            episodes = cutting.episodes[:-1]
            serial = Story("", tuple(Chapter("", each.text) for each in cutting.episodes))
            real = analyze(serial).chapters["cliffhanger"].to_numpy()[:-1]
            ends = np.cumsum([each.words for each in episodes])
            guesses = {
                "reported": [each.cliffhanger for each in episodes],
                "nearest scene": scenes["suspense"].to_numpy()[
                    np.abs(scene_ends - ends[:, None]).argmin(axis=1)
                ],
            }
            errors = ", ".join(
                f"{key} {np.abs(real - values).mean():.3f}" for key, values in guesses.items()
            )
            print(
                f"  {name}: reported {cutting.cliffhanger:.3f}, analysed {real.mean():.3f}; "
                f"mean error {errors}"
            )


def quotations(data: Path) -> None:
    """Given the scene that holds a story's reveal, does the quotation hold it?"""
    reveals = list(_reveals(data))
    choosers = {
        "a twist's quotation": lambda text, last: twist_lines(text, "reveal", last),
        "the scene's last lines": lambda text, _: last_lines(text, TWIST_LENGTH),
        "its first lines": lambda text, _: first_lines(text, TWIST_LENGTH),
    }
    for name, choose in choosers.items():
        hits = sum(
            len(runs & _runs(choose(scene, last))) >= len(runs) / 2 for scene, runs, last in reveals
        )
        print(f"{name}: half or more of the reveal in {hits} of {len(reveals)}")


def _reveals(data: Path) -> Iterator[tuple[str, set, bool]]:
    for line in (data / "twist_stories.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        runs = _runs(row["reveal"])
        scenes = [scene.text for scene in Story.from_text(row["text"]).scenes]
        scene = max(scenes, key=lambda scene: len(runs & _runs(scene)))
        yield scene, runs, scene == scenes[-1]


def _runs(text: str) -> set:
    words = "".join(char if char.isalnum() else " " for char in text.lower()).split()
    return set(pairwise(words))


def main() -> None:
    checks = {"lengths": lengths, "diff": redrafts, "cuts": cuts, "quotations": quotations}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(checks)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.checks or checks:
        checks[name](arguments.data)


if __name__ == "__main__":
    main()
