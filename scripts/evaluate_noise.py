"""How often noise made from real stories is flagged. `suspense batch` counts the false alarms.

python scripts/evaluate_noise.py DATA [--stories 40]
"""

import argparse
import random
from pathlib import Path

import numpy as np

import suspense
from suspense.noise import NOISE, find_flags
from suspense.story import Story, split_sentences
from suspense.story.tables import read_rows

SETS = {
    "HANNA, people": "generated_hanna.jsonl.gz",
    "HANNA, later models": "generated_hanna_llm.jsonl.gz",
    "EQ-Bench": "generated_eqbench.jsonl.gz",
}
WHO = ["The killer", "A shadow", "The stranger", "Her brother", "The beast", "A gunman", "Someone"]
DOES = ["screamed", "raised the knife", "broke down the door", "was closing in", "fired", "bled"]
CRIES = ["Run!", "Blood everywhere.", "No way out.", "The bomb was ticking.", "It was a trap!"]
MOST_WORDS = 1200  # of each story


def corrupted(story: Story, rng: random.Random) -> dict[str, Story]:
    sentences: list[str] = []
    for sentence in split_sentences("\n\n".join(scene.text for scene in story.scenes[:40])):
        if len(" ".join(sentences).split()) >= MOST_WORDS:
            break
        sentences.append(sentence)
    words = " ".join(sentences).split()
    alarms = [f"{who} {does}." for who in WHO for does in DOES] + CRIES * 3
    texts = {
        "shuffled": " ".join(rng.sample(sentences, len(sentences))),
        "salad": " ".join(rng.sample(words, len(words))) + ".",
        "alarms": " ".join(rng.choices(alarms, k=len(words) // 4)),
    }
    return {kind: Story.from_text(text) for kind, text in texts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the evaluation data")
    parser.add_argument("--stories", type=int, default=40, help="of each set")
    given = parser.parse_args()
    for name, file in SETS.items():
        rows = [r for r in read_rows(given.data / file) if "people" not in name or r["is_human"]]
        rng = random.Random(0)
        stories = [Story.from_text(row["text"]) for row in rng.sample(rows, given.stories)]
        noise = [corrupted(story, rng) for story in stories]
        real = [suspense.analyze(story) for story in stories]
        shuffled = [suspense.analyze(one["shuffled"]) for one in noise]
        flags = {"shuffled": [analysis.flags for analysis in shuffled]}
        # These two need no model.
        flags |= {
            kind: [find_flags(one[kind], {}) for one in noise] for kind in ("salad", "alarms")
        }
        print(f"{name}: median {np.median([story.words for story in stories]):.0f} words")
        for kind, found in flags.items():
            print(f"  {kind}: {sum(bool(set(NOISE) & set(f)) for f in found)} of {len(found)}")
        before, after = (np.mean([a.summary["suspense"] for a in x]) for x in (real, shuffled))
        print(f"  mean suspense {before:.2f}, and shuffled {after:.2f}", flush=True)


if __name__ == "__main__":
    main()
