"""Count which words follow which in the training stories, for telling word salad from English.

python scripts/build_word_order.py DATA
"""

import argparse
import json
from pathlib import Path

from suspense.noise.wording import WORD_ORDER, WordOrder
from suspense.output import write_text
from suspense.story.tables import read_rows

WRITTEN = sorted((Path(__file__).parent.parent / "training").glob("written-*.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds passages.jsonl.gz")
    files = [parser.parse_args().data / "passages.jsonl.gz", *WRITTEN]
    runs = (run for file in files for run in read_rows(file) if run["split"] == "train")
    order = WordOrder.fit("\n".join(part["text"] for part in run["passages"]) for run in runs)
    table = {"format": 1, "common": order.common, "affinity": order.affinity.tolist()}
    write_text(WORD_ORDER, json.dumps(table, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
