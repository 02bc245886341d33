"""Build models/norms/ from the reference novels. Run it whenever the default reader changes.

python scripts/build_norms.py DATA
"""

import argparse
from pathlib import Path

from suspense import FittedReader
from suspense.manuscript.reference import build_norms, load_shelf, read_shelf
from suspense.norms import SHIPPED
from suspense.report.console import progress_bar

NAME = "novels, mostly from before 1930"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds novels/index.csv")
    stories, genres = load_shelf(read_shelf([parser.parse_args().data / "novels" / "index.csv"]))
    SHIPPED.mkdir(exist_ok=True)
    for states in FittedReader.load().heads.spaces:
        with progress_bar(states) as progress:
            norms = build_norms(stories, genres=genres, name=NAME, states=states, progress=progress)
        norms.save(SHIPPED / f"{states}.json")
        print(f"{states}: {norms.description}; noise {norms.noise}")


if __name__ == "__main__":
    main()
