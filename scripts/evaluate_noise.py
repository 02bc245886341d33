"""How often real stories are flagged as noise, and how often noise made from them is caught.

python scripts/evaluate_noise.py DATA [--sets NAME ...] [--corrupt 40]
"""

import argparse
import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import suspense
from suspense.noise import NOISE
from suspense.story import Story, split_sentences
from suspense.story.tables import read_rows

WHO = ["The killer", "A shadow", "The stranger", "Her brother", "The beast", "A gunman", "Someone"]
DOES = ["screamed", "raised the knife", "broke down the door", "was closing in", "fired", "bled"]
CRIES = ["Run!", "Blood everywhere.", "No way out.", "The bomb was ticking.", "It was a trap!"]
CORRUPTED_WORDS = 1200  # at most, of each story


def rows(file: Path, column: str = "text", human: bool | None = None) -> Iterator[Story]:
    for row in read_rows(file):
        if human is None or row["is_human"] == human:
            yield Story.from_text(row[column])


SETS: dict[str, Callable[[Path], Iterator[Story]]] = {
    "people": lambda data: rows(data / "generated_hanna.jsonl.gz", human=True),
    "early-models": lambda data: rows(data / "generated_hanna.jsonl.gz", human=False),
    "later-models": lambda data: rows(data / "generated_hanna_llm.jsonl.gz"),
    "eqbench": lambda data: rows(data / "generated_eqbench.jsonl.gz"),
    "five-sentence": lambda data: rows(data / "tiny_stories_rated.jsonl"),
    "films": lambda data: rows(data / "films" / "plots.jsonl.gz", "plot"),
    "tv": lambda data: rows(data / "tv_episodes.jsonl.gz"),
    "novels": lambda data: map(Story.from_file, sorted((data / "novels").glob("*.txt"))),
}


def corrupted(story: Story, rng: random.Random) -> dict[str, str]:
    sentences: list[str] = []
    for sentence in split_sentences("\n\n".join(scene.text for scene in story.scenes[:40])):
        if len(" ".join(sentences).split()) >= CORRUPTED_WORDS:
            break
        sentences.append(sentence)
    words = " ".join(sentences).split()
    alarms = [f"{who} {does}." for who in WHO for does in DOES] + CRIES * 3
    return {
        "shuffled": " ".join(rng.sample(sentences, len(sentences))),
        "salad": " ".join(rng.sample(words, len(words))) + ".",
        "alarms": " ".join(rng.choices(alarms, k=len(words) // 4)),
    }


def analysed(stories: list[Story]) -> list[suspense.Analysis]:
    groups = (suspense.analyze_many(stories[at : at + 32]) for at in range(0, len(stories), 32))
    return [one for group in groups for one in group if isinstance(one, suspense.Analysis)]


def report(label: str, analyses: list[suspense.Analysis]) -> None:
    counts = {flag: sum(flag in one.flags for one in analyses) for flag in NOISE}
    flagged = np.mean([bool(set(NOISE) & set(one.flags)) for one in analyses])
    words, tense = (np.median([a.summary[key] for a in analyses]) for key in ("words", "suspense"))
    print(
        f"{label:28} n {len(analyses):5} flagged {flagged:6.1%} {counts} "
        f"median words {words:.0f}, suspense {tense:.2f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the evaluation data")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--corrupt", type=int, default=40, help="stories of each set to corrupt")
    parser.add_argument("--kinds", nargs="+", default=["shuffled", "salad", "alarms"])
    given = parser.parse_args()
    for name in given.sets:
        stories, rng = list(SETS[name](given.data)), random.Random(0)
        report(name, analysed(stories))
        noise = [corrupted(story, rng) for story in rng.sample(stories, given.corrupt)]
        for kind in given.kinds if noise else ():
            report(f"  {kind}", analysed([Story.from_text(texts[kind]) for texts in noise]))


if __name__ == "__main__":
    main()
