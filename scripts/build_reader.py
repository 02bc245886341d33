"""Rebuild the default reader in models/: python scripts/build_reader.py DATA"""

import argparse
from pathlib import Path

from reader_data import labelled_runs, novels

import suspense
from suspense.report.console import staged_progress
from suspense.report.fit import show_fit
from suspense.shipped import MODELS

# Layer 18 reads held-out authors a little better, and takes an eighth longer.
LAYER = 16
MEMBERS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=MODELS)
    options = parser.parse_args()
    runs = labelled_runs(options.data)
    # Synopses and scripts jump about too, so the reader must see those as well as novels.
    in_order = [
        suspense.Story.from_scenes([passage["text"] for passage in run["passages"]])
        for index, run in enumerate(runs)
        if run["split"] != "test" and ("written" in run["set"] or index % 8 == 0)
    ]
    with staged_progress() as progress:
        heads = suspense.fit(
            runs,
            layer=LAYER,
            novels=novels(options.data, test=False),
            members=MEMBERS,
            in_order=in_order,
            progress=progress,
        )
    heads.save(options.output, replace=True)
    show_fit(heads, str(options.output))


if __name__ == "__main__":
    main()
