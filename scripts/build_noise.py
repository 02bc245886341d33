"""Learn from the training stories which words and sentences follow which: models/noise.json.

python scripts/build_noise.py DATA
"""

import argparse
import json
from pathlib import Path

from suspense.noise import STATISTICS
from suspense.noise.cohesion import Cohesion
from suspense.noise.wording import WordOrder
from suspense.output import write_text
from suspense.story import split_sentences
from suspense.story.tables import read_rows

WRITTEN = sorted((Path(__file__).parent.parent / "training").glob("written-*.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds passages.jsonl.gz")
    files = [parser.parse_args().data / "passages.jsonl.gz", *WRITTEN]
    runs = (run for file in files for run in read_rows(file) if run["split"] == "train")
    texts = ["\n".join(passage["text"] for passage in run["passages"]) for run in runs]
    order = WordOrder.fit(texts)
    sentences = (split_sentences(text.replace("\n", "\n\n")) for text in texts)
    table = {
        "format": 1,
        "common": order.common,
        "cohesion": Cohesion.fit(sentences, frozenset(order.common)).weights.round(3).tolist(),
        "affinity": order.affinity.tolist(),
    }
    write_text(STATISTICS, json.dumps(table, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
