"""Time whole processes, with their peak memory: python scripts/benchmark.py DATA [PART...]

Prints the tables of docs/speed.md. Run it on an idle Linux machine.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from suspense import Story
from suspense.reading.fitting.labels import read_runs

NOVEL = "novels/541_the_age_of_innocence.txt"
CONTENDERS = Path(__file__).with_name("contenders.py")
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
VNNI = AVX2 | {"ONEDNN_MAX_CPU_ISA": "AVX2_VNNI"}
ANALYSIS = "s.analyze(s.Story.from_file('story.md'))"
# Each command and its Python call, in an order in which each finds what it needs.
COMMANDS = {
    "analyze story.md --no-cache": "s.analyze(s.Story.from_file('story.md'), cache=False)",
    "outline story.md": "s.Story.from_file('story.md').outline()",
    "analyze story.md": f"s.assess({ANALYSIS})",
    "analyze story.md --html r.html": f"s.save_html({ANALYSIS}, 'r.html')",
    "analyze story.md --plot r.png": f"s.save_plot({ANALYSIS}, 'r.png')",
    "effects story.md": f"s.find_elements({ANALYSIS})",
    "diff story.md redraft.md": "s.diff(*map(s.Story.from_file, ['story.md', 'redraft.md']))",
    "cuts story.md --episodes 2": "s.find_cuts(s.Story.from_file('story.md'), episodes=2)",
    "batch table.jsonl -o run": "s.batch('table.jsonl', 'run-2')",
    "compare run --by system": "s.compare('run', 'system')",
    "regress run --outcome engagement_mean": "s.regress('run', 'engagement_mean')",
    "norms build shelf -o n.json": "s.build_norms([*map(s.Story.from_file, glob('shelf/*'))])",
    "catalogue build run -o c.json": "s.build_catalogue('run')",
    "recommend c.json --like 1": "s.recommend('c.json', ['1'])",
    "experiment endings book.md --other-sizes none": "x.endings(['book.md'], other_sizes=())",
    "analyze --from-states states.csv": "s.analyze_states('states.csv')",
}


def timed(
    arguments: list[str], folder: Path, env: dict[str, str] | None = None
) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    environment = os.environ | (env or {})
    start = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{shlex.join(arguments)} failed:\n{errors.read().decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write_story(story: Story, file: Path, words: int | None = None) -> int:
    """The story's first `words`, in whole paragraphs, with nothing that any contender skips."""
    lines, count = [], 0
    for number, chapter in enumerate(story.chapters, 1):
        for place, line in enumerate(chapter.text.split("\n")):
            if words is None or count < words:
                lines += [f"# Chapter {number}", line] if place == 0 else [line]
                count += len(line.split())
    file.write_text("\n\n".join(lines), encoding="utf-8")
    return count


def novel(data: Path, folder: Path) -> None:
    """A cold novel, beside plain transformers."""
    words = write_story(Story.from_file(data / NOVEL), folder / "story.md")
    for label, arguments in (
        ("`suspense analyze`", ["-m", "suspense", "analyze", "story.md", "--no-cache"]),
        ("plain, bfloat16", [str(CONTENDERS), "plain", "bfloat16", "story.md"]),
    ):
        seconds, peak = timed(arguments, folder)
        print(f"| {label} | {words:,} | {seconds:.1f} | {words / seconds:,.0f} | {peak:,.0f} |")


def engines(data: Path, folder: Path) -> None:
    """Words a second once started: the difference between a long excerpt and a short one."""
    story = Story.from_file(data / NOVEL)
    for name, precision, env, words in (
        ("plain", "float32", {}, 5_000),
        ("plain", "bfloat16", {}, 10_000),
        ("minicons", "bfloat16", {}, 10_000),
        ("shallow", "bfloat16", {}, 20_000),
        ("ours", "bfloat16", {}, 40_000),
        ("ours", "int8", {}, 40_000),
        ("products", "int8", {}, 40_000),
        ("plain", "float32", AVX2, 5_000),
        ("ours", "float32", AVX2, 10_000),
        ("ours", "int8", AVX2, 20_000),
        ("ours", "int8", VNNI, 20_000),
    ):
        sizes, times = [], []
        for size in (200, words):
            sizes.append(write_story(story, folder / "story.md", size))
            times.append(timed([str(CONTENDERS), name, precision, "story.md"], folder, env)[0])
        rate = (sizes[1] - sizes[0]) / (times[1] - times[0])
        print(f"| {name} | {precision} | {env.get('ONEDNN_MAX_CPU_ISA', 'all')} | {rate:,.0f} |")


def commands(data: Path, folder: Path) -> None:
    """Small and large, by command and from Python. Only the first row runs the model."""
    story, rows = Story.from_file(data / NOVEL), read_runs(data / "generated_hanna.jsonl.gz")
    header, *frames = (CONTENDERS.parents[1] / "examples" / "faces.csv").read_text().splitlines()
    print(f"| `--help` | {timed(['-m', 'suspense', '--help'], folder)[0]:.2f} |")
    results: dict[str, list[str]] = {command: [] for command in COMMANDS}
    for words, stories, repeats in ((1_000, 200, 1), (None, 1_056, 400)):
        (here := folder / str(stories)).mkdir()
        write_story(story, here / "story.md", words)
        write_story(story, here / "book.md", words and 5 * words)  # endings need chapters
        text = (here / "story.md").read_text(encoding="utf-8")
        (here / "redraft.md").write_text(text + "\n\nThen the lamp went out.", encoding="utf-8")
        table = [row | {"id": number} for number, row in enumerate(islice(rows, stories))]
        (here / "table.jsonl").write_text("\n".join(map(json.dumps, table)))
        (here / "shelf").mkdir()
        for row in table[: stories // 10]:
            (here / "shelf" / f"{row['id']}.txt").write_text(row["text"], encoding="utf-8")
        steps = [f"{at},{at},{row.split(',', 2)[2]}" for at, row in enumerate(frames * repeats)]
        (here / "states.csv").write_text("\n".join([header, *steps]))
        for warming in (
            "diff book.md redraft.md",
            "analyze story.md",
            "cuts story.md --episodes 2",
            "batch table.jsonl -o warm",
        ):
            timed(["-m", "suspense", *warming.split()], here)
        for command, call in COMMANDS.items():
            imports = (
                "from glob import glob; import suspense as s"
                + ", suspense.studies.experiments as x" * ("x." in call)
            )
            for arguments in (
                ["-m", "suspense", *shlex.split(command)],
                ["-c", f"{imports}; {call}"],
            ):
                results[command].append("{:.1f} s, {:,.0f} MB".format(*timed(arguments, here)))
    for command, cells in results.items():
        print(f"| `{command}` | {' | '.join(cells)} |")


def length(data: Path, folder: Path) -> None:
    """Ten novels as one story of about a million words."""
    books = islice(sorted((data / "novels").glob("*.txt")), 10)
    chapters = tuple(chapter for book in books for chapter in Story.from_file(book).chapters)
    words = write_story(Story("", chapters), folder / "story.md", 1_000_000)
    seconds, peak = timed(["-m", "suspense", "analyze", "story.md", "--no-cache"], folder)
    print(
        f"| `suspense analyze` | {words:,} | {seconds:.1f} | {words / seconds:,.0f} | {peak:,.0f} |"
    )


def main() -> None:
    parts = {part.__name__: part for part in (novel, engines, commands, length)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](options.data, Path(folder))


if __name__ == "__main__":
    main()
