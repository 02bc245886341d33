"""Whether shuffling a novel's scenes raises its path's speed. It needs word vectors alone.

python scripts/evaluate_shuffled_speed.py DATA [--novels 12]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from suspense import Settings, Story
from suspense.measures.geometry import step_lengths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--novels", type=int, default=12, help="how many of the shortest")
    arguments = parser.parse_args()
    folder, random = arguments.data / "novels", np.random.default_rng(0)
    embed = Settings().loaded_embedder.embed
    rises = {}
    for file in pd.read_csv(folder / "index.csv").nsmallest(arguments.novels, "words")["file"]:
        story = Story.from_file(folder / file)
        scenes = [scene.text for scene in story.scenes]
        shuffled = Story.from_scenes([scenes[at] for at in random.permutation(len(scenes))])
        points = embed(story.windows())
        orders = {"scenes": embed(shuffled.windows()), "windows": random.permutation(points)}
        speed = step_lengths(points).mean()
        rises[file] = {unit: step_lengths(path).mean() / speed - 1 for unit, path in orders.items()}
    table = pd.DataFrame(rises).T
    print("Change in speed after one shuffle of the scenes, or of whole windows")
    print(table.map("{:+.1%}".format).to_string())
    print("Raised in:", (table > 0).sum().to_dict(), "Median:", table.median().round(3).to_dict())


if __name__ == "__main__":
    main()
