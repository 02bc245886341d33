"""A worked study: do chapters end on raised suspense, and does that depend on genre?

python scripts/study_endings.py DATA OUT [--sizes-on N]

DATA holds novels/ (with index.csv) and passages.jsonl.gz. The default reader was fitted on
passages by the authors of the train and dev splits, so test-split authors are studied apart too.
Each part is saved in a folder of its own under OUT, with a manifest that replays it.
"""

import argparse
from pathlib import Path

import pandas as pd

from suspense.output import write_csv
from suspense.report.console import progress_bar
from suspense.report.experiments import save_experiment, show_experiment
from suspense.story.tables import read_rows, read_table
from suspense.studies.batch import batch
from suspense.studies.experiments import endings

NOVELLA = 25_000  # words; a shorter book has too few chapters to show much


def novels(data: Path) -> pd.DataFrame:
    """The index, with the split of each novel's author."""
    runs = {run["source"]: run for run in read_rows(data / "passages.jsonl.gz")}
    index = read_table(data / "novels" / "index.csv")
    own = [runs[f"gutenberg:{number}"] for number in index["gutenberg_id"]]
    return index.assign(
        author=[run["author"] for run in own],
        split=["test" if run["split"] == "test" else "train and dev" for run in own],
        words=index["words"].astype(int),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "--sizes-on", type=int, default=3, help="how many of the shortest novels to cut three ways"
    )
    arguments = parser.parse_args()
    books = novels(arguments.data)
    arguments.out.mkdir(parents=True, exist_ok=True)
    about = arguments.out / "novels.csv"
    write_csv(about, books)

    def files(chosen: pd.DataFrame) -> list[Path]:
        return [arguments.data / "novels" / file for file in chosen["file"]]

    with progress_bar("Reading the novels") as progress:
        run = batch(files(books), arguments.out / "run", progress=progress)
    short = books[books["words"] > NOVELLA].nsmallest(arguments.sizes_on, "words")
    parts = {
        "genre": (run, "genre", ()),
        "split": (run, "split", ()),
        "test-authors": (files(books[books["split"] == "test"]), "genre", ()),
        "scene-size": (files(short), None, (80, 180)),
    }
    for name, (chosen, by, sizes) in parts.items():
        found = endings(chosen, about=about, by=by, cluster="author", other_sizes=sizes)
        save_experiment(found, arguments.out / name)
        print(f"\n{name.upper()}")
        show_experiment(found)


if __name__ == "__main__":
    main()
