"""Time `compare` and `regress` on a large run, made by repeating a real run's stories.

python scripts/time_studies.py RUN [--stories 100000]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from suspense import Run


def enlarge(run, folder, count):
    """Rows are drawn at random, and given new ids, groups, prompts and ratings."""
    random, ids = np.random.default_rng(0), pa.array(np.arange(count).astype(str))
    chosen = random.choice(np.flatnonzero(run.stories["error"].isna()), count)
    for name in ("chapters", "scenes"):
        sizes = run.stories[name].fillna(0).to_numpy(int)
        owners = np.repeat(np.arange(count), sizes[chosen])
        steps = np.arange(len(owners)) - np.searchsorted(owners, owners)
        table = parquet.read_table(run.folder / f"{name}.parquet")
        table = table.take((np.cumsum(sizes) - sizes)[chosen][owners] + steps)
        parquet.write_table(table.set_column(0, "id", ids.take(owners)), folder / f"{name}.parquet")
    stories = parquet.read_table(run.folder / "stories.parquet").drop_columns(list(run.carried))
    stories = stories.take(chosen).set_column(0, "id", ids)
    rows = np.arange(count)
    carried = {"ten": rows % 10, "prompt": rows // 10, "hundred": rows % 100, "task": rows // 100}
    carried["rating"] = random.normal(size=count)
    for name, values in carried.items():
        stories = stories.append_column(name, pa.array(values))
    parquet.write_table(stories, folder / "stories.parquet")
    record = json.loads((run.folder / "run.json").read_bytes())
    record |= {"scored": count, "failed": 0, "carried": {name: name for name in carried}}
    (folder / "run.json").write_text(json.dumps(record), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--stories", type=int, default=100_000)
    parser.add_argument("--regress", action="store_true", help="time it too, which takes minutes")
    options = parser.parse_args()
    commands = [
        "compare --by ten --baseline 0 --html board.html --csv board.csv --markdown board.md",
        "compare --by ten --unpaired",
        "compare --by hundred --pair task --baseline 0",
        *["regress --outcome rating"] * options.regress,
    ]
    with tempfile.TemporaryDirectory() as folder:
        enlarge(Run.open(options.run), Path(folder), options.stories)
        for command in commands:
            start, before = time.perf_counter(), sum(os.times()[2:4])
            arguments = [sys.executable, "-m", "suspense", *command.split(), "."]
            subprocess.run(arguments, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            wall, used = time.perf_counter() - start, sum(os.times()[2:4]) - before
            print(f"{wall:6.1f} s, {used:6.1f} s of CPU: {command}", flush=True)


if __name__ == "__main__":
    main()
